"""Questions that take many runs to answer: compare, tournament, sweep, tune and advise."""
