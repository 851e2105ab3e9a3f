"""Games and rounds as columns, ordered by game and then by seat."""

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.layout import COUNTS, FINISHED_ON_DOUBLE, HOLDS_DOUBLE_BLANK, OPENED, WENT_OUT
from cfsim.runs.setup import Setup

Columns = dict[str, Array]


def seat_entrants(setup: Setup, deals: range) -> Array:
    """Entrants by rotation, seat and deal."""
    seats = np.arange(setup.players)
    return setup.entrants_at(deals)[(seats[:, None] + seats) % setup.players]


def win_units(setup: Setup, scores: Array) -> Array:
    """Each seat's share of the win, in `setup.win_unit`s. Axes are rotation, seat and deal."""
    is_lowest = scores == scores.min(axis=1, keepdims=True)
    ties = is_lowest.sum(axis=1, keepdims=True, dtype=np.float32)
    return np.asarray(is_lowest * (setup.win_unit / ties).astype(np.int32))


def round_margins(points: Array) -> Array:
    """Times players - 1. Axes are round, rotation, seat and deal."""
    wide = points.astype(np.int32)
    return np.asarray(wide.sum(axis=2, keepdims=True) - points.shape[2] * wide)


def by_deal(setup: Setup, deals: range, scores: Array) -> tuple[Array, Array]:
    """Each entrant's win units, and its margin times players - 1, summed for each deal."""
    entrants = seat_entrants(setup, deals)
    margins = scores.sum(axis=1, keepdims=True, dtype=np.int64) - setup.players * scores
    wins = win_units(setup, scores)
    masks = [entrants == entrant for entrant in range(len(setup.labels))]
    return (
        np.array([(wins * mask).sum(axis=(0, 1), dtype=np.int64) for mask in masks]),
        np.array([(margins * mask).sum(axis=(0, 1)) for mask in masks]),
    )


def game_columns(setup: Setup, deals: range, scores: Array) -> Columns:
    """`strategy` holds indexes into `setup.labels`."""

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


def round_columns(setup: Setup, deals: range, rounds: Array) -> Columns:
    """`ending` is 0 for out and 1 for blocked."""
    # Each is by deal, rotation, round and seat.
    points, flags, *counts = rounds.transpose(0, 4, 2, 1, 3).astype(np.int32)
    deal, rotation, number, seat = np.indices(points.shape, sparse=True)
    double_blank = (flags & HOLDS_DOUBLE_BLANK != 0) * np.int32(setup.rules.double_blank)
    double_finish = (flags & FINISHED_ON_DOUBLE != 0) * np.int32(setup.rules.double_finish)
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
        **{name: each.astype(np.int16) for name, each in zip(COUNTS, counts, strict=True)},
        "opened": counts[OPENED] != 0,
    }
    return {
        name: np.broadcast_to(values, points.shape).flatten() for name, values in columns.items()
    }
