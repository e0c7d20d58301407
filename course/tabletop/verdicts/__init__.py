"""What a check is, and how a verdict is reached and explained. The grader uses the same code."""
