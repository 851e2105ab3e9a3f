"""The tiles that were dealt, as columns, ordered by game, round and seat."""

from collections.abc import Iterator

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.first_hands import first_hands
from cfsim.runs.setup import Setup

_ROWS_A_CHUNK = 4_000_000


def hand_columns(setup: Setup, deal_count: int) -> Iterator[dict[str, Array]]:
    """Make a row for each tile dealt, in chunks of whole deals. Only the seed is needed."""
    rules = setup.rules
    rows_a_deal = setup.players**2 * rules.round_count * rules.tiles_dealt(setup.players)
    step = max(_ROWS_A_CHUNK // rows_a_deal, 1)
    for first in range(0, deal_count, step):
        yield _columns(setup, range(first, min(first + step, deal_count)))


def _columns(setup: Setup, deals: range) -> dict[str, Array]:
    by_deal = first_hands(setup.rules, setup.players, setup.deal_keys(deals))
    ranks = by_deal.repeat(setup.players, axis=0)  # a seat has the same tiles in each rotation
    game, number, seat, _ = np.ix_(*map(np.arange, ranks.shape))
    high, low = np.array(setup.rules.tiles, np.int8).T
    columns = {
        "game": game + deals.start * setup.players,
        "round": number.astype(np.int8),
        "seat": seat.astype(np.int8),
        "high": high[ranks],
        "low": low[ranks],
    }
    return {name: np.broadcast_to(each, ranks.shape).flatten() for name, each in columns.items()}
