"""Lesson 6: a game of Pig, refereed by the student's `pig`."""

from tabletop.panels.pig_game import TARGETS, PigGame, PigPosition
from tabletop.panels.state import Trouble
from tabletop.verdicts.values import shown


class PigPanel(PigGame):
    title = "Pig, kept by your pig class"
    how = "You press Roll or Hold, against a friend or the computer."
    targets = TARGETS

    def position(self) -> PigPosition:
        now = PigPosition(
            *self.run(
                f"g = pig(players={len(self.seats)}, target={self.target})",
                f"for move in {self.moves!r}: g.hold() if move == 'h' else g.roll(int(move))",
                "g.player, list(g.scores), g.turn_total, g.winner",
            )
        )
        whole = all(type(each) is int for each in (now.player, now.turn_total, *now.scores))
        if not (whole and 0 <= now.player < len(now.scores) == len(self.seats)):
            raise Trouble(
                f"`g.player, g.scores, g.turn_total` gave `{shown(list(now[:3]), 't')}`. "
                f"These should be a seat, {len(self.seats)} scores and a total, in whole numbers."
            )
        return now


PANEL = PigPanel
