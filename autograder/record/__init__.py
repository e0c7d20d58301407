"""Record: writes marks into nbgrader's gradebook, and reads where each student stands."""
