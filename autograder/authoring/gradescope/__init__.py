"""The autograder for Gradescope: the zip, and what its `run_autograder` does."""
