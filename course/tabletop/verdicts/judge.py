"""Reaches a verdict on each check, from observations alone."""

from collections.abc import Callable, Iterable, Sequence
from pkgutil import resolve_name

from tabletop.engine.observation import Observation, Observer
from tabletop.verdicts.checks import Check, Procedure, Trial
from tabletop.verdicts.compare import failure_of
from tabletop.verdicts.model import Failure, Finding, Status, Subject, Verdict

RunPart = Callable[[Trial | Procedure], Finding]


def run_part(part: Trial | Procedure, subject: Subject, reference: Observer) -> Finding:
    """Put one answer through one trial or procedure."""
    if isinstance(part, Procedure):
        finding: Finding = resolve_name(part.target)(subject, **{**part.visible, **part.hidden})
        return finding
    for scenarios in part.batches:
        if failure := _first_failure(scenarios, part, subject, reference):
            return Finding(failure)
    return Finding()


def _first_failure(
    scenarios: Sequence[str], trial: Trial, subject: Subject, reference: Observer
) -> Failure | None:
    owed, observed = reference(scenarios), subject.observe(scenarios)
    if observed == owed and not trial.exact:
        return None
    # Strict, so that a scenario with no observation can never count as passed.
    for scenario, expected, seen in zip(scenarios, owed, observed, strict=True):
        if (trial.exact or seen != expected) and (
            failure := failure_of(scenario, trial, expected, seen)
        ):
            return failure
    return None


class Judge:
    """Combines the trials of one exercise's checks, running each trial at most once."""

    def __init__(self, checks: Iterable[Check], run_part: RunPart) -> None:
        self._checks = {check.id: check for check in checks}
        self._run_part = run_part
        self._findings: dict[int, Finding] = {}

    def verdict(self, check_id: str) -> Verdict:
        check = self._checks[check_id]
        found = self._whole(check)
        status: Status = "passed"
        cause = None
        if found.failure:
            cause = self._root_cause(check)
            status = "blocked" if cause else "failed"
            if not cause and _is_unwritten(found.failure.observed):
                status = "unwritten"
        return Verdict(
            check.id,
            check.title,
            status,
            check.section,
            found.failure,
            blocked_by=cause.title if cause else "",
            note=found.note,
            figure=found.figure,
            share=found.share,
            notice=found.notice,
        )

    def _run(self, part: Trial | Procedure) -> Finding:
        if id(part) not in self._findings:
            self._findings[id(part)] = self._run_part(part)
        return self._findings[id(part)]

    def _core(self, check: Check) -> Finding:
        found = self._run(check.main)
        if found.failure:
            if not any(map(self._stands_in, check.fallbacks)):
                return found
            found = Finding()
        for given, then in check.follow_ups:
            if not self._run(given).failure and self._run(then).failure:
                return self._run(then)
        return found

    def _stands_in(self, fallback: Trial) -> bool:
        allowed = not fallback.when or self._run(self._checks[fallback.when].main).failure
        return bool(allowed) and not self._run(fallback).failure

    def _whole(self, check: Check) -> Finding:
        found = self._core(check)
        if not found.failure:
            for extra in check.extras:
                ready = not any(
                    self._whole(self._checks[id_]).failure for id_ in extra.when.split()
                )
                if ready and self._run(extra).failure:
                    return self._run(extra)
        return found

    def _root_cause(self, check: Check) -> Check | None:
        if not self._core(check).failure:
            return None
        for needed in map(self._checks.__getitem__, check.needs):
            if self._core(needed).failure:
                return self._root_cause(needed) or needed
        return None


def _is_unwritten(seen: Observation) -> bool:
    """The reference ran the same scenario, so a name that it lacks is one of the answer's."""
    undefined = seen.error == "NameError" and not seen.line
    return undefined or seen.is_outline
