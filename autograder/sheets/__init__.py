"""Sheets, read as people really save them, and written back the same way."""
