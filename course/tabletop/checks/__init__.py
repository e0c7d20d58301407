"""What a check is, and how a verdict is reached. The grader uses the same code."""
