"""A Pig strategy that keeps pace with the opponent, after Neller and Presser."""


def pig_strategy(mine: int, theirs: int, turn_total: int) -> bool:
    """True to roll: race for the finish once it is near, and dare more when behind.

    >>> pig_strategy(0, 0, 21), pig_strategy(0, 40, 21), pig_strategy(0, 80, 60)
    (False, True, True)
    """
    if mine >= 71 or theirs >= 71:
        return True
    return turn_total < 21 + round((theirs - mine) / 8)
