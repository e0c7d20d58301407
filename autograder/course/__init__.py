"""A course folder: its paths, its settings, its clock and its assignments. It holds no marks."""
