"""Pig and Block dominoes in the terminal. The reference classes are the referees."""

import re
from functools import partial
from random import Random

from solutions.domino import domino
from solutions.game import game
from solutions.hand import hand
from solutions.pig import play_pig
from tabletop.players.block import Game, IllegalMove, Move, deal
from tabletop.players.opponents import choose
from tabletop.players.pig_exact import optimal
from tabletop.verdicts.compare import numbers_in

_REPLIES = {"y": ("", "y", "yes", "r", "roll"), "n": ("n", "no", "h", "hold")}

_MOVE = re.compile(r"[\[(]?([0-6])[\s|,-]*([0-6])[\])]?\s*(l|left|r|right)?")
_HELP = "Type a tile and an end, such as `3 5 left` or `35 r`, or q to leave."


def play_pig_here(against_computer: bool, seed: int | None, target: int) -> None:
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


def play_dominoes_here(level: str | None, seed: int | None, players: int) -> None:
    """With no `level`, every seat is a person's."""
    # The opponents read the kit's plain copy of the game, which is kept in step.
    seen = deal(players, seed)
    referee = game([hand([domino(tile) for tile in tiles]) for tiles in seen.hands], trace=False)
    print("Block dominoes. You are player 1." if level else "Block dominoes.", _HELP)
    while not referee.over:
        name = f"Player {referee.player + 1}"
        if not referee.legal_moves():
            move = None
        elif level and referee.player != 0:
            move = choose(level, seen)
        else:
            print(f"\nboard: {referee.board}")
            print(f"hand {referee.player + 1}: {referee.hands[referee.player]}")
            print(f"tiles held: {', '.join(str(len(held)) for held in referee.hands)}")
            move = _typed_move(f"{name}, your move? ", seen)
        seen = seen.play(move)
        if move is None:
            referee.pass_turn()
            print(f"{name} passed")
        else:
            referee.play(domino(move[0]), move[1])
            laid = domino(seen.board[-1 if move[1] else 0])
            print(f"{name} played {laid} on {'right' if move[1] else 'left'}")
    print(f"\nboard: {referee.board}")
    for number, held in enumerate(referee.hands, start=1):
        print(f"hand {number}: {held}")
    print(_outcome(referee))


def _typed_move(prompt: str, seen: Game) -> Move:
    while (typed := input(prompt).strip().lower()) not in ("q", "quit"):
        if not (found := _MOVE.fullmatch(typed)):
            print(f"  {_HELP}")
            continue
        tile = int(found[1]), int(found[2])
        ends = [onright for each, onright in seen.moves() if each in (tile, tile[::-1])]
        if not found[3] and len(ends) > 1:
            print("  That tile fits both ends. Add left or right.")
            continue
        move = tile, found[3].startswith("r") if found[3] else ends != [False]
        try:
            seen.play(move)
        except IllegalMove as error:
            print(f"  Not that one: {error}.")
        else:
            return move
    raise EOFError


def _outcome(referee: game) -> str:
    if referee.winner is None:
        return "The game is a draw"
    if len(referee.hands) == 2:
        return f"Player {referee.winner + 1} wins and scores {referee.score}"
    return f"Players {referee.winner + 1} and {referee.winner + 3} win and score {referee.score}"
