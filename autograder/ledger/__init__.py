"""The facts that decide marks, the standings that follow from them, and their copies."""
