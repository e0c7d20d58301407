"""Play panels. Each holds no rules: it calls the student's code, and draws what comes back."""

import os

from tabletop.checks.visible import NotYet, live_namespace
from tabletop.panels.board import BoardTable
from tabletop.panels.domino import DominoTable
from tabletop.panels.domino_player import MatchTable
from tabletop.panels.game import GameTable
from tabletop.panels.hand import HandTable
from tabletop.panels.pig import PigTable
from tabletop.panels.pig_strategy import StrategyTable
from tabletop.panels.play_pig import LoopTable
from tabletop.panels.table import Table

TABLES: dict[str, type[Table]] = {
    table.exercise: table
    for table in (
        DominoTable,
        HandTable,
        BoardTable,
        GameTable,
        LoopTable,
        PigTable,
        StrategyTable,
        MatchTable,
    )
}


def panel(exercise: str, seed: int | None = None) -> None:
    """Show the panel that plays with your answer: `panel("board")`. A seed repeats its luck."""
    if os.environ.get("NBGRADER_EXECUTION"):
        return
    if exercise not in TABLES:
        raise NotYet(f"There is no panel called {exercise!r}. Try one of: {', '.join(TABLES)}.")
    from IPython.display import display

    from tabletop.panels.widget import Panel

    display(Panel(TABLES[exercise](live_namespace(), seed)))
