"""Regrouping lanes by how much work they have, so that few wait for a busier neighbour."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping

from llvmlite import ir

from cfsim.simd.control import Variable, loop
from cfsim.simd.emitter import builder, call
from cfsim.simd.lanes import Lanes, Number, lane_numbers, lift, where
from cfsim.simd.memory import BLOCK, LANES, Block, Field, Schema
from cfsim.simd.target import cpu_has

MOST_WORK = 10
_IDLE_GROUPS = 4  # one counter for all the idle lanes would make each wait for the one before
_GROUPS = MOST_WORK + _IDLE_GROUPS
_BYTES = 64  # lanes to a register
_A_LANE = 0, LANES - 1


class SortedLanes(ABC):
    """Give the lanes their `work`, `sort`, go through the `blocks`, and `hand_back` the results."""

    def __init__(self, state: Block, results: Mapping[str, Field]) -> None:
        fields = {
            "group": Field((0, _GROUPS - 1), narrowest=8),
            "next_place": Field((0, 2 * LANES), (_GROUPS,), shared=True),
            "lane": Field(_A_LANE, narrowest=8, lanes=2 * LANES),  # by place; then the idle ones
            "place": Field(_A_LANE, narrowest=8),  # by lane
        }
        self._state = state
        self._own = Block.on_stack(Schema(fields | dict(results)))
        self._count = Variable.holding(lift(0).within(0, LANES), 1)
        for block in self._own.blocks():
            block.lane = block.place = 0
            self.give(block, 0)

    def give(self, block: Block, work: Number) -> None:
        """Set how much work each lane has, up to MOST_WORK. A lane with 0 is left out."""
        idle = MOST_WORK + (lane_numbers(BLOCK) & (_IDLE_GROUPS - 1))
        self._own.at(block.first, BLOCK).group = where(work == 0, idle, work - 1)

    @abstractmethod
    def sort(self) -> None: ...

    def blocks(self) -> Iterator[tuple[Block, Number, Block]]:
        """Yield a block to read, which of its lanes are in use, and a block for its results."""
        count = self._count.get()
        for first in loop(0, count, BLOCK):
            own = self._own.at(first, BLOCK)
            yield self._state.picked(own, "lane"), first + lane_numbers(BLOCK) < count, own

    @abstractmethod
    def hand_back(self, *names: str) -> None: ...


class _SortedByCounting(SortedLanes):
    """Sorts one lane at a time, on any CPU."""

    def sort(self) -> None:
        own = self._own
        for group in loop(0, MOST_WORK):
            own.next_place[group] = self._count.get()
            for first in range(0, LANES, _BYTES):
                self._count.add(_how_many(own.at(first, _BYTES).group == group))
        for idle in range(MOST_WORK, _GROUPS):
            own.next_place[idle] = LANES
        for start in loop(0, LANES, _IDLE_GROUPS):
            for lane in (start + k for k in range(_IDLE_GROUPS)):
                group = own.at(lane).group
                place = own.next_place[group]
                following = place + 1
                own.at(place).lane = lane
                own.next_place[group] = following

    def hand_back(self, *names: str) -> None:
        for place in loop(0, self._count.get()):
            own = self._own.at(place)
            home = self._state.at(own.lane)
            for name in names:
                setattr(home, name, getattr(own, name))


class _SortedByCompressing(SortedLanes):
    """Sorts with the instructions that pack chosen bytes together, and spread them out again."""

    def sort(self) -> None:
        for group in loop(0, MOST_WORK):
            for first in range(0, LANES, _BYTES):
                unsorted = self._own.at(first, _BYTES)
                count = self._count.get()
                is_in = unsorted.group == group
                lanes = _counting_from(first)
                self._own.at(count, _BYTES).lane = _moved("compress", lanes, lanes, is_in)
                unsorted.place = _moved("expand", _counting_from(count), unsorted.place, is_in)
                self._count.add(_how_many(is_in))

    def hand_back(self, *names: str) -> None:
        for home in self._state.blocks():
            own = self._own.at(home.first, BLOCK)
            results = self._own.picked(own, "place")
            for name in names:
                result = where(own.group < MOST_WORK, getattr(results, name), getattr(home, name))
                setattr(home, name, result)


def sorted_lanes(state: Block, results: Mapping[str, Field]) -> SortedLanes:
    kind = _SortedByCompressing if cpu_has("avx512vbmi2") else _SortedByCounting
    return kind(state, results)


def _how_many(condition: Lanes) -> Lanes:
    word = ir.IntType(_BYTES)
    bits = builder().bitcast(condition.value, word)
    return Lanes(call("llvm.ctpop.i64", word, bits), (0, _BYTES))


def _counting_from(first: Number) -> Lanes:
    return Lanes((lane_numbers(_BYTES) + first).sized(8), _A_LANE)


def _moved(how: str, source: Lanes, elsewhere: Lanes, chosen: Lanes) -> Lanes:
    name = f"llvm.x86.avx512.mask.{how}.v{_BYTES}i8"
    kind = source.value.type
    return Lanes(call(name, kind, source.value, elsewhere.value, chosen.value), _A_LANE)
