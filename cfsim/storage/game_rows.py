"""The rows that a run stores: one for each game and seat."""

import numpy as np

from cfsim.arrays import Array
from cfsim.runs.scores import seat_entrants, win_units
from cfsim.runs.setup import Setup


def game_columns(setup: Setup, deals: range, scores: Array) -> dict[str, Array]:
    """Make a row for each game and seat. `strategy` holds indexes into `setup.labels`."""

    def flat(values: Array) -> Array:
        return values.transpose(2, 0, 1).ravel()

    players = setup.players
    return {
        "game": np.arange(deals.start * players, deals.stop * players).repeat(players),
        "deal": np.arange(deals.start, deals.stop).repeat(players**2),
        "seat": np.tile(np.arange(players, dtype=np.int8), len(deals) * players),
        "strategy": flat(seat_entrants(setup, deals).astype(np.int8)),
        "score": flat(scores),
        "win": flat(win_units(setup, scores)) / setup.win_unit,
    }
