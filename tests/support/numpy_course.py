"""An nbgrader course with NumPy, pandas and plots that owes nothing to Boneyard, and its class."""

import json

from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.api import Gradebook

from tabletop.notebooks import id_of, text_of
from tests.support.ordinary import graded, write_notebook

ANSWERS = {
    "q1": "def standardise(x):\n    return (x - x.mean()) / x.std()",
    "q2": "def moving_mean(x, n):\n    return np.convolve(x, np.ones(n) / n, 'valid')",
    "q3": "wettest = int(rain.argmax())",
}
SLIPS = [("q1", "x.std()", "x.var()"), ("q2", "'valid'", "'same'"), ("q3", "argmax", "argmin")]
PLOT = "plt.plot(rain)\nplt.title('Rain')\nprint(len(rain), 'days')\nframe.describe()"
AUTOTESTS = '''python3:
  setup: ""
  dispatch: "type({{snippet}})"
  normalize: "str({{snippet}})"
  check: 'assert {{snippet}} == """{{value}}""", """{{message}}"""'
  success: "print('Success!')"
  templates:
    default:
      - test: "{{snippet}}"
        fail: "{{snippet}} is wrong"
'''


def answer(code, name, points=None):
    head, joint, body = code.rpartition(":\n") if code.startswith("def") else ("", "", code)
    gap = "    " if joint else ""
    solution = f"{head}{joint}{gap}### BEGIN SOLUTION\n{body}\n{gap}### END SOLUTION"
    return graded(solution, name, points, solution=True)


def prose(text, name, points):
    return new_markdown_cell(text, metadata=graded("", name, points, solution=True).metadata)


def hidden(code):
    return f"### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"


def numpy_cells():
    close = "np.testing.assert_allclose"
    return [
        new_markdown_cell("# A month of rain"),
        graded("import numpy as np\nrain = np.loadtxt('data/rain.csv')", "setup"),
        new_markdown_cell("Shift and scale an array to a mean of 0 and a deviation of 1."),
        answer(ANSWERS["q1"], "q1"),
        graded(f"{close}(standardise(rain).mean(), 0, atol=1e-9)", "t1", 1),
        graded(hidden(f"{close}(standardise(rain).std(), 1)"), "t2", 2),
        new_markdown_cell("Give the mean of each run of `n` days."),
        new_code_cell("days = 2"),
        answer(ANSWERS["q2"], "q2"),
        graded(f"{close}(moving_mean(np.arange(3), 2), [0.5, 1.5])", "t3", 2),
        graded("sum(len(moving_mean(rain, n)) == 31 - n for n in (1, days))", "t4", 2),
        new_markdown_cell("Which day was the wettest?"),
        answer(ANSWERS["q3"], "q3"),
        graded(hidden("assert rain[wettest] == rain.max(), 'another day was wetter'"), "t5", 1),
        prose("Runs of days hide single storms.", "why", 2),
    ]


def richer_cells():
    imports = "%matplotlib inline\nimport matplotlib.pyplot as plt\nimport pandas as pd"
    return [
        new_code_cell(f"{imports}\nframe = pd.read_csv('data/rain.csv', names=['mm'])"),
        answer(PLOT, "plot", 3),
        graded("%%time\nimport time\ntime.sleep(3.5)\nassert wettest >= 0", "slow", 1),
        graded("lines = !cat data/rain.csv\nassert len(lines) > wettest > 0", "shell", 1),
        graded("### AUTOTEST wettest", "auto", 1),
    ]


def numpy_course(root, *more):
    write_notebook(root / "source/rain/rain.ipynb", *numpy_cells(), *more)
    (root / "source/rain/data").mkdir()
    rain = "".join(f"{day * 7 % 31}\n" for day in range(30))
    (root / "source/rain/data/rain.csv").write_text(rain, encoding="utf-8")
    (root / "autotests.yml").write_text(AUTOTESTS, encoding="utf-8")
    (root / "nbgrader_config.py").write_text("c = get_config()\n", encoding="utf-8")
    return root


def gradebook(root):
    return Gradebook(f"sqlite:///{root / 'gradebook.db'}")


def stored_scores(root, assignment="rain"):
    """Each student's automatic marks, read with nbgrader alone."""
    with gradebook(root) as book:
        return {
            each.student_id: {
                (n.name, g.name): g.auto_score for n in each.notebooks for g in n.grades
            }
            for each in book.assignment_submissions(assignment)
        }


def filled_in(path, answers):
    """A released notebook, with these texts in place of the cells of that id or that text."""
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = answers.get(id_of(cell) or text_of(cell), cell["source"])
    return json.dumps(notebook).encode()
