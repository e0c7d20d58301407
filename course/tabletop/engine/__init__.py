"""Runs a student's code and reports what it did, as plain data.

This is the only part of the project inside the grader's sandbox. It uses the standard
library alone, and knows no answer and no expected value.
"""
