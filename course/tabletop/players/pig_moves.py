"""Games of Pig as text: "65h" is a 6, a 5 and a hold, and "31" a 3 and a bust."""


def as_calls(moves: str) -> list[str]:
    """The lines that make these moves in the `pig` called `g`."""
    return ["g.hold()" if move == "h" else f"g.roll({move})" for move in moves]


def as_script(moves: str) -> tuple[list[int], list[str]]:
    """The faces and replies that take `play_pig` through these moves."""
    faces = [int(move) for move in moves if move != "h"]
    return faces, ["n" if move == "h" else "y" for move in moves]
