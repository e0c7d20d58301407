"""Synthetic students, for the demonstration, the tests and the benchmarks."""
