"""Says how far a command has got with the assignments."""

from collections.abc import Iterator, Sequence

from autograder.cli._console import console


def announced(assignments: Sequence[str]) -> Iterator[str]:
    for number, name in enumerate(assignments, 1):
        console.print(f"  {number} of {len(assignments)}: {name}")
        yield name
