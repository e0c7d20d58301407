"""Computer players for both games, on plain tuples and numbers. Graded code cannot use them."""

from tabletop.players.block import Game, IllegalMove, deal, legal_moves
from tabletop.players.matches import Match, match, play_game
from tabletop.players.opponents import (
    OPPONENTS,
    choose,
    heaviest_player,
    random_player,
    strong_player,
)
from tabletop.players.pig_exact import optimal, seat_chances, win_chance
from tabletop.players.pig_policy import hold_at, hold_points, policy_of, turn_scores

__all__ = [
    "OPPONENTS",
    "Game",
    "IllegalMove",
    "Match",
    "choose",
    "deal",
    "heaviest_player",
    "hold_at",
    "hold_points",
    "legal_moves",
    "match",
    "optimal",
    "play_game",
    "policy_of",
    "random_player",
    "seat_chances",
    "strong_player",
    "turn_scores",
    "win_chance",
]
