"""The commands that give marks out: `export`, `report`, `totals`, `status` and `history`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.terminal import (
    AssignmentName,
    Output,
    StudentId,
    console,
    listed,
    opened,
    printable,
    show_table,
)
from autograder.errors import BoneyardError

_TARGETS = ["csv", "blackboard", "brightspace", "canvas", "moodle", "json", "code"]
_LISTED = 15


def export(
    assignment: AssignmentName,
    to: Annotated[str, typer.Option(metavar="FORM", help=f"{', '.join(_TARGETS)}.")] = "csv",
    sheet: Annotated[Path | None, typer.Option(help="Your own download, to be filled in.")] = None,
    output: Output = None,
    column: Annotated[str, typer.Option(help="The heading of the column for the marks.")] = "",
    out_of: Annotated[float | None, typer.Option(min=0.01, help="The sheet's maximum.")] = None,
) -> None:
    """Write the marks as a sheet, and the feedback pages as a zip."""
    from autograder.cli.summary import show_handed_back
    from autograder.grader.whole_class import take_in_marks_sheet
    from autograder.lms import WITH_SHEETS
    from autograder.lms.who import written_id
    from autograder.reports.code import write_code
    from autograder.reports.exports import ExportOptions, export_json, hand_back

    if (to := to.lower()) not in _TARGETS:
        raise typer.BadParameter(f"choose one of {', '.join(_TARGETS)}.", param_hint="--to")
    if to not in WITH_SHEETS and (sheet or column or out_of):
        choices = " or ".join(f"--to {name}" for name in WITH_SHEETS)
        raise BoneyardError(f"--sheet, --column and --out-of need {choices}.")
    if output and output.suffix.lower() == ".xlsx":
        raise BoneyardError("A sheet is written as CSV, which LMSs take. Give -o a .csv name.")
    with opened(assignment) as ledger:
        if to == "json":
            count, path = export_json(ledger, assignment, output)
            console.print(f"Marks and their reasons for {count} students: {path}")
        elif to == "code":
            done = write_code(ledger, assignment, output)
            show_table("Left out", ["Student", "Why"], done.left)
            console.print(f"\nThe code of {done.students} students: {done.folder}")
        else:
            own = (
                take_in_marks_sheet(ledger, assignment, to, sheet, column, out_of)
                if sheet
                else None
            )
            if own and own.by_name:
                console.print(
                    f"Matched to their rows by name: {listed(map(written_id, own.by_name))}."
                )
            show_handed_back(
                hand_back(ledger, assignment, ExportOptions(to, own, output, column, out_of))
            )


def report(
    assignment: AssignmentName,
    hide_names: Annotated[bool, typer.Option("--hide-names", help="For a lecture.")] = False,
    output: Output = None,
) -> None:
    """Write a page on how the class did, and what to teach again."""
    from autograder.reports.class_report import write_report

    with opened(assignment) as ledger:
        console.print(f"Class report: {write_report(ledger, assignment, hide_names, output)}")


def totals(
    output: Output = None,
    missing_as_zero: Annotated[
        bool, typer.Option("--missing-as-zero", help="Count work that was never handed in as 0.")
    ] = False,
) -> None:
    """Write each student's total for the term. Weights are set in nbgrader_config.py."""
    from autograder.lms.sheet import number
    from autograder.lms.who import written_id
    from autograder.reports.exports import export_totals

    with opened() as ledger:
        term, path = export_totals(ledger, output, missing_as_zero)
    worths = (
        [n, number(out_of), number(term.weights.get(n, 0))] for n, out_of in term.possible.items()
    )
    show_table("Assignments", ["Name", "Out of", "Worth"], worths)
    if unused := [name for name in ledger.course.assignments() if name not in term.possible]:
        console.print(f"Not counted, since nobody has handed them in: {', '.join(unused)}.")
    lacking = [
        it for it in term.totals if any(it.standings[n].status == "missing" for n in term.weights)
    ]
    blank = [each for each in term.totals if each.total is None]
    zeroed = [each for each in lacking if each.total is not None]
    for title, found in (("No total yet", blank), ("With missing work counted as 0", zeroed)):
        rows = (
            [written_id(e.student), ledger.record.name_of(e.student), " ".join(e.notes)]
            for e in found[:_LISTED]
        )
        show_table(title, ["Student", "Name", "Why"], rows)
        if len(found) > _LISTED:
            console.print(f"  and {len(found) - _LISTED} more, who are in the file's notes.")
    if lacking and not missing_as_zero:
        console.print("To count work that was never handed in as 0, add --missing-as-zero.")
    console.print(
        f"\nTotals for {len(term.totals) - len(blank)} of {len(term.totals)} students: {path}"
    )


def status() -> None:
    """Show each assignment's dates, how many marks are final, and what to run next."""
    from autograder.reports import history
    from autograder.reports.feedback import bring_all_up_to_date

    with opened() as ledger:
        term = list(history.status(ledger, bring_all_up_to_date(ledger)))
    statuses = "graded", "waiting for manual marks", "needs attention", "excused", "missing"
    rows = ([e.name, e.due, *(str(e.counts[s]) for s in statuses), e.next_step] for e in term)
    headings = "Assignment", "Due", "Final", "Waiting", "Held", "Excused", "Missing", "Next"
    show_table("The term", headings, rows)
    for each in (each for each in term if each.extensions):
        given = (f"{student} until {when}" for student, when in each.extensions.items())
        console.print(f"\nExtensions for {each.name}: {listed(given)}.")


def history(id_: StudentId) -> None:
    """Print all that is recorded about a student's marks, in order."""
    from autograder.intake.register import Register
    from autograder.reports import history

    with opened() as ledger:
        for line in history.history(ledger, Register(ledger.record).require(id_)):
            console.print(printable(line))
