"""Proves a release: model answers earn everything, untouched ones nothing, and checks are sound."""

import ast
import builtins
import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from fnmatch import fnmatch
from pathlib import Path
from textwrap import indent

from nbgrader.coursedir import CourseDirectory

from autograder.authoring.as_handed_out import failures_in_order
from autograder.authoring.leaks import leaked_outputs
from autograder.authoring.starting import NO_TASK, cells_left_behind
from autograder.authoring.strength import strength_of
from autograder.course.assignment import Assignment, role_of
from autograder.course.files import by_name, write_whole
from autograder.course.folder import EXERCISES, Course
from autograder.errors import BoneyardError, in_a_line
from autograder.exercises import added_names
from autograder.exercises._exercise import Exercise
from autograder.grader.reference import Reference
from autograder.grader.student import Grader
from autograder.ledger.results import Result
from autograder.rebuild.hand_in import HandInFiles
from tabletop.display.telling import as_text, error_text
from tabletop.engine.observation import MOST_CHARACTERS, MOST_ITEMS, Observation
from tabletop.engine.scenarios import compiled
from tabletop.notebooks import as_python, cells_of, id_of, nbgrader_of, parses, text_of
from tabletop.verdicts.checks import Check, exercise_of
from tabletop.verdicts.compare import error_owed
from tabletop.verdicts.values import NEARLY_ZERO, Compound, parts_within, shown, value_of

_CONTAINERS = ("list", "tuple", "deque", "dict", "set", "frozenset", "bytes", "int")
# A property with no setter, or a frozen dataclass, is meant to refuse.
_READ_ONLY = re.compile(r"has no (setter|deleter)$|^cannot (assign to|delete) field|^can't set ")


def require_proof(course: Course, assignment: Assignment) -> list[str]:
    """Raise unless the marks are right, and give any warnings."""
    with Grader(course, assignment) as grader:
        references, used = grader.references, assignment.checks
        own = sorted({*map(exercise_of, used)}.intersection(added_names(course.root)))
        audited = [(references.exercise(name), references.reference(name)) for name in own]
        pages = {name: course.exported(f"{name}-scenarios.txt") for name in own}
        for exercise, reference in audited:
            write_whole(pages[exercise.name], what_each_gives(exercise, reference).encode())
        faults = [fault for each in audited for fault in faults_in(*each)]
        refuse_if(faults, assignment.name, course.root / EXERCISES)
        faults = [*cells_left_behind(course, assignment.name)]
        refuse_if(faults, assignment.name, course.source(assignment.name))
        warnings = _prove_marks(grader, own)
        warnings += [doubt for each in audited for doubt in doubts_about(*each, used)]
        for name, page in pages.items():
            brief, whole = strength_of(course, assignment, references, name)
            write_whole(page, page.read_bytes() + f"\n{whole}\n".encode())
            warnings += [brief, f"What each scenario gives, and every missed edit, is in {page}"]
    return [*filter(None, warnings)]


def refuse_if(faults: list[str], assignment: str, folder: Path) -> None:
    if faults:
        raise BoneyardError(
            f"{assignment} was not released, and the last release stands. Put this right in "
            f"{folder}, and release again:\n" + "\n".join(faults)
        )


def faults_in_source(course: Course, name: str) -> Iterator[str]:
    """What nbgrader would pass over, or refuse without saying where."""
    ignored = [".*", *CourseDirectory(config=course.config).ignore]
    for file, path in by_name(course.source(name)).items():
        is_ignored = any(fnmatch(part, each) for part in file.split("/") for each in ignored)
        cells = cells_of(path) if file.endswith(".ipynb") and not is_ignored else []
        marked = [cell for cell in cells if role_of(cell) not in ("fixed", "answer")]
        if marked and "/" in file:
            yield (
                f"{file} has marks, but a notebook in a subfolder is not handed out. Move it up, "
                "or add its folder to c.CourseDirectory.ignore."
            )
        for cell in (c for c in marked if nbgrader_of(c).get("grade") or role_of(c) == "task"):
            points = nbgrader_of(cell).get("points")
            if not (isinstance(points, int | float) and 0 <= points < math.inf):
                yield f"{file}, cell {id_of(cell)}: its points are {points!r}. Give 0 or more."


def _prove_marks(grader: Grader, own: Collection[str]) -> list[str]:
    course, assignment = grader.course, grader.assignment
    names = [f"{lesson.name}.ipynb" for lesson in assignment.lessons]
    models = {name: assignment.private[f"source/{name}"] for name in names}
    untouched = {name: assignment.released[name] for name in names}
    solved, unsolved = (grader.grade(HandInFiles("", [each])) for each in (models, untouched))
    model, blank = solved.result, unsolved.result
    faults = [*map(in_a_line, model.attention), *_lost_marks(assignment, model, own)]
    faults += _unable_to_fail(assignment, blank)
    faults += leaked_outputs(assignment, solved.notebooks, unsolved.notebooks)
    for lesson in assignment.lessons:
        checks = (check for test in lesson.tests.values() for check in test.checks)
        if not faults and any(exercise_of(check) in own for check in checks):
            faults += failures_in_order(course, assignment, lesson)
    refuse_if(faults, assignment.name, course.source(assignment.name))
    return [*_doubts(assignment, model, blank)]


def _doubts(assignment: Assignment, model: Result, blank: Result) -> Iterator[str]:
    for lesson in assignment.lessons:
        if any(NO_TASK in text_of(cell) for cell in lesson.cells):
            yield f"{lesson.name} still says “{NO_TASK}”"
        for name in (
            name for name, test in lesson.tests.items() if not (test.checks or test.is_free)
        ):
            # A plain test that passes has a note only if it cannot fail as it seems to.
            found = (each.verdicts[lesson.name].get(name) for each in (model, blank))
            notes = [verdict.note for verdict in found if verdict and verdict.passed]
            if note := next(filter(None, notes), ""):
                yield f"{lesson.name}, cell {name}: {note} Use `assert` to make it fail."
        for seen in (each.seen for each in model.problems if each.name == lesson.name):
            line = f"`{seen.line}`" if seen.line else "a cell"
            yield (
                f"{lesson.name}: {line} fails when your model answers are graded "
                f"({error_text(seen)}). It will fail for students too, and so may what needs it."
            )


def _lost_marks(assignment: Assignment, model: Result, own: Collection[str]) -> Iterator[str]:
    """One fault in the model answer to an exercise of their `own` may fail all of its checks."""
    told = set()
    for _, lesson, name, role, points, *_ in assignment.cells.values():
        if role == "test" and (earned := model.scores[lesson][name]) != points:
            if (exercise := exercise_of(name)) in told:
                continue
            verdict = model.verdicts[lesson].get(name)
            why = f"\n{as_text(verdict)}" if verdict else ""
            if exercise in own:
                told.add(exercise)
                why += (
                    f"\nTo have the cell {exercise} follow the reference in "
                    f"{EXERCISES}/{exercise}.py, empty it and release again."
                )
            yield (
                f"{lesson}, cell {name}: the model answer earns {earned or 0:g} of {points:g}.{why}"
            )


def _unable_to_fail(assignment: Assignment, blank: Result) -> Iterator[str]:
    for lesson in assignment.lessons:
        for name, test in lesson.tests.items():
            if test.is_free:
                continue
            python = as_python(test.asserts)
            match ast.parse(python).body[-1:] if parses(python) else []:
                case [ast.Expr(ast.Compare() | ast.UnaryOp(ast.Not()) as last)]:
                    yield (
                        f"{lesson.name}, cell {name}: it ends in `{ast.unparse(last)}`, which "
                        "earns the marks even when it is False. Put `assert` before it."
                    )
                case _ if blank.scores[lesson.name][name]:
                    yield (
                        f"{lesson.name}, cell {name}: an untouched notebook earns marks, so it "
                        "tests nothing. Make it fail there, or add the comment `# free marks`."
                    )


def faults_in(exercise: Exercise, reference: Reference) -> Iterator[str]:
    """Each stops the release."""
    ids = Counter(check.id for check in exercise.checks)
    for check in exercise.checks:
        if not check.id.startswith(f"{exercise.name}-") or ids[check.id] > 1:
            yield f"{check.id}: a check needs an id of its own that starts `{exercise.name}-`."
        for needed in set(check.needs) - ids.keys():
            yield f"{check.id}: it needs {needed!r}, but there is no such check."
        ran = reversed(_run(check, reference))
        told = {why: s for s, seen, _ in ran if (why := _accident(s, seen) or _unfit(seen))}
        yield from (f"{check.id}: {why} The scenario is:\n{s}" for why, s in told.items())
        signs = list(check.mistakes)
        for sign, seen in zip(signs, reference(signs), strict=True):
            if seen.value is not False and not seen.error:
                yield (
                    f"{check.id}: a mistake's scenario must be False for the reference, and True "
                    f"for an answer with that mistake. This one is not False:\n{sign}"
                )


def doubts_about(exercise: Exercise, reference: Reference, used: Collection[str]) -> Iterator[str]:
    """Each is a warning. `used` are the checks that have a test cell."""
    for name in filter(vars(builtins).__contains__, exercise.names):
        yield f"Python has a `{name}` of its own, which may pass for a missing one. Rename yours."
    for check in exercise.checks:
        ran = _run(check, reference)
        if check.id not in used:
            yield f"{check.id} has no test cell, so it earns nothing. `boneyard new` adds one."
        if ran and all(seen == Observation() for _, seen, _ in ran):
            yield (
                f"{check.id}: every scenario gives None and prints nothing, so `pass` would earn "
                "its marks. End a scenario on something that the answer has changed."
            )
        if cut := [s for s, seen, _ in ran if seen.error and seen.step < len(compiled(s))]:
            yield f"{check.id}: an error ends this scenario before its last line:\n{cut[0]}"
        for scenario, seen, tolerance in ran:
            numbers = (n for n in parts_within(value_of(seen.value)) if isinstance(n, float))
            if tolerance and any(0 < abs(number) < NEARLY_ZERO for number in numbers):
                yield (
                    f"{check.id}: this gives a number so small that 0 would pass for it. If that "
                    f"matters, multiply it up in the scenario:\n{scenario}"
                )
                break


def _run(check: Check, reference: Reference) -> list[tuple[str, Observation, float]]:
    return [
        (scenario, seen, trial.tolerance)
        for trial in check.trials
        if trial.compare == "equal"
        for batch in trial.batches
        for scenario, seen in zip(batch, reference(batch), strict=True)
    ]


def what_each_gives(exercise: Exercise, reference: Reference) -> str:
    """For the author to read, since whatever the reference gives is taken as right."""
    lines = []
    for check in exercise.checks:
        lines.append(f"{check.id}: {check.title}\n")
        visible = {scenario for trial in check.trials for scenario in trial.visible}
        for batch in (batch for trial in check.trials for batch in trial.batches):
            for scenario, seen in zip(batch, reference(batch), strict=True):
                told = [f"prints {seen.printed!r}"] if seen.printed else []
                value = shown(seen.value, seen.kinds)
                told.append(f"raises {error_owed(seen)}" if seen.error else f"gives {value}")
                hidden = "" if scenario in visible else " (hidden)"
                lines.append(indent(f"{scenario}\n→ {' and '.join(told)}{hidden}\n", "    "))
    return "\n".join(lines)


def _accident(scenario: str, seen: Observation) -> str:
    """A slip in a scenario or the reference would otherwise be required of every student."""
    if not seen.error or seen.on_purpose or _READ_ONLY.search(seen.message):
        return ""
    if re.search(rf"#\s*raises {seen.error}\b", scenario):
        return ""
    return (
        f"no `raise` in the reference gave this error ({error_text(seen)}). Put the slip right, or "
        f"if every answer must do the same, end the scenario with `# raises {seen.error}`."
    )


def _unfit(seen: Observation) -> str:
    """Why what the reference showed cannot be compared, if it cannot."""
    too_big = (
        f"the result is too big to compare (over {MOST_ITEMS:,} items or {MOST_CHARACTERS:,} "
        "characters, or very deeply nested). End on a part of it, or on its length."
    )
    for part in [seen.printed, *parts_within(value_of(seen.value))]:
        if isinstance(part, str) and len(part) >= MOST_CHARACTERS:
            return too_big
        if isinstance(part, Compound) and part.kind == "object":
            if part.name in _CONTAINERS:
                return too_big
            return (
                f"a value of type `{part.name}` cannot be compared, so any would pass. End on "
                "plain data: its attributes, `str(...)` or `list(...)`."
            )
    return ""
