"""Explains the plain tests that a notebook failed: the call, the values and the student's line.

It runs once the marks are known, in processes and folders of its own, and changes none of them.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from autograder.course.assignment import Assignment, Lesson, role_of
from autograder.grader.notebooks import NotebookRunner, Runs
from autograder.grader.plain_cases import PlainCase, PlainTests, Topic, varied
from autograder.grader.plain_program import Program
from autograder.grader.reruns import Rerun, Run
from autograder.grader.test_cells import Marked
from autograder.sandbox.inside.witness import Case
from tabletop.engine.bench import UNCHANGED, Job, Workbench
from tabletop.engine.observation import Observation
from tabletop.notebooks import Cell, as_python, cells_of, id_of, text_of
from tabletop.repairs.code import Clues
from tabletop.repairs.outcome import Outcome
from tabletop.repairs.versions import Evidence, Version
from tabletop.verdicts.checks import Check, Trial
from tabletop.verdicts.compare import failure_of
from tabletop.verdicts.model import Failure, Verdict

# One classmate's right answers, by cell id.
Donor = Mapping[str, str]

_BUDGET = 1_200_000
_MODELS_STEPS = 300_000
_FEWEST_FURTHER = 4
_CLOSE, _EXACT = Trial(tolerance=1e-6), Trial(tolerance=1e-6, exact=True)


class Explained(NamedTuple):
    """It `is_visible` if it failed in the part of the test that students are given."""

    verdict: Verdict
    is_visible: bool = False
    was_searched: bool = False


class _Owed(NamedTuple):
    """What the model answer gives on one topic's `cases` and `further` inputs, and in how long."""

    cases: list[PlainCase]
    further: list[str]
    seen: dict[str, Observation]
    steps: int


class PlainHelp:
    """For one lesson, and any number of students."""

    def __init__(self, runner: NotebookRunner, assignment: Assignment, lesson: Lesson) -> None:
        self._runner, self._lesson, self._files = runner, lesson, assignment.files
        source = assignment.private.get(f"source/{lesson.name}.ipynb")
        models = cells_of(source) if source else []
        answers = {id_of(x): x for x in models if role_of(x) in ("answer", "written")}
        self._cells = [answers.get(id_of(cell), cell) for cell in lesson.cells]
        self._given = {text_of(cell) for cell in lesson.with_role("fixed", "test")}
        self._outlines = {*map(text_of, lesson.cells)}
        released = cells_of(assignment.released[f"{lesson.name}.ipynb"])
        self._released = {id_of(cell): text_of(cell) for cell in released}
        self._tests = PlainTests(self._cells)
        self._defined = {lesson.ids[n]: names for n, names in self._tests.defined.items()}
        self._owed: dict[Topic, _Owed] = {}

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
        names = [name for name in failed if _error_of(failed[name]) != "NotImplementedError"]
        if not names or all(text_of(cell) in self._outlines for cell in run.cells):
            return found
        groups = self._groups(run.cells, {self._lesson.place_of[name] for name in names})
        self._ask_the_model({topic for group in groups for topic in group})
        programs = [self._program(run.cells, group) for group in groups]
        searched = [(g, p) for g, p in zip(groups, programs, strict=True) if p.places]
        last = max(place_of[name] for name in names)
        edited: dict[int, str] = {}
        with self._rerun(run, last, [program for _, program in searched]) as rerun:
            found |= {x: self._told(x, failed[x], *rerun.told(place_of[x])) for x in names}
            repaired = dict[str, Verdict]()
            for group, program in searched:
                bench = rerun.workbench(program)
                for name, verdict, texts in self._search(group, program, bench, run, donors):
                    if name in names:
                        repaired[name] = _joined(repaired.get(name, found[name].verdict), verdict)
                        edited |= texts
        runs: Runs = {}
        if edited:
            cells = [{**x, "source": edited.get(n, text_of(x))} for n, x in enumerate(run.cells)]
            self._runner.start_afresh(run.files)
            runs = self._runner.run(self._lesson, cells[: last + 1], run.answers)
        for name, verdict in repaired.items():
            place = place_of[name]
            if place not in runs or not mark(cell=run.cells[place], run=runs[place])[1].passed:
                is_unread = _error_of(verdict) == "SyntaxError"
                verdict = replace(
                    verdict, repairs=(), mistake=verdict.mistake if is_unread else None
                )
            found[name] = found[name]._replace(verdict=verdict, was_searched=True)
        return found

    def _told(self, name: str, verdict: Verdict, seen: Observation, case: Case | None) -> Explained:
        """The second run tells of the first only if it failed in the same way."""
        first = verdict.failure.observed if verdict.failure else Observation()
        if case is None or seen.error != first.error:
            return Explained(verdict)
        failure = Failure(case.scenario, case.should, case.was, observed=first, where=case.where)
        said = f"The test says: {case.said}" if case.said and (case.was or not first.error) else ""
        note = " ".join(filter(None, [verdict.note, said]))
        so_far = " ".join(
            self._lesson.tests[name].asserts.lstrip().split("\n")[: case.line]
        ).split()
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
        if not verdict.failure or verdict.failure.observed.error != "NameError":
            return verdict
        missing = "".join(re.findall(r"'(\w+)'", verdict.failure.observed.message)[:1])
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
                bench = rerun.workbench(program)
                self._owed[topic] = _owed(cases, program.trimmed(program.text), bench)

    def _search(
        self,
        topics: list[Topic],
        program: Program,
        bench: Workbench,
        run: Run,
        donors: Sequence[Donor],
    ) -> Iterator[tuple[str, Verdict, dict[int, str]]]:
        """Each test cell with a topic that fails, what was found of that, and the edited cells."""
        owed = [self._owed[topic] for topic in topics if self._owed[topic].cases]
        seen = {scenario: value for each in owed for scenario, value in each.seen.items()}
        more_steps = 5 * max((each.steps for each in owed), default=0)

        def evidence_for(trials: Sequence[Trial]) -> Evidence:
            ids = [*map(str, range(len(trials)))]
            return Evidence(
                [Check(ids[n], ids[n], trial, needs=ids[:n]) for n, trial in enumerate(trials)],
                lambda scenarios: [seen[each] for each in scenarios],
                lambda job: bench(job._replace(most_steps=job.most_steps + more_steps)),
                _BUDGET,
            )

        first = Version(evidence_for([]), program, program.text)
        first = first.trimmed() if program.is_readable else first
        fails = [_failing(each, first) for each in owed]
        trials = [_trial(each, first) for each in owed]
        if not any(fails):
            return
        evidence = evidence_for(trials)
        verdicts = Version(evidence, program, first.text).verdicts()
        ids = [id_of(run.cells[place]) for place in program.places]
        models = {id_of(cell): text_of(cell) for cell in self._cells}
        right = ("\n".join(as_python(d[x]) for x in ids if x in d) for d in [models, *donors])
        pairs = zip(trials, owed, fails, strict=True)
        further = (len({*trial.visible} & {*each.further}) for trial, each, wrong in pairs if wrong)
        clues = Clues(
            given=sorted(program.names - program.sets),
            donors=[*dict.fromkeys(right)],
            is_script=True,
            has_few_cases=min(further) < _FEWEST_FURTHER,
        )
        outcome = Outcome(verdicts, evidence, program, clues, lambda verdict, subject: None)
        cells = program.edited(outcome.final) if outcome.final else {}
        for verdict, wrong in zip(outcome.explained().values(), fails, strict=True):
            for place in dict.fromkeys(case.place for case in wrong):
                yield self._lesson.ids[place], verdict, cells


def _owed(cases: list[PlainCase], text: str, bench: Workbench) -> _Owed:
    """A scenario is of use if the model gives it plain data, and the same in another order."""
    looks = [*dict.fromkeys(case.looks for case in cases if case.looks)]
    further = varied(looks)
    asked = [*dict.fromkeys([*(case.stated for case in cases), *looks, *further])]
    (once,), (again,) = (
        bench(Job(text, [UNCHANGED], x, _MODELS_STEPS)) for x in (asked, asked[::-1])
    )
    both = zip(asked, once.observations, reversed(again.observations), strict=False)
    seen = {
        scenario: one._replace(printed="")
        for scenario, one, other in both
        if one == other and not one.error and "{'object'" not in repr(one.value)
    }
    kept = [c._replace(looks=c.looks * (c.looks in seen)) for c in cases if c.stated in seen]
    return _Owed(kept, [x for x in further if x in seen], seen, once.steps // len(asked))


def _failing(owed: _Owed, version: Version) -> list[PlainCase]:
    seen = version.observe([case.stated for case in owed.cases])
    return [case for case, each in zip(owed.cases, seen, strict=True) if each.error]


def _trial(owed: _Owed, version: Version) -> Trial:
    """A test that passes a value unlike the model's allows some freedom, which must be kept."""
    stated, wrong = [case.stated for case in owed.cases], _failing(owed, version)
    right = [case.looks for case in owed.cases if case.looks and case not in wrong]
    seen = version.observe(right)
    looks = [case.looks for case in owed.cases if case.looks]
    for rule in ((_EXACT, _CLOSE) if right else (_CLOSE,)) if wrong else ():
        if not any(failure_of(x, rule, owed.seen[x], y) for x, y in zip(right, seen, strict=True)):
            return replace(rule, visible=[*dict.fromkeys([*looks, *stated, *owed.further])])
    return Trial(stated)


def _error_of(verdict: Verdict) -> str:
    return verdict.failure.observed.error if verdict.failure else ""


def _joined(verdict: Verdict, topic: Verdict) -> Verdict:
    """A test's verdict, with what the search found for one of its topics."""
    repairs = tuple(dict.fromkeys([*verdict.repairs, *topic.repairs]))
    mistake = verdict.mistake or topic.mistake or next((x.change for x in repairs), None)
    is_unread = _error_of(topic) == "SyntaxError" and topic.failure and topic.failure.observed.line
    failure = topic.failure if is_unread else verdict.failure
    return replace(verdict, repairs=repairs, mistake=mistake, failure=failure)
