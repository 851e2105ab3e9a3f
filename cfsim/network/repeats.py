"""Spotting a position that has just been valued.

Sampled deals of one view lead to the same positions again and again, above all once the yard is
empty. A position is known by a 64-bit fingerprint of all the network's inputs.
"""

import numpy as np

from cfsim.game.chance import Word
from cfsim.simd.memory import LANES, Field, KernelStruct, Schema
from cfsim.simd.scalars import struct_on_stack, unchecked

_SLOT_BITS = 9
_SLOTS = 2**_SLOT_BITS
_MULTIPLIER = 0x9E3779B97F4A7C15
_WORDS = Field((-(2**63), 2**63 - 1), (_SLOTS,), shared=True)

NO_LANE = -1
_MEMORY = {
    "fingerprints": _WORDS,
    "firsts": _WORDS,
    "is_first": Field((0, 1)),
    "next_alike": Field((NO_LANE, LANES - 1)),
}

new_memory = struct_on_stack(Schema(_MEMORY).numba_type)
"""Allocates a kernel's table of positions. The kernel must clear it with `forget` before use."""


@unchecked
def forget(memory: KernelStruct) -> None:
    for slot in range(_SLOTS):
        memory.firsts[slot] = -1


@unchecked
def first_alike(memory: KernelStruct, position: KernelStruct, players: int, number: int) -> int:
    """Return the number of an earlier position that equals this one, or else its own `number`."""
    fingerprint = _fingerprint(position, players)
    slot = fingerprint >> np.uint64(64 - _SLOT_BITS)
    if memory.firsts[slot] < 0 or memory.fingerprints[slot] != np.int64(fingerprint):
        memory.fingerprints[slot] = np.int64(fingerprint)
        memory.firsts[slot] = number
    first: int = memory.firsts[slot]
    return first


@unchecked
def join_alike(memory: KernelStruct, position: KernelStruct, players: int, lane: int) -> None:
    """Link a lane into the list of those with its position, which starts at one that `is_first`."""
    first = first_alike(memory, position, players, lane)
    memory.is_first[lane] = first == lane
    memory.next_alike[lane] = NO_LANE if first == lane else memory.next_alike[first]
    if first != lane:
        memory.next_alike[first] = lane


@unchecked
def _fingerprint(position: KernelStruct, players: int) -> Word:
    mixed = np.uint64(_MULTIPLIER)
    for word in range(len(position.tiles[0])):
        mixed = _mix(mixed, position.tiles[0, word], position.tiles[1, word])
    for n in range(0, len(position.ends), 2):
        mixed = _mix(mixed, position.ends[n], position.ends[n + 1])
    mixed = _mix(mixed, position.playable, position.yard)
    mixed = _mix(mixed, position.foot, position.toes_left)
    for k in range(1, players):
        mixed = _mix(mixed, position.sizes[k], position.declined[k])
        mixed = _mix(mixed, position.lacked[k], position.still_lacked[k])
    return mixed


@unchecked
def _mix(mixed: Word, high: int, low: int) -> Word:
    """Hash two 32-bit words into a fingerprint."""
    both = np.uint64(np.uint32(high)) << np.uint64(32) | np.uint64(np.uint32(low))
    product = (mixed ^ both) * np.uint64(_MULTIPLIER)
    return product ^ product >> np.uint64(32)
