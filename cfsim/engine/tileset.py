"""Sets of tiles and of numbers, as bits.

The engine names a tile by its rank: its place in `Rules.tiles`, highest-scoring first. A
`TileSet` has bit `rank % 16` of word `rank // 16` for it, so the highest-scoring tile is the lowest
bit. A set of numbers is one int with bit n for the number n.
"""

import operator
from collections.abc import Callable, Iterable
from functools import reduce
from itertools import chain
from typing import TypeVar

from cfsim.simd.emitter import is_in_bytes
from cfsim.simd.lanes import Lanes, Number, count_bits, lift, lowest_bit, where
from cfsim.simd.memory import Block
from cfsim.simd.shuffles import cheap_index_bits, one_hot
from cfsim.simd.sliced import bytes_of

WORD = 16
FULL_WORD = 2**WORD - 1
NOT_A_RANK = 255
LARGEST_HAND_COST = 30_000

Rank = Number
Numbers = Number
_Bits = TypeVar("_Bits")


class TileSet(tuple[Number, ...]):
    """A set of tiles in each lane, as its words."""

    @classmethod
    def of(cls, block: Block, rank: Rank) -> "TileSet":
        """Just that tile; nothing for NOT_A_RANK."""
        return cls(one_hot(rank, block.words))

    @classmethod
    def nothing(cls, block: Block) -> "TileSet":
        return cls([0] * block.words)

    def __and__(self, other: "TileSet") -> "TileSet":
        return self._with(other, operator.and_)

    def __or__(self, other: "TileSet") -> "TileSet":
        return self._with(other, operator.or_)

    def __sub__(self, other: "TileSet") -> "TileSet":
        return self._with(other, lambda mine, theirs: mine & (theirs ^ FULL_WORD))

    def _with(self, other: "TileSet", combine: Callable[[Number, Number], Number]) -> "TileSet":
        return TileSet(combine(a, b) for a, b in zip(self, other, strict=True))

    def has(self, rank: int) -> Number:
        return self[rank // WORD] & (1 << (rank % WORD)) != 0

    @property
    def has_any(self) -> Number:
        return union(self) != 0

    @property
    def is_empty(self) -> Number:
        return union(self) == 0

    @property
    def size(self) -> Lanes:
        parts = chain(*map(bytes_of, self)) if is_in_bytes() else self
        return count_bits(*parts)

    def highest_scoring(self, block: Block) -> Rank:
        """The rank of the highest-scoring tile, or `block.no_tile`."""
        start = WORD * (len(self) - 1)
        word = self[-1] | (1 << (block.no_tile - start))
        for index in reversed(range(len(self) - 1)):
            word, start = where(self[index] != 0, (self[index], WORD * index), (word, start))
        return (lowest_bit(word) + start).within(0, block.no_tile)

    def only_highest_scoring(self) -> "TileSet":
        words = []
        none_yet = True
        for word in self:
            words.append(where(none_yet, word & -word, 0))
            none_yet &= word == 0
        return TileSet(words)

    def cost(self, block: Block) -> Lanes:
        total = lift(0)
        for word, tables in zip(self, block.chunk_costs, strict=True):
            for chunk, table in zip(chunks(word, WORD), tables, strict=True):
                total = (table[chunk] + total).within(0, LARGEST_HAND_COST)
        return total


def union(parts: Iterable[_Bits]) -> _Bits:
    return reduce(operator.or_, parts)


def chunks(bits: Number, length: int) -> list[Number]:
    """The bits in pieces that are small enough to look up in one instruction."""
    size = cheap_index_bits()
    return [(bits >> start) & (2**size - 1) for start in range(0, length, size)]


def tiles_showing(block: Block, numbers: Numbers) -> TileSet:
    """The tiles that show any of `numbers`."""
    pieces = zip(chunks(numbers, block.highest + 1), block.chunk_suits, strict=True)
    return union(TileSet(table[chunk] for table in words) for chunk, words in pieces)


def suit(block: Block, number: Number) -> TileSet:
    return TileSet(table[number] for table in block.suits)


def double_of(block: Block, number: Number) -> TileSet:
    return TileSet(table[number] for table in block.double_of)


def tile_showing(block: Block, a: Number, b: Number) -> TileSet:
    if a is b:
        return double_of(block, a)
    return TileSet(where(a == b, double_of(block, a), suit(block, a) & suit(block, b)))


def numbers_on(block: Block, rank: Rank) -> Numbers:
    """The one or two numbers that a tile shows; none for `block.no_tile`."""
    words = (table[rank] << (WORD * index) for index, table in enumerate(block.numbers_on))
    return union(words).within(0, block.all_numbers)
