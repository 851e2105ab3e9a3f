"""A seat's options by index: the moves in the order of `view.moves`, and then keeping a tile."""

from functools import cache

import numba
import numpy as np

from cfsim.arrays import Array
from cfsim.engine.kernels import set_kernel, state_at
from cfsim.engine.stepping import Turn
from cfsim.engine.tileset import WORD
from cfsim.simd.kernels import Kernel
from cfsim.simd.memory import LANES, KernelStruct
from cfsim.simd.scalars import lowest_place, unchecked

_MOST_OPTIONS = 512


def append_choices(turn: Turn, first_rows: Array, lines: Array, lengths: Array) -> int:
    """Append the index of each lane's move to its row of `lines`, if it had several options.

    A deal's rows are by rotation and seat, from its entry in `first_rows`. Each must have room for
    one more. Return the greatest of the new lengths.
    """
    return int(_appender(turn.rules.set)(turn.state.address, first_rows, lines, lengths))


def moves_at(turn: Turn, lanes: Array, indexes: Array) -> Array:
    """Give the number of the move that has an index in each lane. An index wraps around."""
    moves = np.empty(len(lanes), np.int64)
    _finder(turn.rules.set)(turn.state.address, lanes, indexes, moves)
    return moves


@unchecked
def _list_options(state: KernelStruct, lane: int, out: Array) -> int:
    """Fill `out` with the numbers of a lane's options, and count them."""
    playable = np.int64(state.open[lane])
    count = np.int64(0)
    for word in range(len(state.all_tiles)):
        bits = np.int64(state.legal[word, lane])
        while bits:
            rank = WORD * word + lowest_place(bits)
            bits &= bits - 1
            high = np.int64(state.high[rank])
            low = np.int64(state.low[rank])
            out[count] = 2 * rank
            count += playable >> high & 1
            out[count] = 2 * rank + 1
            count += (playable >> low & 1) * (low != high)
    if state.drawn_tile_optional and state.just_lacked[lane]:
        out[count] = 2 * len(state.latest)
        count += 1
    return int(count)


def _append_choices(address: int, first_rows: Array, lines: Array, lengths: Array) -> int:
    state = state_at(address)
    options = np.empty(_MOST_OPTIONS, np.int64)
    in_deal = np.int64(state.rotation) * np.int64(state.players) + np.int64(state.seat)
    longest = 0
    for lane in range(LANES):
        count = _list_options(state, lane, options) if state.passes_left[lane] else 0
        if count < 2:
            continue
        rank = np.int64(state.tile[lane])
        allowed = np.int64(state.covers[lane]) & np.int64(state.open[lane])
        chosen = 2 * rank + 1 - (allowed >> np.int64(state.high[rank]) & 1)
        index = 0
        while index < count - 1 and options[index] != chosen:
            index += 1
        row = first_rows[np.int64(state.first_deal) + lane] + in_deal
        lines[row, lengths[row]] = index
        lengths[row] += 1
        longest = max(longest, lengths[row])
    return longest


def _find_moves(address: int, lanes: Array, indexes: Array, moves: Array) -> None:
    state = state_at(address)
    options = np.empty(_MOST_OPTIONS, np.int64)
    for k in range(len(lanes)):
        count = _list_options(state, lanes[k], options)
        moves[k] = options[indexes[k] % count]


@cache
def _appender(highest: int) -> Kernel:
    ints = numba.int64[::1]
    signature = numba.int64(numba.int64, ints, numba.uint16[:, ::1], ints)
    return set_kernel(_append_choices, signature, highest)


@cache
def _finder(highest: int) -> Kernel:
    ints = numba.int64[::1]
    return set_kernel(_find_moves, numba.void(numba.int64, ints, numba.int32[::1], ints), highest)
