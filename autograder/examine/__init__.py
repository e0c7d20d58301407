"""Compares what an answer did with what the reference does, outside its process."""
