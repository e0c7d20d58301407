"""Lesson 5: drives the student's loop, by playing it again from the start at each click."""

from collections import deque
from typing import Any

from tabletop.drawing import dice_svg
from tabletop.panels.pig_game import TARGETS
from tabletop.panels.state import PanelState, Trouble
from tabletop.verdicts.values import shown

_MOST_THROWS_A_CLICK = 20


class LoopPanel(PanelState):
    title = "Pig, run by your play_pig loop"
    picture = dice_svg([6, 5, 1])
    how = "You press Roll or Hold, and your loop gets that as its reply."
    next_target = 50

    def set_up(self) -> None:
        self.target = self.next_target
        # Not a list, which `act` would put back after an error: the same face must come again.
        self.faces: deque[int] = deque()
        self.replies: list[str] = []

    def on_reply(self, value: str) -> None:
        self.replies.append(value)

    def on_target(self, value: str) -> None:
        self.next_target = int(value)
        self.set_up_unless(self.replies, f"to {value}")

    def on_undo(self, value: str) -> None:
        """The faces stay, so that a throw can be tried again on mended code."""
        if self.replies:
            self.replies.pop()
            self.said = "The last reply was taken back."

    def look(self) -> dict[str, Any]:
        events = self._events()
        transcript: list[str] = []
        thrown: list[int] = []
        held, news, turn = False, "", 0
        for kind, *details in events:
            if kind == "ask" and details[1] is not None:
                transcript.append(f"{details[0]}{details[1]}")
                if held or 1 in thrown:
                    thrown, turn = [], turn + 1
                held, news = details[1] == "n", ""
            elif kind == "roll":
                thrown.append(details[0])
            elif kind == "print":
                transcript.append(details[0].rstrip()[:2000])
                news += details[0][:200]
        kind, last, *_ = events[-1]
        over = kind != "ask"
        news = " ".join(news.split())
        self.said = self.said or news
        if kind == "return":
            self.said += f" Game over: your loop returned `{shown(last, 't')}`."
        won = _win(last) if kind == "return" else ""
        return {
            "prompt": won or ("Game over" if over else last),
            "ending": "won" if won else "over" if over else "",
            "thrown": thrown,
            "turn": turn,
            "news": news,
            "over": over,
            "transcript": transcript,
            "targets": TARGETS,
        }

    def _events(self) -> list[list[Any]]:
        for _ in range(_MOST_THROWS_A_CLICK):
            call = f"rehearse(play_pig, {list(self.faces)}, {self.replies}, 2, {self.target})"
            events: list[list[Any]] = self.run(call)
            # Printing in a `finally` may follow the call at which the script ran out.
            while events[-1][0] == "print":
                events.pop()
            if events[-1] != ["roll", None]:
                return events
            self.faces.append(self.chance.randint(1, 6))
        raise Trouble("Your loop keeps on calling `roll` without calling `ask`, so it was stopped.")


def _win(returned: object) -> str:
    match returned:
        case [int(winner), int(score)]:
            return f"Player {winner} wins with {score}!"
    return ""


PANEL = LoopPanel
