"""A feedback page for each student, and a report on the class."""
