"""Times `boneyard grade strategy` beside another checkout's, and compares every mark.

    python -m benchmarks.strategy PATH/TO/OTHER/.venv/bin/boneyard --students 200 --peer-students 10

No two students' answers are alike. Some use `random`, some are weak, and some have a mistake.
"""

import argparse
import os
import subprocess
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import nbformat
from nbgrader.api import Gradebook

from benchmarks.grading import compile_the_project
from tests.support.answers import MODELS
from tests.support.commands import SCRIPTS

ASSIGNMENT = "strategy"
_BEST_MOVE = "max(fitting_moves(hand, board), key=worth)"
# One student in ten has each of these, as an edit of a model answer.
_ODDITIES = {
    1: ("domino_player", _BEST_MOVE, "random.choice(fitting_moves(hand, board))"),
    3: ("domino_player", "return score", "return score + 3 * random.random()"),
    5: ("domino_player", _BEST_MOVE, f"list({_BEST_MOVE})"),
    7: ("domino_player", "if not board or board[-1][1]", "if board[-1][1]"),
    9: ("pig_strategy", "mine >= ", "False and mine >= "),
}


def answers_of(number: int) -> dict[str, str]:
    chance = Random(number)
    player = "import random\n" + MODELS["domino_player"]
    for bonus, most in ((10, 15), (3, 8), (1, 4)):
        player = player.replace(f"+= {bonus}\n", f"+= {chance.uniform(0, most):.3f}\n")
    strategy = MODELS["pig_strategy"].replace("71", str(chance.randint(60, 90)))
    strategy = strategy.replace("/ 8", f"/ {chance.uniform(4, 30):.3f}")
    answers = {"domino_player": player, "pig_strategy": strategy}
    if oddity := _ODDITIES.get(number % 10):
        name, old, new = oddity
        assert old in answers[name]
        answers[name] = answers[name].replace(old, new)
    return answers


def hand_in(root: Path, number: int) -> None:
    answers, folder = answers_of(number), root / "submitted" / f"s{number:04}" / ASSIGNMENT
    folder.mkdir(parents=True)
    for path in (root / "release" / ASSIGNMENT).glob("*.ipynb"):
        notebook = nbformat.read(path, as_version=4)
        for cell in notebook.cells:
            cell.source = answers.get(
                cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source
            )
        nbformat.write(notebook, folder / path.name)


def graded(program: Path, root: Path, students: int) -> tuple[float, float, dict[str, float]]:
    """The seconds that grading took, its seconds of CPU time, and each student's marks."""
    environment = os.environ | {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}

    def boneyard(folder: Path, *arguments: str) -> None:
        command = [program, *arguments]
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)

    boneyard(root.parent, "init", root.name)
    for number in range(students):
        hand_in(root, number)
    start, cpu = time.perf_counter(), sum(os.times()[2:4])
    boneyard(root, "grade", ASSIGNMENT)
    seconds, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - cpu
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        marks = {
            f"{each.student_id} {grade.name}": grade.auto_score
            for each in gradebook.assignment_submissions(ASSIGNMENT)
            for notebook in each.notebooks
            for grade in notebook.grades
            if not grade.name.endswith("_why")
        }
    assert len(marks) == 7 * students and any(marks.values())
    return seconds, cpu, marks


def main(peer: Path, students: int, theirs: int, scratch: Path) -> None:
    compile_the_project()
    sides = {"ours": (SCRIPTS / "boneyard", students), "peer": (peer.absolute(), theirs)}
    results = []
    for name, (program, count) in sides.items():
        seconds, cpu, marks = graded(program, scratch / name, count)
        print(f"{name}: {seconds:.1f} s for {count} students, and {cpu:.1f} s of CPU time")
        results.append((seconds / count, cpu / count, marks))
    (seconds, cpu, ours), (peer_seconds, peer_cpu, owed) = results
    print(f"ratio 1/{peer_seconds / seconds:.1f}, and 1/{peer_cpu / cpu:.1f} in CPU time")
    print(f"marks that differ: {[key for key in owed if ours[key] != owed[key]] or 'none'}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, help="the other checkout's boneyard program")
    parser.add_argument("--students", type=int, default=40)
    parser.add_argument("--peer-students", type=int, default=20, help="how many the peer grades")
    asked = parser.parse_args()
    with TemporaryDirectory() as folder:
        main(asked.peer, asked.students, min(asked.peer_students, asked.students), Path(folder))
