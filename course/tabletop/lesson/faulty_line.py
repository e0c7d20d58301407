"""Looks for the line behind a check that has failed in the notebook."""

import inspect
import linecache
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from tabletop.engine.bench import Bench, Job, Tried
from tabletop.engine.guard import Guard, Namespace
from tabletop.engine.loading import Source, load
from tabletop.engine.observation import STOPPED, Observation
from tabletop.engine.scratch import Scratch
from tabletop.exercises import (
    mistake_behind,
    names_for,
    recording,
    subject_in,
    visible_verdicts,
)
from tabletop.lesson.finding import notebooks_with, place_of
from tabletop.notebooks import as_python
from tabletop.repairs.code import Clues
from tabletop.repairs.kinds import Kind
from tabletop.repairs.listing import Listing
from tabletop.repairs.outcome import Outcome
from tabletop.repairs.syntax import error_in
from tabletop.repairs.versions import Evidence, Part, is_traceable
from tabletop.verdicts.checks import Check, Trial
from tabletop.verdicts.judge import run_part
from tabletop.verdicts.model import Failure, Finding, Subject, Verdict

# Small enough that a failed check still answers in about a second. Half is enough to add a line
# to a mistake that a rule has named.
_BUDGET = 300_000
_SECONDS_AN_EDIT = 0.2
# Finding the faulty line is what these exercises ask of the student.
_HUNTS = ("fives",)


class LastRun(NamedTuple):
    """A run of an answer cell that left an older answer, or none, in its place.

    Either it gave `error`, or it defined `misnamed`.
    """

    text: str
    error: Observation
    misnamed: str = ""


def given_to(exercise: str) -> list[str]:
    return [name for name in names_for(exercise) if name not in recording(exercise).names]


def verdict_on_last_run(check: Check, namespace: Namespace) -> Verdict | None:
    """A failure, if the answer cell's last run left an older answer to be checked."""
    exercise = check.exercise
    names = filter(check.may_use, recording(exercise).names)
    runs = ((x, failed_run(x, namespace, given_to(exercise))) for x in names)
    name, run = next(((name, run) for name, run in runs if run), ("", None))
    if run is None:
        return None
    verdict = _verdict_on(run, check, name)
    outcome = _search(exercise, {check.id: verdict}, namespace, [run.text], _BUDGET)
    repairs = outcome.explained()[check.id].repairs if outcome else ()
    return replace(verdict, repairs=repairs, mistake=None if repairs else verdict.mistake)


def explained(check: Check, namespace: Namespace) -> Verdict:
    """The check's verdict on the live answer, with a repair if one is found."""
    exercise = check.exercise
    verdicts = _as_defined(check, namespace)
    verdict = verdicts[check.id]
    if verdict.passed or verdict.status == "unwritten":
        return verdict
    if not (earlier := _first_wrong(recording(exercise).uses, namespace)):
        return _repaired(check, verdicts, namespace, _BUDGET // 2 if verdict.mistake else _BUDGET)
    name, theirs = earlier
    paths = notebooks_with(name, Path.cwd())
    place = place_of(paths[0], Path.cwd()) if paths else f"the lesson on `{name}`"
    note = (
        f"Your `{name}` fails a check of its own, in {place}. Put that right and save it. "
        "Then run this notebook's first cell again, and your answer cell."
    )
    outcome = _search(name, theirs, namespace, _cells(name, namespace), _BUDGET // 2)
    if not (outcome and outcome.final):
        # Any edit of the logic might only make up for the earlier fault, and blame a right line.
        found = _repaired(check, verdicts, namespace, _BUDGET // 2, slips_only=True)
        return found if found.repairs else replace(verdict, mistake=None, note=note)
    with Scratch():
        mended = _reloaded(exercise, namespace, name, outcome.final.text)
        verdicts = _with_its_needs(check, mended)
    if not verdicts[check.id].passed:
        found = _repaired(check, verdicts, mended, _BUDGET // 2)
        return replace(found, note=note)
    repairs = tuple(replace(each.repair, notebook=place) for each in outcome.final.changes)
    return replace(verdict, status="failed", mistake=None, repairs=repairs, note=note)


def _verdict_on(run: LastRun, check: Check, name: str) -> Verdict:
    if run.misnamed:
        note = f"Your last run of the answer cell made `{run.misnamed}`, and not `{name}`."
        mistake = Kind.CAPITAL.remark(run.misnamed, name)
        return Verdict(check.id, check.title, "failed", mistake=mistake, note=note)
    note = "Your last run of the answer cell failed. Put that right, and run the cell again."
    failure = Failure("", "", "", observed=run.error)
    return Verdict(check.id, check.title, "failed", failure=failure, note=note)


def _as_defined(check: Check, namespace: Namespace) -> dict[str, Verdict]:
    """A failure may come of what the student's own tests left in a class, such as a count."""
    verdicts = _with_its_needs(check, namespace)
    failure = verdicts[check.id].failure
    if not failure or failure.observed.error == STOPPED or not check.trials:
        return verdicts
    with Scratch():
        fresh = _with_its_needs(check, _reloaded(check.exercise, namespace))
    # An error is shown from the live code, whose lines are numbered as in the editor.
    return verdicts if (still := fresh[check.id].failure) and still.observed.error else fresh


def _with_its_needs(check: Check, namespace: Namespace) -> dict[str, Verdict]:
    """Its verdict, and if it is blocked, those of the checks that it depends on."""
    subject = subject_in(namespace, check.exercise)
    (verdict,) = visible_verdicts(check.exercise, subject, only=check.id)
    if verdict.status != "blocked":
        return {check.id: verdict}
    checks = {each.id: each for each in recording(check.exercise).checks}
    needed = list(check.needs)
    for id_ in needed:
        needed += [each for each in checks[id_].needs if each not in needed]
    roots = visible_verdicts(check.exercise, subject, only=" ".join(needed))
    return {each.check: each for each in [*roots, verdict]}


def _first_wrong(
    uses: Sequence[str], namespace: Namespace
) -> tuple[str, dict[str, Verdict]] | None:
    for name in uses:
        verdicts = visible_verdicts(name, subject_in(namespace, name))
        if not all(each.passed for each in verdicts):
            return name, {each.check: each for each in verdicts}
    return None


def _repaired(
    check: Check,
    verdicts: dict[str, Verdict],
    namespace: Namespace,
    budget: int,
    slips_only: bool = False,
) -> Verdict:
    exercise = check.exercise
    outcome = _search(exercise, verdicts, namespace, _cells(exercise, namespace), budget)
    changes = outcome.final.changes if outcome and outcome.final else ()
    if not outcome or (slips_only and not all(each.edit.kind.is_slip for each in changes)):
        return verdicts[check.id]
    return outcome.explained()[check.id]


def _cells(exercise: str, namespace: Namespace) -> list[str]:
    return cells_behind(recording(exercise).names, namespace, given_to(exercise))


def _reloaded(exercise: str, namespace: Namespace, earlier: str = "", text: str = "") -> Namespace:
    """The student's answers, loaded afresh, perhaps with this text for one of the earlier ones."""
    sources = []
    for name in (*recording(exercise).uses, exercise):
        names = recording(name).names
        listing = Listing(_cells(name, namespace), names)
        whole = text if name == earlier else listing.text
        whole = whole if error_in(whole)[0] else listing.trimmed(whole)
        sources.append(Source(name, (whole,), names=() if names == (name,) else names))
    with Guard([namespace]) as guard:
        loaded = load(sources, guard, scope=namespace)
    return {**namespace, **loaded.names}


def _search(
    exercise: str, verdicts: dict[str, Verdict], namespace: Namespace, cells: list[str], budget: int
) -> Outcome | None:
    recorded = recording(exercise)
    if not (
        cells
        and any(not x.failure or is_traceable(x.failure) for x in verdicts.values() if not x.passed)
    ):
        return None
    scope = {name: value for name, value in namespace.items() if name not in recorded.names}
    bench = Bench(scope, names_for(exercise))

    def workbench(job: Job) -> list[Tried]:
        with Guard([scope], cpu_seconds=_SECONDS_AN_EDIT) as guard:
            return bench.run(job, guard)

    @cache
    def subject_with(text: str) -> Subject:
        return subject_in(_reloaded(exercise, namespace, exercise, text), exercise)

    def confirm(text: str, part: Part) -> Finding:
        """The bench has run all that a notebook has of a trial."""
        if isinstance(part, Trial):
            return Finding()
        return run_part(part, subject_with(text), recorded.reference)

    evidence = Evidence(recorded.checks, recorded.reference, workbench, budget, confirm)
    is_hunt = exercise in _HUNTS
    listing, namer = Listing(cells, recorded.names), partial(mistake_behind, recorded.checks)
    used = set(re.findall(r"\w+", listing.text))
    given = [name for name in scope if name in used or name in names_for(exercise)]
    try:
        with Scratch():
            return Outcome(
                verdicts, evidence, listing, Clues(given=given, slips_only=is_hunt), namer
            )
    except Exception as error:  # A fault of ours must not hide the verdict, nor be hidden.
        print(f"The search for the faulty line failed ({error!r}). That is not your fault.")
        return None


def cells_behind(names: Sequence[str], namespace: Namespace, given: Collection[str]) -> list[str]:
    """The cells that defined these names, after those of the helpers that they call."""
    files: list[str] = []
    waiting, seen = [namespace.get(name) for name in names], {*names, *given}
    while waiting:
        for function in _functions_of(waiting.pop()):
            files.append(function.__code__.co_filename)
            fresh = [name for name in _names_in(function.__code__) if name not in seen]
            seen.update(fresh)
            waiting += [function.__globals__.get(name) for name in fresh]
    cells = ["".join(linecache.getlines(file)) for file in dict.fromkeys(reversed(files))]
    typed = [as_python(text) for text in _runs_defining(names[0], namespace)[-1:]]
    # IPython drops a cell's opening blank lines, which the editor numbers.
    cells = [next((text for text in typed if text.strip() == x.strip()), x) for x in cells]
    # A class whose methods are all outside it has no code to say where it came from.
    return cells or typed


def failed_run(name: str, namespace: Namespace, given: Collection[str]) -> LastRun | None:
    """What went wrong when `name` was last defined, if anything did."""
    for raw in _runs_defining(name, namespace)[-1:]:
        text, lines = as_python(raw), raw.split("\n")
        if (found := error_in(text))[0]:
            number, message = found
            line = lines[min(number, len(lines)) - 1].strip()[:300]
            return LastRun(text, Observation(None, "", "SyntaxError", message, 0, line, number))
        if not re.search(rf"(?m)^(?:(?:class|def)\s+{name}\b|{name}\s*=)", text):
            written = re.findall(rf"(?im)^(?:class|def)\s+({name})\b", text)
            return LastRun(text, Observation(), written[-1]) if written else None
        live = [cell.strip() for cell in cells_behind([name], namespace, given)]
        if name not in namespace or text.strip() not in live:
            with Guard() as guard:
                problems = load([Source(name, (text,))], guard).problems
            real = [
                x.seen for x in problems if not any(f"'{n}'" in x.seen.message for n in namespace)
            ]
            return LastRun(text, real[0]) if real else None
    return None


def _runs_defining(name: str, namespace: Namespace) -> list[str]:
    """The cells that were run to define this name, since it last came from somewhere else."""
    history = getattr(namespace.get("get_ipython", dict)(), "history_manager", None)
    runs: list[str] = []
    for text in getattr(history, "input_hist_raw", ()):
        if re.search(rf"(?im)^(?:class|def)\s+{name}\b", text):
            runs.append(text)
        elif re.search(rf"(?m)^(?:%run\b|{name}\s*=|from .* import .*(?:\*|\b{name}\b))", text):
            runs.clear()
    return runs


def _functions_of(thing: Any) -> Iterator[FunctionType]:
    """Only the student's own: those that were written in a notebook."""
    members = [thing]
    if isinstance(thing, type):
        members = [each for base in thing.__mro__ for each in vars(base).values()]
    for member in members:
        inner: Any = member.fget if isinstance(member, property) else member
        inner = inner.__func__ if isinstance(inner, staticmethod | classmethod) else inner
        is_theirs = inspect.isfunction(inner) and inner.__globals__.get("__name__") == "__main__"
        if is_theirs and linecache.getlines(inner.__code__.co_filename):
            yield inner


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        yield from _names_in(inner) if isinstance(inner, CodeType) else ()
