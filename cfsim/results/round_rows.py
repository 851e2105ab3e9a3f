"""Rounds as columns, ordered by game, round and seat."""

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.layout import (
    COUNTS,
    DRAWS,
    FINISHED_ON_DOUBLE,
    HOLDS_DOUBLE_BLANK,
    OPENED,
    PASSES,
    TILES_LEFT,
    WENT_OUT,
)
from cfsim.runs.scores import seat_entrants
from cfsim.runs.setup import Setup


def round_columns(setup: Setup, deals: range, rounds: Array) -> dict[str, Array]:
    """Make a row for each game, round and seat. `ending` is 0 for out and 1 for blocked."""
    # Each is by deal, rotation, round and seat.
    points, flags, *counts = rounds.transpose(0, 4, 2, 1, 3).astype(np.int32)
    deal, rotation, number, seat = np.indices(points.shape, sparse=True)
    double_blank = np.where(flags & HOLDS_DOUBLE_BLANK, np.int32(setup.rules.double_blank), 0)
    double_finish = np.where(flags & FINISHED_ON_DOUBLE, np.int32(setup.rules.double_finish), 0)
    went_out = flags & WENT_OUT != 0
    columns = {
        "game": (deal + deals.start) * setup.players + rotation,
        "deal": deal + deals.start,
        "seat": seat.astype(np.int8),
        "strategy": seat_entrants(setup, deals).transpose(2, 0, 1)[:, :, None].astype(np.int8),
        "round": number.astype(np.int8),
        "score": points,
        "pips": points - double_blank - double_finish,
        "double_blank": double_blank,
        "double_finish": double_finish,
        "went_out": went_out,
        "ending": (~went_out.any(axis=-1, keepdims=True)).astype(np.int8),
        "opened": counts[OPENED] != 0,
        **{COUNTS[count]: counts[count].astype(np.int16) for count in (DRAWS, PASSES, TILES_LEFT)},
    }
    return {
        name: np.broadcast_to(values, points.shape).flatten() for name, values in columns.items()
    }
