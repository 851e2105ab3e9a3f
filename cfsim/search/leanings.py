"""Players who judge a tile by itself: by what it scores, and by whether it is a double.

Such a player picks each legal move with a chance in proportion to its tile's odds. The chance of a
past move is then a simple sum over the hand, so deals can be drawn that explain all such moves.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import numba
import numpy as np

from cfsim.arrays import Array
from cfsim.engine.kernels import set_kernel
from cfsim.engine.layout import SPARE_ROWS, layout
from cfsim.engine.state import Policy
from cfsim.engine.tileset import WORD
from cfsim.game.rules import Rules, ranking
from cfsim.network.seated import is_to_move, roll_dice
from cfsim.search.past_moves import PastMove
from cfsim.simd.kernels import Kernel
from cfsim.simd.memory import LANES, KernelStruct
from cfsim.simd.scalars import lowest_place, unchecked

EVEN_ODDS = 2**10
"""The odds of a past move's own tile. Whole numbers add up alike on every CPU."""
_LONGEST_ODDS = 100  # against a move that was made, since anybody may overlook a tile


class Leaning(NamedTuple):
    """How many times a tile's odds double..."""

    per_point: float = 0.0
    """...for each point that it scores."""
    for_a_double: int = 0
    """...if it is a double."""


@lru_cache(maxsize=64)
def odds_by_rank(leaning: Leaning, rules: Rules) -> Array:
    most_points = 4 * rules.set  # so that no penalty makes the odds too large for a float
    doublings = [
        leaning.per_point * min(rules.cost(tile), most_points)
        + leaning.for_a_double * tile.is_double
        for tile in rules.tiles
    ]
    wholes, fractions = np.divmod(doublings, 1)
    # Straight lines between the powers of two round alike on every CPU.
    return np.asarray(np.ldexp(1.0 + fractions, wholes.astype(int)))


def rival_odds(past: PastMove, leanings: list[Leaning]) -> Array:
    """Give the odds of each tile against the one that was played, by leaning and rank.

    A tile counts once for each way in which it could have been played.
    """
    before = past.before
    rules = before.rules
    ways = _ways_to_play(rules, before.board.playable).copy()
    ways[list(map(ranking(rules), before.played))] = 0
    odds = np.array([odds_by_rank(each, rules) for each in leanings])
    relative = np.minimum(odds / odds[:, [past.move // 2]], _LONGEST_ODDS)
    return np.asarray(np.rint(relative * EVEN_ODDS) * ways, np.int32)


def chances_by_leaning(past: PastMove, leanings: list[Leaning], fillings: Array) -> Array:
    """Give the chance of a move, by leaning and filling."""
    by_rank = np.ascontiguousarray(rival_odds(past, leanings).T)
    totals = by_rank[fillings[:, past.slots].T].sum(axis=0, dtype=np.int32)
    return np.asarray(EVEN_ODDS / np.maximum(totals.T, EVEN_ODDS))


@lru_cache(maxsize=1024)
def _ways_to_play(rules: Rules, playable: frozenset[int]) -> Array:
    return np.array([len(playable.intersection(tile)) for tile in rules.tiles])


def policy_of(leaning: Leaning, rules: Rules) -> Policy:
    return Policy(_chooser(rules.set), tuple(odds_by_rank(leaning, rules)))


def _choose(state: KernelStruct) -> None:
    odds = state.parameters[state.policy]
    roll_dice(state)
    for lane in range(LANES):
        if state.policy_at[state.place, lane] != state.policy:
            continue
        state.tile[lane] = len(state.deck) - SPARE_ROWS
        if is_to_move(state, lane):
            total = _pick(state, lane, odds, np.inf)
            _pick(state, lane, odds, state.roll[lane] * total)


@unchecked
def _pick(state: KernelStruct, lane: int, odds: Array, target: float) -> float:
    """Add up the legal moves' odds, and stop at the move that takes the sum past `target`."""
    total = 0.0
    for word in range(len(state.all_tiles)):
        bits = np.int64(state.legal[word, lane])
        while bits:
            rank = WORD * word + lowest_place(bits)
            bits &= bits - 1
            ends = ((1 << state.high[rank]) | (1 << state.low[rank])) & state.open[lane]
            while ends:
                state.tile[lane] = rank
                state.covers[lane] = ends & -ends
                total += float(odds[rank])
                if total > target:
                    return total
                ends &= ends - 1
    return total


@cache
def _chooser(highest: int) -> Kernel:
    return set_kernel(_choose, numba.void(layout(highest).numba_type), highest, as_c=True)
