"""`release` hands out no output of a model answer or a hidden test, and still hands out data."""

import gzip
import io
import re
import tarfile
from base64 import b64decode

import nbformat
import pytest
from matplotlib.figure import Figure
from nbconvert import HTMLExporter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from autograder.course.files import zipped
from autograder.course.folder import Course
from tests.support.commands import boneyard, configure
from tests.support.downloads import write_files
from tests.support.marking import DOT
from tests.support.ordinary import ANSWER, graded, ordinary_course, write_notebook

POEM = "The fair breeze blew, the white foam flew,\nThe furrow followed free"
COUNTED = "The first count of the words gives 12, and 10 of them differ"
TABLE = "<table><tr><th>word<th>count<tr><td>the<td>3<tr><td>furrow<td>1<tr><td>breeze<td>1</table>"
PROSE = "## Count the words of the poem\nPrint `Your count was taken without any trouble`."
MODEL = """### BEGIN SOLUTION
poem = next(Path().glob("*.dat")).read_text()
print(poem)
display(f"The first count of the words gives {len(poem.split())}, and 10 of them differ")
display("Your count was taken without any trouble")
### END SOLUTION"""


def saved(cell, **data):
    cell.outputs = [new_output("display_data", {k.replace("_", "/"): v}) for k, v in data.items()]
    return cell


def cells():
    hidden = "### BEGIN HIDDEN TESTS\nassert double(404) == 808\nprint(double(404))\n"
    return [
        new_markdown_cell(f"{PROSE}\nIt should look like ![this](the%20aim.png)"),
        new_code_cell("from pathlib import Path\nprint('Each set-up', 'prints this long line')"),
        graded(ANSWER, "double", solution=True),
        new_code_cell("print(*map(double, range(1000, 1010)))"),
        saved(graded(MODEL, "count", 1, solution=True), image_png=DOT, text_html=TABLE),
        saved(graded(f"{hidden}### END HIDDEN TESTS", "doubling", 2), text_plain="808"),
    ]


def pdf(text):
    (figure := Figure()).text(0, 0.5, text)
    figure.savefig(file := io.BytesIO(), format="pdf")
    return file.getvalue()


def tarred(content):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:xz") as tar:
        (entry := tarfile.TarInfo("log")).size = len(content)
        tar.addfile(entry, io.BytesIO(content))
    return file.getvalue()


@pytest.fixture
def course(tmp_path):
    boneyard(ordinary_course(tmp_path), "adopt")
    write_notebook(tmp_path / "source/ps1/problem.ipynb", *cells())
    write_files(tmp_path / "source/ps1", {"mariner.dat": POEM.encode()})
    return Course.open(tmp_path)


def refused(course, files):
    write_files(course.source("ps1"), files)
    told = boneyard(course, "release", "ps1", fails=True)
    assert not course.handout("ps1").exists()
    return told


def test_each_file_with_an_output_is_named_and_no_other(course):
    short = new_notebook(cells=[cells()[0], saved(new_code_cell("check()"), text_plain="808")])
    exporter = HTMLExporter(template_name="basic", exclude_input=True)
    leaks = {
        "copy.bak": nbformat.writes(short).encode(),
        "page.html": exporter.from_notebook_node(short)[0].encode(),
        "printed.pdf": pdf(COUNTED.replace(", ", ",\n")),
        "nested.zip": zipped({"in.zip": zipped({"log": f"Run 1\n{COUNTED}".encode("utf-16")})}),
        "logs.tar.xz": tarred(COUNTED.encode()),
        "later.gz": gzip.compress(" ".join(map(str, range(2000, 2020, 2))).encode()),
        "figure.png": b64decode(DOT),
        "slides.htm": f'<p><img src="data:image/png;base64,{DOT}"></p>'.encode(),
        "table.txt": b"word count\nthe 3\nfurrow 1\nbreeze 1\n",
        "result.txt": b"808\n",
    }
    harmless = {
        "the aim.png": b64decode(DOT),
        "rooms.csv": b"room\n807\n808\n",
        "sheet.pdf": pdf(f"{PROSE}\nEach set-up prints this long line\n1"),
        "damaged.pdf": b"%PDF-1.4",
        "damaged.zip": zipped({"a": b"b" * 99}).replace(b"PK\x03\x04", b"PK00"),
    }
    told = refused(course, leaks | harmless)
    assert set(re.findall(r"(\S+) holds the output", told)) == set(leaks)
    for name in leaks:
        (course.source("ps1") / name).unlink()
    boneyard(course, "release", "ps1")
    assert {*harmless, "mariner.dat"} < {path.name for path in course.release("ps1").iterdir()}


def test_outputs_that_nbgrader_was_told_to_keep_are_named(course):
    configure(course, "c.ClearOutput.enabled = False")
    assert re.findall(r"cell (\w+): students", refused(course, {})) == [
        "count",
        "doubling",
    ]


def test_a_file_that_an_answer_writes_and_other_copies_of_its_code_are_named(course):
    writing = "open('in.txt', 'w').write(open('in.txt').read())\nplt.savefig('plot.png')"
    writing = f"### BEGIN SOLUTION\nopen('in.txt')\n{writing}\n### END SOLUTION"
    write_notebook(course.source("ps1") / "two.ipynb", graded(writing, "plot", 1, solution=True))
    line = new_code_cell(MODEL.splitlines()[3])
    write_notebook(course.source("ps1") / "solved.ipynb", cells()[0], line)
    files = {"code.pdf": pdf(line.source), "bare.py": b"print(double(404));assert double(404)==808"}
    told = refused(course, files | {"plot.png": b"", "in.txt": b""})
    assert set(re.findall(r"(\S+) (?:holds|is written)", told)) == {
        *("plot.png", "code.pdf", "bare.py", "solved.ipynb")
    }
