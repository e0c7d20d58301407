"""Hand back: the marks as a sheet, and the feedback as a zip. An unfinished mark is never a 0."""
