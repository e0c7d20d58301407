"""Rosters and LMS sheets, read as people really save them."""
