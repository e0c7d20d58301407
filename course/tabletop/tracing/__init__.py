"""Records how a student's lines change their objects, as plain data that a page steps through."""
