"""Lesson 7: the student plays Pig against their own strategy."""

import re

from tabletop.panels.pig_game import PERSON, PigGame, PigPosition

_YOURS = "your strategy"
# A turn: any throws that count, then the bust or the hold that ended it, if one has.
_TURN = re.compile(r"([2-6]*)([1h]|$)")


class AgainstStrategy(PigGame):
    title = "Pig, against your pig_strategy"
    how = "You press Roll or Hold, and your strategy takes the other seat."
    sitters = (*PigGame.sitters, _YOURS)
    seats = (PERSON, _YOURS)

    def position(self) -> PigPosition:
        self.require_answer()
        scores = [0, 0]
        for number, (faces, ending) in enumerate(_TURN.findall(self.moves)):
            seat, total = number % 2, sum(map(int, faces))
            scores[seat] += total if ending == "h" else 0
            if scores[seat] >= self.target:
                return PigPosition(seat, scores, 0, seat)
            if not ending:
                break
        return PigPosition(seat, scores, total, None)

    def rolls(self, sitter: str, now: PigPosition) -> bool:
        if sitter != _YOURS:
            return super().rolls(sitter, now)
        return self.run(f"bool(pig_strategy{now.numbers})") is True


PANEL = AgainstStrategy
