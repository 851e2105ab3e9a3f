"""Each strategy's results by who plays just before it and just after it."""

from collections.abc import Iterator, Sequence
from typing import Literal

import msgspec
import numpy as np

from cfsim.arrays import Array
from cfsim.runs.scores import by_place, win_units
from cfsim.runs.setup import Setup
from cfsim.stats.intervals import Estimate, Moments, mean_interval, rate_interval

Side = Literal["before", "after"]
SIDES: tuple[Side, ...] = "before", "after"
_STEPS = {"before": 1, "after": -1}  # how far to roll the seating to line that neighbour up


class BesideNeighbours(msgspec.Struct):
    name: str
    neighbours: dict[Side, str]
    games: int
    win_rate: Estimate
    margin: Estimate


def by_neighbours(setup: Setup, scores: Array, sides: Sequence[Side]) -> list[BesideNeighbours]:
    """Split the results by neighbours. `scores` are by rotation, seat and deal."""
    players = setup.players
    entrants = setup.entrants_at(range(scores.shape[-1]))
    seated = [entrants, *(np.roll(entrants, _STEPS[side], axis=0) for side in sides)]
    shape = [len(setup.labels)] * len(seated)
    cases = np.ravel_multi_index(seated, shape)
    totals = scores.sum(axis=1, keepdims=True, dtype=np.int64)
    wins = _by_case(setup, cases, win_units(setup, scores), setup.win_unit)
    margins = _by_case(setup, cases, totals - players * scores, players - 1)
    most = setup.largest_score
    rows = []
    for case, won, margin in zip(np.unique(cases), wins, margins, strict=True):
        name, *beside = (setup.labels[each] for each in np.unravel_index(case, shape))
        rows.append(
            BesideNeighbours(
                name=name,
                neighbours=dict(zip(sides, beside, strict=True)),
                games=won.count * players,
                win_rate=rate_interval(won, events=players),
                margin=mean_interval(margin, -most, most, step=setup.small_difference),
            )
        )
    return rows


def _by_case(setup: Setup, cases: Array, values: Array, unit: int) -> Iterator[Moments]:
    """Sum each case's values, in the cases' order. `cases` are by place and deal.

    A deal is one observation of a case, however many of its places are in it.
    """
    deals = cases.shape[1]
    keys, of_place, places = np.unique(
        (cases * deals + np.arange(deals)).ravel(), return_inverse=True, return_counts=True
    )
    sums = np.bincount(of_place, by_place(values).sum(axis=0).ravel()).astype(np.int64)
    whole_means = sums * (setup.win_unit // places)
    starts = np.flatnonzero(np.diff(keys // deals)) + 1
    for means in np.split(whole_means, starts):
        yield Moments.of(means, setup.win_unit * setup.players * unit)
