"""A card: a few lines, which are either tried in order or added up."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from cfsim.cards.lines import Line, line_from
from cfsim.cards.outlook import Amount, Outlook
from cfsim.cards.pasting import sentences_in
from cfsim.errors import CfsimError

MOST_IN_ORDER = 9
MOST_WITH_POINTS = 20
SUMS = 3
"""Every card reduces to this many weighted sums, which are compared in order."""
_LINES_PER_SUM = MOST_IN_ORDER // SUMS
_PLACE_VALUE = 1100  # more than any tile costs, or any line counts; three places fit 32 bits


@dataclass(frozen=True)
class Card:
    lines: tuple[Line, ...] = ()

    @classmethod
    def read(cls, sentences: Iterable[str]) -> Self:
        sentences = sentences_in(sentences)
        if len(sentences) > MOST_WITH_POINTS:
            raise CfsimError(f"A card has at most {MOST_WITH_POINTS} lines. Remove some.")
        lines = tuple(map(line_from, sentences))
        if len({line.has_points for line in lines}) > 1:
            raise CfsimError(
                "Some lines have points and some have none. Use one kind throughout the card."
            )
        card = cls(lines)
        if len(lines) > MOST_IN_ORDER and not card.has_points:
            raise CfsimError(
                f"A card without points has at most {MOST_IN_ORDER} lines. Remove some."
            )
        return card

    @property
    def has_points(self) -> bool:
        return any(line.has_points for line in self.lines)

    @property
    def sentences(self) -> list[str]:
        return list(map(str, self.lines))

    @property
    def complexity(self) -> int:
        """How hard the card is for a person to follow."""
        return sum(1 + line.complexity for line in self.lines)

    @cached_property
    def sums(self) -> list[list[tuple[Line, int]]]:
        """The lines of each sum, each with the factor that multiplies its value."""
        sums: list[list[tuple[Line, int]]] = [[] for _ in range(SUMS)]
        for place, line in enumerate(self.lines):
            if line.has_points:
                sums[0].append((line, abs(line.weight)))
            else:
                which, within = divmod(place, _LINES_PER_SUM)
                sums[which].append((line, _PLACE_VALUE ** (_LINES_PER_SUM - 1 - within)))
        return sums

    def key(self, outlook: Outlook) -> tuple[Amount, ...]:
        """Value a move. The card plays the one whose key is highest."""
        return tuple(sum(line.value(outlook) * factor for line, factor in s) for s in self.sums)

    def without(self, place: int) -> Self:
        return type(self)(self.lines[:place] + self.lines[place + 1 :])

    def only(self, places: Iterable[int]) -> Self:
        return type(self)(tuple(self.lines[place] for place in sorted(places)))

    def with_line(self, line: Line, place: int) -> Self:
        return type(self)((*self.lines[:place], line, *self.lines[place:]))
