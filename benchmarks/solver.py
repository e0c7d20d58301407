"""The Pig solver against plain value iteration: python -m benchmarks.solver"""

import time
from itertools import product

from tabletop.players.pig_exact import hold_at, solve, win_chance


def value_iteration(target: int, tolerance: float = 1e-9) -> list[list[list[float]]]:
    """chances[mine][theirs][turn_total]. It sweeps in place, from the end of the game back."""
    chances = [[[0.0] * (target - m) + [1.0] * 6 for _ in range(target)] for m in range(target)]
    change = 1.0
    while change > tolerance:
        change = 0.0
        for mine, theirs in product(reversed(range(target)), repeat=2):
            turn, bust = chances[mine][theirs], 1 - chances[theirs][mine][0]
            for total in reversed(range(target - mine)):
                roll = (bust + sum(turn[total + 2 : total + 7])) / 6
                best = max(roll, 1 - chances[theirs][mine + total][0])
                change, turn[total] = max(change, abs(best - turn[total])), best
    return chances


if __name__ == "__main__":
    start = time.perf_counter()
    plain = value_iteration(100)[0][0][0]
    middle = time.perf_counter()
    ours = solve().chance(0, 0)
    end = time.perf_counter()
    print(f"value iteration  {middle - start:6.2f} s  first player wins {plain:.6f}")
    print(f"the solver       {end - middle:6.2f} s  first player wins {ours:.6f}")
    print(f"ratio            {(middle - start) / (end - middle):6.0f}")
    win_chance(hold_at(20))
    start = time.perf_counter()
    win_chance(lambda mine, theirs, turn_total: turn_total < 25)
    print(f"scoring a strategy takes {time.perf_counter() - start:.2f} s")
