"""Lesson 5: drives the student's loop, by playing it again from the start at each click."""

from typing import Any

from tabletop.drawing import dice_svg
from tabletop.panels.table import Table, Trouble
from tabletop.verdicts.difference import shown

TARGETS = (20, 50, 100)
_MOST_THROWS_A_CLICK = 20


class LoopTable(Table):
    title = "Pig, run by your play_pig loop"
    picture = dice_svg([6, 5, 1])
    target = 50

    def set_up(self) -> None:
        self.faces: list[int] = []
        self.replies: list[str] = []

    def on_reply(self, value: str) -> None:
        self.replies.append(value)

    def on_target(self, value: str) -> None:
        self.target = int(value)
        self.set_up()

    def look(self) -> dict[str, Any]:
        events = self._events()
        transcript: list[str] = []
        thrown: list[int] = []
        news = ""
        for kind, *details in events:
            if kind == "ask" and details[1] is not None:
                transcript.append(f"{details[0]}{details[1]}")
                thrown, news = [] if details[1] == "n" or 1 in thrown else thrown, ""
            elif kind == "roll":
                thrown.append(details[0])
            elif kind == "print":
                transcript.append(details[0].rstrip()[:2000])
                news += details[0][:200]
        kind, last, *_ = events[-1]
        over = kind != "ask"
        self.said = " ".join(news.split())
        if kind == "return":
            self.said += f" Game over: your loop returned `{shown([last])[1:-1]}`."
        return {
            "prompt": "Game over" if over else last,
            "thrown": thrown[-8:],
            "over": over,
            "transcript": transcript,
            "targets": TARGETS,
        }

    def _events(self) -> list[list[Any]]:
        for _ in range(_MOST_THROWS_A_CLICK):
            call = f"rehearse(play_pig, {self.faces}, {self.replies}, 2, {self.target})"
            events: list[list[Any]] = self.run(call)
            # Printing in a `finally` may follow the call at which the script ran out.
            while events[-1][0] == "print":
                events.pop()
            if events[-1] != ["roll", None]:
                return events
            self.faces.append(self.chance.randint(1, 6))
        raise Trouble("Your loop keeps on calling `roll` without calling `ask`, so it was stopped.")


TABLE = LoopTable
