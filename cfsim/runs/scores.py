"""From a batch's scores to each seat's wins and margins."""

from enum import IntEnum

import numpy as np

from cfsim.arrays import Array
from cfsim.runs.setup import Setup


class Measure(IntEnum):
    """What experiments compare strategies by."""

    WINS = 0
    MARGIN = 1

    def scale(self, setup: Setup) -> int:
        """Say by what to divide one seat's sum over a deal, for its mean in a game."""
        unit = setup.win_unit if self is Measure.WINS else setup.players - 1
        return setup.players * unit


def seat_entrants(setup: Setup, deals: range) -> Array:
    """Give the entrants by rotation, seat and deal."""
    seats = np.arange(setup.players)
    return setup.entrants_at(deals)[(seats[:, None] + seats) % setup.players]


def by_place(by_seat: Array) -> Array:
    """Turn an array by rotation, seat and deal into one by rotation, place and deal."""
    return np.stack([np.roll(games, rotation, axis=0) for rotation, games in enumerate(by_seat)])


def win_units(setup: Setup, scores: Array) -> Array:
    """Split each win among tied seats, in `win_unit`s. The axes are rotation, seat and deal."""
    is_lowest = scores == scores.min(axis=1, keepdims=True)
    ties = is_lowest.sum(axis=1, keepdims=True, dtype=np.float32)
    return np.asarray(is_lowest * (setup.win_unit / ties).astype(np.int32))


def round_margins(points: Array) -> Array:
    """Give each margin times the number of opponents, by round, rotation, seat and deal."""
    wide = points.astype(np.int32)
    return np.asarray(wide.sum(axis=2, keepdims=True) - points.shape[2] * wide)


def by_deal(setup: Setup, deals: range, scores: Array) -> Array:
    """Sum each entrant's games of each deal. The axes are the `Measure`, entrant and deal."""
    entrants = seat_entrants(setup, deals)
    wins = win_units(setup, scores)
    margins = scores.sum(axis=1, keepdims=True, dtype=np.int64) - setup.players * scores
    masks = [entrants == entrant for entrant in range(len(setup.labels))]
    return np.array(
        [
            [(values * mask).sum(axis=(0, 1), dtype=np.int64) for mask in masks]
            for values in (wins, margins)
        ]
    )
