"""How the play itself went: drawing, passing, and the tiles left."""

from dataclasses import dataclass

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.layout import DRAWS, PASSES, TILES_LEFT
from cfsim.runs.scores import seat_entrants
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


def play_counts(setup: Setup, rounds: Array) -> PlayCounts:
    """Count what happened in the rounds of a run's first deals."""
    _points, _flags, *counts = rounds
    deals = rounds.shape[-1]
    entrants = seat_entrants(setup, range(deals))
    rounds_a_deal = setup.players * setup.rules.round_count
    most_turns = 2 * len(setup.rules.tiles)

    def mean_count(entrant: int, count: int) -> Estimate:
        own = np.where(entrants == entrant, counts[count], 0)
        by_deal = own.sum(axis=(0, 1, 2), dtype=np.int64)
        moments = Moments.of(by_deal, rounds_a_deal * setup.seats_of(entrant))
        return mean_interval(moments, 0, most_turns, step=1)

    rows = [
        InAverageRound(label, *(mean_count(entrant, each) for each in (DRAWS, PASSES, TILES_LEFT)))
        for entrant, label in enumerate(setup.labels)
    ]
    return PlayCounts(deals * setup.players, rows)
