"""The path by which every nbgrader_config.py names this class."""

from autograder.stock.hide_tests import HideTests as HideTests
