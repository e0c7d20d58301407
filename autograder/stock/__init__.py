"""What stock nbgrader calls: the hidden test of a test cell, and two plugins."""
