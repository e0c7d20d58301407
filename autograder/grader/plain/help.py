"""Explains the plain tests that a notebook failed: the call, the values and the student's line.

It runs once the marks are known, in processes and folders of its own, and changes none of them.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from autograder.course.assignment import Assignment, Lesson
from autograder.grader.notebooks import NotebookRunner, Runs, with_model_answers
from autograder.grader.plain.cases import PlainTests, Topic
from autograder.grader.plain.program import Program
from autograder.grader.plain.reruns import Rerun, Run
from autograder.grader.plain.search import Owed, owed_by, search
from autograder.grader.test_cells import Marked
from autograder.sandbox.inside.witness import Case
from tabletop.engine.observation import Observation
from tabletop.notebooks import Cell, as_python, cells_of, id_of, text_of
from tabletop.verdicts.model import Failure, Verdict

# One classmate's right answers, by cell id.
Donor = Mapping[str, str]


class Explained(NamedTuple):
    """It `is_visible` if it failed in the part of the test that students are given."""

    verdict: Verdict
    is_visible: bool = False
    was_searched: bool = False


class PlainHelp:
    """For one lesson, and any number of students."""

    def __init__(self, runner: NotebookRunner, assignment: Assignment, lesson: Lesson) -> None:
        self._runner, self._lesson, self._files = runner, lesson, assignment.files
        self._cells = with_model_answers(assignment, lesson)
        self._given = {text_of(cell) for cell in lesson.with_role("fixed", "test")}
        self._outlines = {*map(text_of, lesson.cells)}
        released = cells_of(assignment.released[f"{lesson.name}.ipynb"])
        self._released = {id_of(cell): text_of(cell) for cell in released}
        self._tests = PlainTests(self._cells)
        self._defined = {lesson.ids[n]: names for n, names in self._tests.defined.items()}
        self._owed: dict[Topic, Owed] = {}

    def explained(
        self,
        run: Run,
        failed: Mapping[str, Verdict],
        mark: Callable[..., Marked],
        donors: Sequence[Donor] = (),
    ) -> dict[str, Explained]:
        """`failed` are by cell id. `mark` marks a `cell` from a `run` of it."""
        place_of = {id_of(cell): place for place, cell in enumerate(run.cells)}
        failed = {x: self._with_its_cause(failed[x], run, place_of[x]) for x in failed}
        found = {name: Explained(verdict) for name, verdict in failed.items()}
        names = [name for name in failed if not _seen_in(failed[name]).is_outline]
        if not names or all(text_of(cell) in self._outlines for cell in run.cells):
            return found
        groups = self._groups(run.cells, {self._lesson.place_of[name] for name in names})
        self._ask_the_model({topic for group in groups for topic in group})
        programs = [(self._program(run.cells, group), group) for group in groups]
        programs = [(program, group) for program, group in programs if program.places]
        last = max(place_of[name] for name in names)
        repaired, edited = dict[str, Verdict](), dict[int, str]()
        with self._rerun(run, last, [program for program, _ in programs]) as rerun:
            found |= {x: self._told(x, failed[x], *rerun.told(place_of[x])) for x in names}
            for program, group in programs:
                owed, right = [self._owed[x] for x in group], self._right(program, run, donors)
                verdicts, texts = search(program, owed, rerun.workbench(program), right)
                edited |= texts
                for place, verdict in verdicts:
                    if (name := self._lesson.ids[place]) in names:
                        repaired[name] = _joined(repaired.get(name, found[name].verdict), verdict)
        runs = self._run_with(edited, run, last) if edited else {}
        for name, verdict in repaired.items():
            place = place_of[name]
            if place not in runs or not mark(cell=run.cells[place], run=runs[place])[1].passed:
                mistake = verdict.mistake if _seen_in(verdict).error == "SyntaxError" else None
                verdict = replace(verdict, repairs=(), mistake=mistake)
            found[name] = found[name]._replace(verdict=verdict, was_searched=True)
        return found

    def _run_with(self, edited: Mapping[int, str], run: Run, last: int) -> Runs:
        """The proof: the edited notebook, run just as it was for its marks."""
        cells = [{**x, "source": edited.get(n, text_of(x))} for n, x in enumerate(run.cells)]
        self._runner.start_afresh(run.files)
        return self._runner.run(self._lesson, cells[: last + 1], run.answers)

    def _told(self, name: str, verdict: Verdict, seen: Observation, case: Case | None) -> Explained:
        """The second run tells of the first only if it failed in the same way."""
        first = _seen_in(verdict)
        if case is None or seen.error != first.error:
            return Explained(verdict)
        failure = Failure(case.scenario, case.should, case.was, observed=first, where=case.where)
        said = f"The test says: {case.said}" if case.said and (case.was or not first.error) else ""
        note = " ".join(filter(None, [verdict.note, said]))
        lines = self._lesson.tests[name].asserts.lstrip().split("\n")
        so_far = " ".join(lines[: case.line]).split()
        is_visible = bool(so_far) and self._released[name].split()[: len(so_far)] == so_far
        return Explained(replace(verdict, failure=failure, note=note), is_visible)

    def _groups(self, cells: Sequence[Cell], failed: Collection[int]) -> list[list[Topic]]:
        """Topics that rest on one answer are searched together, with all that is tested of it."""
        groups: list[set[str]] = []
        for topic in dict.fromkeys(x.topic for x in self._tests.cases if x.place in failed):
            ids = {id_of(cells[place]) for place in self._program(cells, [topic]).places}
            near = [group for group in groups if group & (ids - {""})]
            groups = [*(group for group in groups if group not in near), ids.union(*near)]
        topics, names = dict.fromkeys(case.topic for case in self._tests.cases), self._lesson.ids
        found = ([t for t in topics if {names[n] for n, _ in t} <= group] for group in groups)
        return [*filter(None, found)]

    def _with_its_cause(self, verdict: Verdict, run: Run, place: int) -> Verdict:
        """A name is missing if the cell that was to set it failed, and that error is the news."""
        if (seen := _seen_in(verdict)).error != "NameError":
            return verdict
        missing = "".join(re.findall(r"'(\w+)'", seen.message)[:1])
        for n in (n for n in reversed(run.runs) if n < place and run.runs[n].seen.error):
            if missing in self._defined.get(id_of(run.cells[n]), ()):
                return replace(verdict, failure=Failure("", "", "", observed=run.runs[n].seen))
        return verdict

    def _places_in(self, cells: Sequence[Cell], topics: Collection[Topic]) -> dict[int, set[str]]:
        """The names that these topics' tests use, by their places in `cells`."""
        place_of = {id_of(cell): place for place, cell in enumerate(cells)}
        wanted: dict[int, set[str]] = {}
        for case in (case for case in self._tests.cases if case.topic in topics):
            place = place_of[self._lesson.ids[case.place]]
            wanted.setdefault(place, set()).update(re.findall(r"\w+", case.stated))
        return wanted

    def _program(self, cells: Sequence[Cell], topics: Collection[Topic]) -> Program:
        own = {
            place: self._defined.get(id_of(cell), ())
            for place, cell in enumerate(cells)
            if id_of(cell) in self._defined or text_of(cell) not in self._given
        }
        return Program(cells, own, self._places_in(cells, topics))

    @contextmanager
    def _rerun(self, run: Run, last: int, programs: Sequence[Program]) -> Iterator[Rerun]:
        by_text = {text_of(self._cells[n]): names for n, names in self._tests.theirs.items()}
        theirs = {n: by_text[text_of(x)] for n, x in enumerate(run.cells) if text_of(x) in by_text}
        with Rerun(self._runner, self._lesson, run) as rerun:
            rerun.run_to(max([last, *(each.tests[-1] for each in programs)]), theirs, programs)
            yield rerun

    def _ask_the_model(self, topics: set[Topic]) -> None:
        """In a process that holds no student's code."""
        if not (programs := {t: self._program(self._cells, [t]) for t in topics - {*self._owed}}):
            return
        run = Run(self._cells, {}, self._files, {})
        with self._rerun(run, 0, [*programs.values()]) as rerun:
            for topic, program in programs.items():
                cases = [case for case in self._tests.cases if case.topic == topic]
                self._owed[topic] = owed_by(program, cases, rerun.workbench(program))

    def _right(self, program: Program, run: Run, donors: Sequence[Donor]) -> list[str]:
        """Each right answer's text for the cells of this program."""
        ids = [id_of(run.cells[place]) for place in program.places]
        everyone = [{id_of(cell): text_of(cell) for cell in self._cells}, *donors]
        texts = (
            "\n".join(as_python(d[name]) for name in ids if name and name in d) for d in everyone
        )
        return [*dict.fromkeys(texts)]


def _seen_in(verdict: Verdict) -> Observation:
    return verdict.failure.observed if verdict.failure else Observation()


def _joined(verdict: Verdict, topic: Verdict) -> Verdict:
    """A test's verdict, with what the search found for one of its topics."""
    repairs = tuple(dict.fromkeys([*verdict.repairs, *topic.repairs]))
    mistake = verdict.mistake or topic.mistake or next((x.change for x in repairs), None)
    is_unread = _seen_in(topic).error == "SyntaxError" and _seen_in(topic).line
    failure = topic.failure if is_unread else verdict.failure
    return replace(verdict, repairs=repairs, mistake=mistake, failure=failure)
