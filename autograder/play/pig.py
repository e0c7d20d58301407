"""Pig in the terminal."""

from functools import partial
from random import Random

from solutions.pig import play_pig
from tabletop.players.pig_exact import optimal
from tabletop.verdicts.compare import numbers_in

_REPLIES = {"y": ("", "y", "yes", "r", "roll"), "n": ("n", "no", "h", "hold")}


def play(against_computer: bool, seed: int | None, target: int) -> None:
    banked = [0, 0]

    def ask(prompt: str) -> str:
        player, banked_now, turn_total = numbers_in(prompt)
        if against_computer and player == 1:
            reply = "y" if optimal(target)(banked_now, banked[0], turn_total) else "n"
            print(f"{prompt}{reply}")
        else:
            reply = _typed_reply(prompt)
        banked[player] = banked_now + (turn_total if reply == "n" else 0)
        return reply

    seat = " You are player 0." if against_computer else ""
    print(f"Pig to {target}.{seat} Enter rolls, and n holds.")
    play_pig(partial(Random(seed).randint, 1, 6), ask, 2, target)


def _typed_reply(prompt: str) -> str:
    while True:
        typed = input(prompt).strip().lower()
        if typed in ("q", "quit"):
            raise EOFError
        for reply, spellings in _REPLIES.items():
            if typed in spellings:
                return reply
        print("  Press Enter to roll, or type n to hold, or q to leave.")
