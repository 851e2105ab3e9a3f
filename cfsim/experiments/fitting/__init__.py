"""Fitting a card to a table, by local search.

A strong player, the *teacher*, rates the moves in a sample of choices (`labelled_choices.py`).
Every possible line is screened against those ratings (`screening.py`), and the most promising cards
then race in real games (`racing.py`). `search.py` repeats that. `ablation.py` measures each line of
the finished card, and `example_positions.py` finds a position to illustrate it.
"""
