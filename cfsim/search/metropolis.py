"""Drawing deals in proportion to the chance of moves that were made with a leaning."""

from collections.abc import Sequence

import numba
import numpy as np

from cfsim.arrays import Array
from cfsim.game import chance
from cfsim.search.past_moves import PastMove
from cfsim.search.worlds import RANKS, Worlds, two_slots
from cfsim.simd.kernels import compiled

_BURN_IN = 24  # draws that are discarded
_SWAPS_PER_SLOT = 3
_STEPS_OF_A_ROLL = 2**16


def redraw(worlds: Worlds, pools: Array, moves: Sequence[PastMove], odds: Array, key: int) -> None:
    """Replace each pool of fillings with a Markov chain that starts from its first.

    `odds` are the `rival_odds` by pool, move and rank. A move with only zeros is ignored.
    """
    was_held = np.zeros((pools.shape[-1], len(moves)), np.int32)
    for index, past in enumerate(moves):
        was_held[past.slots, index] = 1
    table = numba.int32[:, ::1]
    arguments = numba.uint8[::1], table, table, numba.uint64[::1], numba.uint8[:, ::1]
    walk = compiled(_metropolis, numba.void(*arguments))
    for number, (pool, its_odds) in enumerate(zip(pools, odds, strict=True)):
        counts = its_odds.any(axis=1)
        if counts.any():
            state = np.array([chance.split(key, number)], np.uint64)
            by_rank = np.ascontiguousarray(its_odds[counts].T)
            walk(worlds.admits, np.ascontiguousarray(was_held[:, counts]), by_rank, state, pool)


def _metropolis(admits: Array, was_held: Array, odds: Array, state: Array, found: Array) -> None:
    """Swap tiles between slots. A move's chance is 1 over the total odds of what was held then.

    `was_held` is by slot and move, and `odds` by rank and move.
    """
    filling = found[0].copy()
    count = len(filling)
    moves = odds.shape[1]
    row = np.uint64(RANKS)
    totals = np.ones(moves, np.int32)
    for slot in range(count):
        for move in range(moves):
            totals[move] += was_held[slot, move] * odds[filling[slot], move]
    changed = totals.copy()
    for draw in range(-_BURN_IN, len(found)):
        for _ in range(_SWAPS_PER_SLOT * count):
            i, j = two_slots(state, count)
            a = filling[i]
            b = filling[j]
            if not admits[i * row + b] & admits[j * row + a]:
                continue
            before = after = 1.0
            for move in range(moves):
                change = (was_held[i, move] - was_held[j, move]) * (odds[b, move] - odds[a, move])
                changed[move] = totals[move] + change
                before *= totals[move]
                after *= changed[move]
            if after * two_slots(state, _STEPS_OF_A_ROLL)[0] < before * _STEPS_OF_A_ROLL:
                filling[i] = b
                filling[j] = a
                totals, changed = changed, totals
        for slot in range(count):
            found[max(draw, 0), slot] = filling[slot]
