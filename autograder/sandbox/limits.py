"""What a student's code may use. Set these in nbgrader_config.py, as `c.RunLimits.memory_mb`."""

from traitlets import Bool, Float, Int, List, Unicode
from traitlets.config import Configurable


class RunLimits(Configurable):
    cpu_seconds = Float(1.0, min=0.01, help="CPU time for one scenario.").tag(config=True)
    load_seconds = Float(
        3.0, min=0.01, help="CPU time for one top-level statement, or a test added to a lesson."
    ).tag(config=True)
    idle_seconds = Float(3.0, min=0.5, help="How long code may wait, doing nothing.").tag(
        config=True
    )
    wall_seconds = Float(
        120.0, min=1, help="Past this, grading gives up and asks for attention."
    ).tag(config=True)
    memory_mb = Int(256, min=16, help="Memory, on top of Python's own.").tag(config=True)
    output_characters = Int(2_000_000, min=1000, help="Printing by one scenario.").tag(config=True)
    file_mb = Int(16, min=0, help="The largest file that the code may write.").tag(config=True)
    processes = Int(0, min=0, help="How many processes the code may start.").tag(config=True)
    readable = List(Unicode(), help="Folders of shared data that the code may read.").tag(
        config=True
    )
    isolate = Bool(True, help="Isolate the code, where the system can.").tag(config=True)
