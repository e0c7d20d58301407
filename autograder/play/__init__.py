"""The terminal games. The reference classes are the referees, and the kit supplies opponents."""
