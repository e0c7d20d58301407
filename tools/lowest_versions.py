"""Prints constraints that hold each dependency to the lowest version that pyproject.toml allows."""

import tomllib
from pathlib import Path

if __name__ == "__main__":
    project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
    for need in project["dependencies"]:
        print(need.partition(",")[0].replace(">=", "=="))
