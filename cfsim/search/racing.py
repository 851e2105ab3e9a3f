"""What the end of a round is worth, and the race between moves."""

from collections.abc import Callable, Sequence

import numpy as np

from cfsim.arrays import Array
from cfsim.game.rules import total_cost
from cfsim.game.tiles import Move
from cfsim.game.view import View

_FIRST_LOOK = 64
_CLEAR_LOSER = 2.5  # standard errors behind the leader, on the same samples
_ROUND_SPREAD = 3.0  # of the gap between two good players' round scores, in mean tile costs


def margins(view: View, points: Array) -> Array:
    """The others' mean points minus one's own. The first axis of `points` is the seat."""
    own = points[view.seat].astype(float)
    return np.asarray((points.sum(axis=0) - own) / (view.players - 1) - own)


def win_chances(view: View, points: Array) -> Array:
    """Exact in the last round. Before it, a logistic guess that takes the players to be equal."""
    totals = (points.T + np.array(view.totals)).T
    behind = totals - totals.min(axis=0)
    if view.rounds_left:
        mean_cost = total_cost(view.rules) / len(view.rules.tiles)
        shares = np.exp(-1.7 * behind / (_ROUND_SPREAD * mean_cost * view.rounds_left**0.5))
    else:
        shares = behind == 0
    return np.asarray(shares[view.seat] / shares.sum(axis=0))


def race(
    moves: Sequence[Move], samples: int, values_of: Callable[[Sequence[Move], int], Array]
) -> list[Move]:
    """The moves with the best mean value.

    `values_of(moves, count)` gives their values on that many new samples, the same for each.
    """
    alive = list(moves)
    values = np.empty((len(moves), 0))
    while len(alive) > 1 and values.shape[1] < samples:
        count = min(max(values.shape[1], _FIRST_LOOK), samples - values.shape[1])
        values = np.concatenate([values, values_of(alive, count)], axis=1)
        gaps = values[values.mean(axis=1).argmax()] - values
        spread = gaps.std(axis=1)
        allowed = _CLEAR_LOSER * spread / values.shape[1] ** 0.5 * (values.shape[1] < samples)
        stays = gaps.mean(axis=1) <= allowed + 1e-9
        alive = [move for move, ok in zip(alive, stays, strict=True) if ok]
        values = values[stays]
        if not spread[stays].any():
            break
    return alive
