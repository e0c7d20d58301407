"""Finds a small edit of a student's own code that makes a failed check pass.

`edits` lists what might be changed, `search` tries those changes, and `outcome` says what the
ones that worked mean for each check. Every budget is a count, so no result depends on a clock.
"""
