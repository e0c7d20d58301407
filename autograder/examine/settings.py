"""How mistakes are charged. Set this in nbgrader_config.py, as `c.Mistakes.carry_forward`."""

from traitlets import Bool
from traitlets.config import Configurable


class Mistakes(Configurable):
    carry_forward = Bool(
        False,
        help="A mistake costs one check, and checks that pass once it is put right are earned.",
    ).tag(config=True)
