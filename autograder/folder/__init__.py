"""A course folder: its assignments, students, attempts and gradebook rows. No grading."""
