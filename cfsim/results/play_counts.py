"""How the play itself went: drawing, passing, and holding the opening double."""

from dataclasses import dataclass

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.layout import DRAWS, OPENED, PASSES, TILES_LEFT
from cfsim.runs.scores import round_margins, seat_entrants
from cfsim.runs.setup import Setup
from cfsim.stats.intervals import Estimate, Moments, mean_interval


@dataclass(frozen=True)
class InAverageRound:
    name: str
    draws: Estimate
    passes: Estimate
    tiles_left: Estimate


@dataclass(frozen=True)
class PlayCounts:
    games: int
    strategies: list[InAverageRound]
    opening_double: Estimate | None
    """What holding the opening double adds to a round's margin. None if it is set aside."""


def play_counts(setup: Setup, rounds: Array) -> PlayCounts:
    """Count what happened in the rounds of a run's first deals."""
    points, _flags, *counts = rounds
    deals = rounds.shape[-1]
    entrants = seat_entrants(setup, range(deals))
    rounds_a_deal = setup.players * setup.rules.round_count
    most_turns = 2 * len(setup.rules.tiles)

    def mean_count(entrant: int, count: int) -> Estimate:
        own = np.where(entrants == entrant, counts[count], 0)
        return _mean(own, rounds_a_deal * setup.seats_of(entrant), 0, most_turns)

    rows = [
        InAverageRound(label, *(mean_count(entrant, each) for each in (DRAWS, PASSES, TILES_LEFT)))
        for entrant, label in enumerate(setup.labels)
    ]
    opening_double = None
    if setup.rules.opening != "set-aside":
        margins = np.where(counts[OPENED], round_margins(points), 0)
        most = setup.largest_score
        opening_double = _mean(margins, rounds_a_deal * (setup.players - 1), -most, most)
    return PlayCounts(deals * setup.players, rows, opening_double)


def _mean(values: Array, scale: int, least: float, most: float) -> Estimate:
    by_deal = values.sum(axis=(0, 1, 2), dtype=np.int64)
    return mean_interval(Moments.of(by_deal, scale), least, most, step=1)
