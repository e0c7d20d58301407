"""Times `init` and a student's first `learn` against another checkout's `boneyard`.

python benchmarks/starting.py ../first-release/.venv/bin/boneyard
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

COMMANDS = {"init": ["init", "course"], "learn": ["learn", "lessons", "--no-lab"]}


def timed(boneyard: str, arguments: list[str]) -> tuple[float, float]:
    """Seconds on the clock, and of CPU."""
    with TemporaryDirectory() as folder:
        began, before = time.perf_counter(), sum(os.times()[2:4])
        subprocess.run([boneyard, *arguments], cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - began, sum(os.times()[2:4]) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, help="the other checkout's boneyard command")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    ours = shutil.which("boneyard", path=Path(sys.executable).parent) or "boneyard"
    for name, arguments in COMMANDS.items():
        rounds = [
            (*timed(ours, arguments), *timed(str(options.peer.absolute()), arguments))
            for _ in range(options.rounds)
        ]
        wall, cpu, peer_wall, peer_cpu = map(median, zip(*rounds, strict=True))
        print(
            f"{name}: {wall:.1f} s against {peer_wall:.1f} s, which is {wall / peer_wall:.2f} of "
            f"the peer's time ({cpu:.1f} s against {peer_cpu:.1f} s of CPU)"
        )


if __name__ == "__main__":
    main()
