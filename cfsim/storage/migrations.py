"""Putting right what release 1 stored wrongly."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cfsim.game.rules import finish_penalty
from cfsim.runs.backends import Backend
from cfsim.runs.batches import Detail, play_batch
from cfsim.runs.measures import FINISH_POINTS, PIPS
from cfsim.runs.setup import Setup
from cfsim.runs.tally import Tally

_MOST_PLAYED_AGAIN = 5_000_000  # games


def mended(tally: Tally, setup: Setup, backend_at_hand: Callable[[], Backend | None]) -> Tally:
    """It took points for ending on a double out of the pips, even where the rules charge none."""
    if finish_penalty(setup.rules) or not tally.sums[:, FINISH_POINTS].any():
        return tally
    is_short = tally.deals * setup.players <= _MOST_PLAYED_AGAIN
    if is_short and (backend := backend_at_hand()) and backend.is_quick:
        again = play_batch(backend, range(tally.deals), Detail.SUMS).tally
        if again.has_games_of(tally):
            return again
    # The sums can be mended exactly. The pips' spread cannot, so it gets an upper bound.
    sums, squares = tally.sums.copy(), tally.squares.copy()
    for entrant in np.flatnonzero(sums[:, FINISH_POINTS]).tolist():
        parts = [tally.moments(entrant, part, 1) for part in (PIPS, FINISH_POINTS)]
        total, scatter = sum(p.total for p in parts), sum(p.scatter**0.5 for p in parts) ** 2
        sums[entrant, PIPS], squares[entrant, PIPS] = (
            total,
            total**2 // tally.deals + int(scatter) + 2,
        )
    sums[:, FINISH_POINTS] = squares[:, FINISH_POINTS] = 0
    return replace(tally, sums=sums, squares=squares)
