"""Puts verdicts into words, pictures and HTML, for the notebook and the feedback page alike."""
