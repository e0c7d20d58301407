"""Turns on JupyterLab's line numbers, since checks name the student's lines by number."""

import os
import sys
from functools import cache
from pathlib import Path


@cache
def number_lines() -> None:
    """A notebook file has no such setting, so the first cell that is run asks the page."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel") and not os.environ.get("NBGRADER_EXECUTION"):
        from IPython.display import display

        script = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
        display({"application/javascript": script, "text/plain": ""}, raw=True)
