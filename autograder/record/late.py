"""The path by which every nbgrader_config.py names this class."""

from autograder.stock.late_penalty import LatePenalty as LatePenalty
