"""Turns whatever was handed in into the assignment's own notebooks."""
