"""Rebuild: turns whatever was handed in into the assignment's own notebooks."""

from autograder.rebuild.hand_in import Rebuilt, rebuild

__all__ = ["Rebuilt", "rebuild"]
