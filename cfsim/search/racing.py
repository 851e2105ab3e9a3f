"""What the end of a round is worth, and the race between moves."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from cfsim.arrays import Array
from cfsim.game.rules import total_cost
from cfsim.game.tiles import Move
from cfsim.game.view import View

LOGISTIC_SLOPE = 1.7  # makes a logistic curve close to a normal one of the same spread
_FIRST_LOOK = 64  # samples, before any move is dropped
_CLEAR_LOSER = 2.5  # standard errors behind the leader, on the same samples
_ROUND_SPREAD = 3.0  # of the gap between two good players' round scores, in mean tile costs


def margins(view: View, points: Array) -> Array:
    """Give the others' mean points minus one's own. The first axis of `points` is the seat."""
    own = points[view.seat].astype(float)
    return np.asarray((points.sum(axis=0) - own) / (view.players - 1) - own)


def points_behind(view: View, points: Array) -> Array:
    """Say how far each seat trails the game's leader, once a round has scored these points."""
    totals = (points.T + np.array(view.totals)).T
    return np.asarray(totals - totals.min(axis=0))


def win_chances(view: View, points: Array) -> Array:
    """Guess the chance of winning the game. Only `champion` uses it; its play is frozen."""
    behind = points_behind(view, points)
    if view.rounds_left:
        mean_cost = total_cost(view.rules) / len(view.rules.tiles)
        spread = _ROUND_SPREAD * mean_cost * view.rounds_left**0.5
        shares = np.exp(-LOGISTIC_SLOPE * behind / spread)
    else:
        shares = behind == 0
    return np.asarray(shares[view.seat] / shares.sum(axis=0))


def race(
    moves: Sequence[Move], samples: int, values_of: Callable[[Sequence[Move], int], Array]
) -> list[Move]:
    """Find the moves with the best mean value.

    `values_of(moves, count)` gives their values on that many new samples, the same for each.
    """
    alive = list(moves)
    values = np.empty((len(moves), 0))
    taken = 0
    while len(alive) > 1 and taken < samples:
        count = min(max(taken, _FIRST_LOOK), samples - taken)
        values = np.concatenate([values, values_of(alive, count)], axis=1)
        taken = values.shape[1]
        gaps = values[values.mean(axis=1).argmax()] - values
        spread = gaps.std(axis=1)
        allowed = _CLEAR_LOSER * spread / taken**0.5 if taken < samples else 0.0
        stays = gaps.mean(axis=1) <= allowed + 1e-9
        alive = list(compress(alive, stays))
        values = values[stays]
        if not spread[stays].any():
            break
    return alive
