"""Grades one student or a class, and says where each student stands."""
