"""Tiles, and the moves made with them."""

from functools import cache
from typing import NamedTuple


class Tile(NamedTuple):
    """A domino, high half first."""

    high: int
    low: int

    @classmethod
    def of(cls, a: int, b: int) -> "Tile":
        return cls(a, b) if a >= b else cls(b, a)

    @property
    def is_double(self) -> bool:
        return self.high == self.low

    def other_half(self, number: int) -> int:
        return self.high + self.low - number

    def __repr__(self) -> str:
        return f"{self.high}-{self.low}"


class Move(NamedTuple):
    """A tile laid so that it `covers` one number and `shows` its other half."""

    high: int
    low: int
    cost: int
    is_double: bool
    covers: int
    shows: int

    @property
    def tile(self) -> Tile:
        return Tile(self.high, self.low)

    def __repr__(self) -> str:
        return "KEEP" if self == KEEP else f"{self.tile} on {self.covers}"


DOUBLE_BLANK = Tile(0, 0)
KEEP = Move(-1, -1, 0, False, -1, -1)
"""Played in place of a move, to keep a tile that was just drawn, where the rules allow that."""


@cache
def full_set(highest: int) -> tuple[Tile, ...]:
    """List the double-`highest` set, in the fixed order that shuffles start from."""
    return tuple(Tile(high, low) for high in range(highest + 1) for low in range(high + 1))
