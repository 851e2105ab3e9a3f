"""The tiles on the table, as far as they matter to the next move."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count

from cfsim.game.rules import Rules
from cfsim.game.tiles import Move, Tile
from cfsim.words import spaced

NO_FOOT = -1


@dataclass(frozen=True)
class Board:
    """The open ends, and the double that is being filled."""

    ends: tuple[int, ...]
    """By number, how many open ends show it."""
    foot: int
    """The number of the double whose arms or toes are being filled, or `NO_FOOT`."""
    toes_left: int
    """How many arms or toes that double still lacks."""
    toes: int
    """How many toes a new chicken foot has."""

    @classmethod
    def empty(cls, rules: Rules) -> "Board":
        """Make the board as it is before the opening double."""
        return cls((0,) * (rules.set + 1), NO_FOOT, 0, rules.toes)

    @classmethod
    def opened_with(cls, rules: Rules, double: Tile) -> "Board":
        """Make the board that holds only the opening double."""
        return cls((0,) * (rules.set + 1), double.high, rules.opening_arms, rules.toes)

    @cached_property
    def playable(self) -> frozenset[int]:
        """The numbers that can be played on: arms and toes come first, and then any open end."""
        return frozenset([self.foot]) if self.toes_left else self.open_numbers

    @property
    def open_numbers(self) -> frozenset[int]:
        """The numbers that open ends show, whether or not they wait for a foot to be filled."""
        return frozenset(compress(count(), self.ends))

    @property
    def places(self) -> int:
        """How many ends will be open once every toe is filled."""
        return sum(self.ends) + self.toes_left

    @property
    def end_numbers(self) -> list[int]:
        """The number on each open end, highest first."""
        numbers: list[int] = []
        for number, ends in enumerate(self.ends):
            if ends:
                numbers += [number] * ends
        return numbers[::-1]

    @property
    def listed_ends(self) -> str:
        """The open ends as text, as in "6 4 4 0"."""
        return spaced(self.end_numbers)

    def after(self, move: Move) -> "Board":
        """Give the board once a legal move is made."""
        return self.after_laying(move.covers, move.shows)

    def after_laying(self, covers: int, shows: int) -> "Board":
        """Give the board once a tile has covered one number and shows another."""
        closed, opened, foot, toes_left = effect_of_laying(
            self.toes, self.foot, self.toes_left, covers, shows
        )
        ends = list(self.ends)
        ends[covers] -= closed
        ends[shows] += opened
        return Board(tuple(ends), foot if toes_left else NO_FOOT, toes_left, self.toes)


def effect_of_laying(
    toes: int, foot: int, toes_left: int, covers: int, shows: int
) -> tuple[int, int, int, int]:
    """Say how many ends a tile closes and opens, and then the foot and its toes left.

    It takes plain ints because the network's inputs compile it with numba.
    """
    closed = 0 if toes_left else 1
    if covers == shows:
        return closed, 0, covers, toes
    return closed, 1, foot, max(toes_left - 1, 0)
