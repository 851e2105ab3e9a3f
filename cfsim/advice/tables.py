"""The whole tables on which a typed position is played out."""

from itertools import cycle, islice
from typing import NamedTuple

from cfsim.game.position import known_facts
from cfsim.game.view import View
from cfsim.search.completions import guessed_table, is_partial
from cfsim.search.evidence import slots_of
from cfsim.stats.batches import BATCHES

_MOST_GUESSES = 4 * BATCHES
_MOST_ATTEMPTS = 400  # of all the searches together; the tables found by then are reused


class AssumedTables(NamedTuple):
    views: list[View]
    """One for each batch, or none if the view is whole."""
    are_reachable: bool


def assumed_tables(view: View) -> AssumedTables:
    """Guess tables that legal moves can produce. Fall back on rough ones if none is found."""
    is_reachable = known_facts(view).is_reachable
    if not is_partial(view):
        return AssumedTables([], is_reachable)
    slots_of(view, {}).checked_filling()
    is_yard_known = known_facts(view).has_yard
    reachable: list[View] = []
    rough: list[View] = []
    attempts = 0
    for number in range(_MOST_GUESSES):
        guess = guessed_table(view, number, is_yard_known=is_yard_known)
        if slots_of(guess.view, {}).filling() is not None:  # it leaves each opponent a hand
            (reachable if guess.is_reachable else rough).append(guess.view)
        attempts += guess.attempts
        if BATCHES in (len(reachable), len(rough)) or attempts >= _MOST_ATTEMPTS:
            break
    views = list(islice(cycle(reachable or rough or [view]), BATCHES))
    return AssumedTables(views, bool(reachable))
