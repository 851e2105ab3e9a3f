"""Whole tables that could lie behind a position of which only part is remembered."""

import random

from cfsim.game import chance
from cfsim.game.board_counts import fewest_on_table
from cfsim.game.table_search import GuessedTable, guess_table
from cfsim.game.view import View, random_stream

_FIRST_STREAM = 1000  # of the view's random streams; the searches use the low ones


def forgotten_count(view: View) -> int:
    """Count the tiles on the table that the view cannot name."""
    in_other_hands = sum(view.hand_sizes) - view.hand_size
    return view.unseen_count - in_other_hands - view.yard_size


def is_partial(view: View) -> bool:
    return forgotten_count(view) > 0


def completion(view: View, number: int) -> View:
    """Guess the forgotten tiles of a view, and keep its yard."""
    return guessed_table(view, number, is_yard_known=True).view


def guessed_table(view: View, number: int, *, is_yard_known: bool) -> GuessedTable:
    """Guess a whole table. The same view and `number` give the same guess."""
    rng = random.Random(chance.split(random_stream(view).key, _FIRST_STREAM + number))
    yard = view.yard_size if is_yard_known else _another_yard(view, rng)
    return guess_table(view, yard, rng, is_yard_known=is_yard_known)


def _another_yard(view: View, rng: random.Random) -> int:
    """Vary a yard size that was only a guess, by up to half of the uncertain tiles."""
    spare = forgotten_count(view) + view.yard_size
    places = view.board.places
    fewest_laid = max(fewest_on_table(view.rules, places), places) - view.toes_left
    largest = min(spare + len(view.played) - fewest_laid, spare, 2 * view.yard_size + 6)
    return round((view.yard_size + rng.random() * max(largest, 0)) / 2)
