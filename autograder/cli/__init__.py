"""The `boneyard` command. Each command imports its work only when it is called."""

from autograder.cli.app import main

__all__ = ["main"]
