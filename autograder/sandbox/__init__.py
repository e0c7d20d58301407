"""Runs a student's code in a confined process. `inside` is what runs in that process."""
