"""Every known slip gets the same message from the site's Python as from JupyterLab's."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from autograder.authoring.site.building import kernel_extension
from autograder.authoring.site.fetching import fetch_pyodide
from autograder.authoring.site.runtime import Runtime
from tabletop.exercises import recording
from tests.accuracy import workshop
from tests.accuracy.catalogue import catalogue
from tests.accuracy.fairness import entries
from tests.support.answers import BASE, FAULTY_FIVES, MODELS, edited

pytestmark = [pytest.mark.wide, pytest.mark.timeout(7200)]

ROOT = Path(__file__).parents[2]
# A worker's size. Node 20 fits far fewer of Python's calls into it than Chromium does.
_STACK = "--stack-size=500"
_REPR = 'return f"[{self._left}|{self._right}]"'
_ACCIDENTS = [
    ("domino", _REPR, 'print(f"[{self._left}|{self._right}]")'),
    ("domino", _REPR, 'f"[{self._left}|{self._right}]"'),
    ("domino", _REPR, 'return f"[{self._left} | {self._right}]"'),
    ("domino", _REPR, 'return "[" + self.left + "|" + self.right + "]"'),
    ("domino", _REPR, 'return f"[{self.left()}|{self.right()}]"'),
    ("domino", _REPR, 'return f"[{self}]"'),
    ("domino", _REPR, 'return "[{}]".format(self)'),
    ("domino", _REPR, "return str([self])"),
    ("domino", _REPR, "print(self)"),
    ("domino", "return self._left", "return self.left"),
    ("domino", "self._left, self._right = p", "domino(p)"),
    ("domino", "return sorted(", "return self == other or sorted("),
    ("domino", "return pips == self._left", "return pips in self"),
    ("domino", "self._right = p", "self._right = p\n        raise NotImplementedError()"),
    ("hand", "return len(", "return len(self) + len("),
]


def cases():
    """By name: an exercise, and the cells that its student has run."""
    own = [(name, edited(name, old, new), {}) for name, old, new in _ACCIDENTS]
    own += [(name, entry["code"], {}) for name, entry in entries()]
    for answer in (*catalogue("wrong"), *catalogue("held_out")):
        own.append((answer.exercise, answer.cells()[answer.exercise], answer.earlier))
    own += [("test_fives", code, {}) for code in workshop.WORTHLESS_TESTS]
    own += [
        ("fives", code, {}) for code in [FAULTY_FIVES, *dict(workshop.wrong_repairs()).values()]
    ]
    own += [("house_pig", code, {}) for code, _ in workshop.slipped_inheritance()]
    # One card for each slip in a rule.
    rules = {name.partition(", ")[2]: code for name, code in workshop.slipped_cards()}
    own += [("house_pig", code, {}) for code in rules.values()]
    set_up = {"test_fives": ["from tabletop.workshop import fives"], "house_pig": [BASE]}
    # The site has no reference to import.
    own = [each for each in own if "solutions" not in each[1]]
    for number, (name, code, earlier) in enumerate(own):
        before = [(MODELS | earlier)[each] for each in recording(name).uses]
        yield f"{number} {name}", (name, [*set_up.get(name, ()), *before, code])


def told_by(command, results):
    done = subprocess.run(command, cwd=results.parent, capture_output=True, encoding="utf-8")
    lines = results.read_text(encoding="utf-8").splitlines() if results.exists() else []
    assert done.returncode == 0, (lines[-1:], done.stderr[-3000:])
    return {name: comparable("\n".join(told)) for name, told, _ in map(json.loads, lines)}


def comparable(text):
    """Each version of Python has its own words for an error."""
    text = re.sub(r"\b((?!Recursion|NotImplemented)\w+Error): .*", r"\1", text)
    return re.sub(r"0x[0-9a-f]+", "0x", text)


def test_every_slip_is_told_alike(tmp_path):
    (asked := tmp_path / "cases.json").write_text(json.dumps(dict(cases())), encoding="utf-8")
    runtime = Runtime(fetch_pyodide(), kernel_extension(), tmp_path / "pyodide")
    runtime.add(["ipython", "jinja2", "numpy"])
    runtime.write()

    def script(results, first=""):
        paths = [str(ROOT / "course"), str(ROOT / "tests" / "support")]
        return (
            f"import sys; sys.path += {paths}; sys.dont_write_bytecode = True; {first}"
            f"from replaying import replay; replay({str(asked)!r}, {str(results)!r})"
        )

    lab, site = tmp_path / "lab.jsonl", tmp_path / "site.jsonl"
    limited = script(site, "from tabletop.engine.stack import limit_stack; limit_stack(); ")
    node = ["node", _STACK, ROOT / "tests" / "support" / "pyodide.mjs", runtime.folder]
    on_the_site = told_by([*node, limited, ROOT, tmp_path], site)
    assert on_the_site == told_by([sys.executable, "-c", script(lab)], lab)
    assert len(on_the_site) > 400
