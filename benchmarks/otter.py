"""Times Otter on the NumPy course's own tests and hand-ins. `benchmarks.ordinary` runs this."""

import json
import shutil
from pathlib import Path
from statistics import median

from autograder.course.folder import Course
from autograder.ledger.database import Ledger
from benchmarks.grading import timed
from tests.support.downloads import write_files
from tests.support.gradescope import results_in, scores, unpacked, upload
from tests.support.numpy_course import stored_scores

_ROUNDS = 3
_HEAD = "from otter.test_files import test_case\nOK_FORMAT = False\nname = {!r}\n"
_CASE = "@test_case(points={}, hidden={})\ndef test_{}(env):\n    exec({!r}, env)\n"
# Otter gives part of a test's marks only for whole cases.
_SPLIT = {"t4": [f"assert len(moving_mean(rain, {n})) == 31 - {n}" for n in ("1", "days")]}


def otters_zip(otter: Path, ours: Course, scratch: Path) -> Path:
    """Made by `otter generate`, from the text of each test cell."""
    release, folder = Ledger(ours).release("rain"), scratch / "otter"
    files = {"otter_config.json": json.dumps({"autograder_dir": str(scratch / "theirs")})}
    for name, test in release.lessons[0].tests.items():
        codes = _SPLIT.get(name, [test.asserts])
        points = release.cells[f"rain/{name}"].points / len(codes)
        cases = (_CASE.format(points, "HIDDEN" in code, n, code) for n, code in enumerate(codes))
        files[f"tests/{name}.py"] = _HEAD.format(name) + "".join(cases)
    write_files(folder, {name: text.encode() for name, text in files.items()} | release.files)
    timed(Course(folder), otter / "otter", "generate", "-o", "autograder.zip", "data")
    return folder / "autograder.zip"


def against_otter(otter: Path, ours: Course, students: int, each: float, scratch: Path) -> None:
    packed, marks = otters_zip(otter, ours, scratch), stored_scores(ours.root)
    ids = [f"s{number:04}" for number in range(students)]
    notebooks = {student: ours.submitted(student, "rain") / "rain.ipynb" for student in ids}
    owed = {s: {name: v for (_, name), v in marks[s].items() if name != "why"} for s in ids}
    seconds, differ = 0.0, []
    for student, path in notebooks.items():
        seconds += timed(Course(scratch), otter / "otter", "run", "-a", packed, path)[0]
        if scores(json.loads((scratch / "results.json").read_bytes())) != owed[student]:
            differ.append(student)
    theirs = seconds / students
    print(f"otter run, {students} students: {theirs:.2f} s each; ratio 1/{theirs / each:.0f}")
    print(f"marks that differ from Otter's: {differ or 'none'}")

    timed(ours, "boneyard", "release", "rain", "--gradescope")
    own = unpacked(ours.root / "handouts/rain-gradescope.zip", scratch / "own")
    shutil.unpack_archive(packed, (peer := scratch / "theirs") / "source")
    # Otter's `run_autograder` activates a conda environment first, which is not counted.
    commands = {own: [own / "run_autograder"], peer: [otter / "python", "source/run_otter.py"]}
    for label, student in (("a right", ids[1]), ("a faulty", ids[3])):
        runs: dict[Path, list[tuple[float, float]]] = {own: [], peer: []}
        for root in [own, peer] * _ROUNDS:
            upload(root, {"rain.ipynb": notebooks[student].read_bytes()})
            runs[root].append(timed(Course(root), *commands[root], AUTOGRADER_ROOT=str(root)))
            assert scores(results_in(root)) == owed[student], root
        (a, a_peak), (b, b_peak) = (map(median, zip(*e, strict=True)) for e in runs.values())
        print(
            f"run_autograder on {label} hand-in: {a:.2f} s and {a_peak:.0f} MB, against Otter's "
            f"{b:.2f} s and {b_peak:.0f} MB; ratio 1/{b / a:.1f}"
        )
