"""What a learner sees of a lane, written into arrays by numba kernels."""

from functools import cache

import numba
import numpy as np

from cfsim.arrays import Array
from cfsim.engine.kernels import set_kernel, state_at
from cfsim.engine.stepping import Turn
from cfsim.engine.tileset import WORD
from cfsim.simd.kernels import Kernel
from cfsim.simd.memory import KernelStruct
from cfsim.simd.scalars import bit_count, lowest_place, unchecked


def observe_lanes(turn: Turn, lanes: Array, observations: Array, masks: Array) -> None:
    """Fill a row of each array for the seat to move in each of these lanes."""
    _lane_observer(turn.rules.set)(turn.state.address, lanes, observations, masks)


def _observe_lanes(address: int, lanes: Array, observations: Array, masks: Array) -> None:
    state = state_at(address)
    for row in range(len(lanes)):
        observe(state, lanes[row], np.int64(state.seat), observations[row])
        mask_moves(state, lanes[row], masks[row])


@cache
def _lane_observer(highest: int) -> Kernel:
    arrays = numba.int64[::1], numba.float32[:, ::1], numba.bool_[:, ::1]
    return set_kernel(_observe_lanes, numba.void(numba.int64, *arrays), highest)


@unchecked
def observe(state: KernelStruct, lane: int, seat: int, out: Array) -> None:
    """Fill `out` as `envs.observations.observation` does, for a round that stands alone."""
    tiles = len(state.latest)
    numbers = len(state.numbers)
    players = np.int64(state.players)
    for place in range(len(out)):
        out[place] = 0
    for word in range(len(state.all_tiles)):
        played = np.int64(state.all_tiles[word]) & ~np.int64(state.unplayed[word, lane])
        for start, bits in (0, np.int64(state.hands[seat, word, lane])), (tiles, played):
            while bits:
                rank = WORD * word + lowest_place(bits)
                bits &= bits - 1
                high = np.int64(state.high[rank])
                out[start + high * (high + 1) // 2 + state.low[rank]] = 1
    ends_at = 2 * tiles
    for plane in range(len(state.ends)):
        _add_bits(out, ends_at, state.ends[plane, lane], 1 << plane)
    _add_bits(out, ends_at + numbers, state.open[lane], 1)
    toes_at = ends_at + 2 * numbers
    out[toes_at] = state.toes_left[lane]
    out[toes_at + 1] = state.deck_size - state.drawn[lane]
    sizes_at = toes_at + 2
    for k in range(players):
        other = seat + k - players * (seat + k >= players)
        for word in range(len(state.all_tiles)):
            out[sizes_at + k] += bit_count(state.hands[other, word, lane])
        if k:
            lacks_at = sizes_at + players + 2 * numbers * (k - 1)
            _add_bits(out, lacks_at, state.lacked[other, lane], 1)
            _add_bits(out, lacks_at + numbers, state.still_lacked[other, lane], 1)


@unchecked
def _add_bits(out: Array, start: int, numbers: int, amount: int) -> None:
    bits = np.int64(numbers)
    while bits:
        out[start + lowest_place(bits)] += amount
        bits &= bits - 1


@unchecked
def mask_moves(state: KernelStruct, lane: int, out: Array) -> None:
    """Mark in `out` the actions that are legal."""
    numbers = len(state.numbers)
    playable = np.int64(state.open[lane])
    for place in range(len(out)):
        out[place] = False
    for word in range(len(state.all_tiles)):
        bits = np.int64(state.legal[word, lane])
        while bits:
            rank = WORD * word + lowest_place(bits)
            bits &= bits - 1
            high = np.int64(state.high[rank])
            low = np.int64(state.low[rank])
            out[high * numbers + low] = (playable >> high) & 1
            out[low * numbers + high] = (playable >> low) & 1
