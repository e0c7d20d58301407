"""An instructor's course folder: making it, opening it and releasing from it."""
