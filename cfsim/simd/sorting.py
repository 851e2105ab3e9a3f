"""Regrouping lanes by how much work they have, so that few wait for a busier neighbour."""

from collections.abc import Iterator, Mapping
from typing import Any

from llvmlite import ir

from cfsim.simd.control import loop
from cfsim.simd.emitter import builder, call
from cfsim.simd.lanes import Lanes, Number, lane_numbers, where
from cfsim.simd.memory import BLOCK, LANES, Block, Field, Schema

MOST_WORK = 10
_IDLE_GROUPS = 4  # one counter for all the idle lanes would make each wait for the one before
_GROUPS = MOST_WORK + _IDLE_GROUPS
_WIDEST_MASK = 64


class SortedLanes:
    """Give the lanes their `work`, `sort`, go through the `blocks`, and `hand_back` the results."""

    def __init__(self, state: Block, results: Mapping[str, Field]) -> None:
        fields = {
            "group": Field((0, _GROUPS - 1), narrowest=8),
            "next_place": Field((0, 2 * LANES), (_GROUPS,), shared=True),
            "lane": Field((0, LANES - 1), lanes=2 * LANES),  # idle ones go to the second half
        }
        self._state, self._own = state, Block.on_stack(Schema(fields | dict(results)))
        for block in self._own.blocks():
            block.lane = 0
            self.give(block, 0)

    def give(self, block: Block, work: Number) -> None:
        """From 0, for a lane that is to be left out, to MOST_WORK."""
        idle = MOST_WORK + (lane_numbers(BLOCK) & _IDLE_GROUPS - 1)
        self._own.at(block.first, BLOCK).group = where(work == 0, idle, work - 1)

    def sort(self) -> None:
        own = self._own
        self._count: Any = 0
        for group in range(MOST_WORK):
            own.next_place[group] = self._count
            self._count = (self._count + self._size_of(group)).within(0, LANES)
        for group in range(MOST_WORK, _GROUPS):
            own.next_place[group] = LANES
        for first in loop(0, LANES, _IDLE_GROUPS):
            for lane in (first + k for k in range(_IDLE_GROUPS)):
                place = own.next_place[group := own.at(lane).group]
                own.at(place).lane, own.next_place[group] = lane, place + 1

    def _size_of(self, group: int) -> Number:
        word, size = ir.IntType(_WIDEST_MASK), 0
        for first in range(0, LANES, _WIDEST_MASK):
            is_in = self._own.at(first, _WIDEST_MASK).group == group
            count = call("llvm.ctpop.i64", word, builder().bitcast(is_in.value, word))
            size += Lanes(count, (0, _WIDEST_MASK))
        return size

    def blocks(self) -> Iterator[tuple[Block, Number, Block]]:
        """A block to read, which of its lanes are in use, and a block for its results."""
        for first in loop(0, self._count, BLOCK):
            own = self._own.at(first, BLOCK)
            yield self._state.picked(own), first + lane_numbers(BLOCK) < self._count, own

    def hand_back(self, *names: str) -> None:
        for place in loop(0, self._count):
            own = self._own.at(place)
            home = self._state.at(own.lane)
            for name in names:
                setattr(home, name, getattr(own, name))
