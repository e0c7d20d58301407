"""Help with an ordinary notebook's failed tests: the call, the values and the line."""
