"""Each domino opponent against the others: python -m benchmarks.opponents"""

import time
from itertools import combinations

from tabletop.players import match
from tabletop.players.opponents import OPPONENTS

if __name__ == "__main__":
    for weaker, stronger in combinations(OPPONENTS, 2):
        start = time.perf_counter()
        played = match(OPPONENTS[stronger], OPPONENTS[weaker], deals=500)
        each = (time.perf_counter() - start) / len(played.games)
        print(f"{stronger} against {weaker}: {played!r}, {each:.3f} s a game")
