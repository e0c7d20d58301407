"""Takes a hand-in through rebuild, run and judge, and a whole class through that and record."""
