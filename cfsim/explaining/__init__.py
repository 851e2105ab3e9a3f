"""Splitting a gap between two strategies among their choices, and finding rules that close it."""
