"""Questions that take many games to answer: one driver, and a file for each question."""
