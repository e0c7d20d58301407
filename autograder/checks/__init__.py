"""The hidden checks: each exercise with its reference and its scenarios."""
