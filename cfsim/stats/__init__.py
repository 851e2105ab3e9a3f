"""Intervals, stopping and ratings: numbers in, numbers out. See docs/statistics.md."""
