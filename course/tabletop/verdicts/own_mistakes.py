"""Names the mistakes that an instructor has listed on a check."""

import re
from contextlib import suppress

from tabletop.verdicts.checks import Check
from tabletop.verdicts.diagnosis import NoEvidence, probed
from tabletop.verdicts.model import Remark, Subject


def own_mistake(check: Check, subject: Subject) -> Remark | None:
    """The first whose scenario is true. Its first sentence is the title, and the rest the hint."""
    for number, (sign, words) in enumerate(check.mistakes.items(), 1):
        with suppress(NoEvidence):
            if probed(subject, sign).value is True:
                title, *hint = re.split(r"\.(?:\s+|$)", words.strip(), maxsplit=1)
                return Remark(f"{check.id}-{number}", title, "".join(hint))
    return None
