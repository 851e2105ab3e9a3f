"""Judging the moves of one position, or of one game."""
