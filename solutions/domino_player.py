"""A Block player that gives each legal move a score, and makes the best."""

Tile = tuple[int, int]
Move = tuple[Tile, bool]
Turn = tuple[int, Tile | None, Move | None]


def fitting_moves(hand: list[Tile], board: list[Tile]) -> list[Move]:
    """Each (tile, onright) that fits."""
    moves = []
    for tile in hand:
        if not board or board[-1][1] in tile:
            moves.append((tile, True))
        if board and board[0][0] in tile:
            moves.append((tile, False))
    return moves


def domino_player(hand: list[Tile], board: list[Tile], history: list[Turn]) -> Move:
    """Shed doubles and heavy tiles, and leave ends that suit me and not them.

    >>> domino_player([(2, 6), (2, 2), (4, 5)], [(1, 2)], [(1, None, ((1, 2), True))])
    ((2, 2), True)
    """
    lacking: set[int] = set()
    for who, ends, move in history:
        if who == 1 and ends and move is None:
            lacking.update(ends)

    def worth(move: Move) -> int:
        tile, onright = move
        ends = list(tile)
        if board and onright:
            ends = [board[0][0], sum(tile) - board[-1][1]]
        elif board:
            ends = [sum(tile) - board[0][0], board[-1][1]]
        score = sum(tile)
        if tile[0] == tile[1]:
            score += 10
        for other in hand:
            if other != tile and (ends[0] in other or ends[1] in other):
                score += 1
        for end in ends:
            if end in lacking:
                score += 3
        return score

    return max(fitting_moves(hand, board), key=worth)
