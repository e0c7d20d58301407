"""Grades one hand-in, and then a class: verdicts, their causes and their lines."""
