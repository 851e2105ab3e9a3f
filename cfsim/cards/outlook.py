"""What a player can see of a move: the table and the hand as they would be after it.

A set of numbers is one int, with bit n for the number n. Only bit operations are used, so the same
code runs on Python's ints, on numpy's arrays and on the engine's lanes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from cfsim.arrays import Array
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move, Tile
from cfsim.game.view import View

Amount = Any
"""An int, an array of ints, or `Lanes`."""
Numbers = Amount
Counts = Sequence[Numbers]
"""A count for each number, in binary: the numbers whose count has bit 0, then bit 1, and so on."""

HIGH_SCORING = 10
"""A double that costs this much or more is called high-scoring."""
_SINGLE_FACTS = [
    "shown",
    "covered",
    "was_open",
    "own_doubles",
    "unseen_doubles",
    "cost",
    "hand_size",
    "shortest_other",
    "yard_size",
]


@dataclass(frozen=True)
class Outlook:
    shown: Numbers
    covered: Numbers
    was_open: Numbers
    own_doubles: Numbers
    unseen_doubles: Numbers
    cost: Amount
    hand_size: Amount
    """Before the move."""
    shortest_other: Amount
    yard_size: Amount
    ends: Counts
    kept: Counts
    unseen: Counts
    double_costs: Sequence[Amount]
    size_of: Callable[[Numbers], Amount]
    _passing: dict[object, Numbers] = field(default_factory=dict)

    @property
    def every_number(self) -> int:
        return (1 << len(self.double_costs)) - 1

    def passing(self, test: Callable[["Outlook"], Numbers]) -> Numbers:
        """Return the numbers that pass a test, which is computed once for all the lines."""
        if test not in self._passing:
            self._passing[test] = test(self)
        return self._passing[test]

    def others(self, numbers: Numbers) -> Numbers:
        return numbers ^ self.every_number

    @cached_property
    def open(self) -> Numbers:
        return self.at_least(1, self.ends)

    @property
    def doubled(self) -> Numbers:
        """The number on the move's tile if it is a double, and otherwise the empty set."""
        return self.shown & self.covered

    @cached_property
    def high_scoring(self) -> Numbers:
        """The numbers whose doubles are high-scoring."""
        return _numbers_where([cost >= HIGH_SCORING for cost in self.double_costs])

    @cached_property
    def unplayed(self) -> Counts:
        sums = []
        carry = 0
        for kept, unseen in zip(self.kept, self.unseen, strict=True):
            sums.append(kept ^ unseen ^ carry)
            carry = (kept & unseen) | (carry & (kept ^ unseen))
        return sums

    @cached_property
    def mostly_kept(self) -> Numbers:
        """The numbers that have more tiles left in the hand than unseen."""
        more = 0
        for kept, unseen in zip(self.kept, self.unseen, strict=True):
            differ = kept ^ unseen
            more = (kept & differ) | (more & self.others(differ))
        return more

    def at_least(self, least: int, counts: Counts) -> Numbers:
        found = self.every_number
        for place, numbers in enumerate(counts):
            found = found & numbers if least >> place & 1 else found | numbers
        return found

    def at_most(self, most: int, counts: Counts) -> Numbers:
        return self.others(self.at_least(most + 1, counts))

    def total(self, counts: Counts, numbers: Numbers) -> Amount:
        """Add up the counts of some numbers."""
        return sum(self.size_of(each & numbers) << place for place, each in enumerate(counts))

    def price(self, numbers: Numbers) -> Amount:
        """Add up the costs of some numbers' doubles."""
        return sum((numbers >> n & 1) * cost for n, cost in enumerate(self.double_costs))

    def facts(self) -> list[Amount]:
        """List the fields that vary between moves, for `outlook_from`."""
        singles = [getattr(self, name) for name in _SINGLE_FACTS]
        return [*singles, *self.ends, *self.kept, *self.unseen]


def fact_count(highest: int) -> int:
    return len(_SINGLE_FACTS) + 3 * _bits_in_a_count(highest)


def outlook_from(facts: Array, rules: Rules) -> Outlook:
    """Make one outlook of many moves, from an array by fact and move."""
    wide = facts.astype(np.int32)
    ends, kept, unseen = np.split(wide[len(_SINGLE_FACTS) :], 3)
    return Outlook(
        **dict(zip(_SINGLE_FACTS, wide, strict=False)),
        ends=list(ends),
        kept=list(kept),
        unseen=list(unseen),
        double_costs=[rules.cost(Tile(n, n)) for n in range(rules.set + 1)],
        size_of=lambda numbers: np.bitwise_count(numbers).astype(np.int32),
    )


def outlook_of(view: View, move: Move) -> Outlook:
    before = as_counts(view.board.ends)
    after = as_counts(view.board.after(move).ends)
    return outlook_in(view, move.covers, move.shows, move.cost, before, after, int.bit_count)


def outlook_in(
    view: Any,
    covers: Amount,
    shows: Amount,
    cost: Amount,
    ends_before: Counts,
    ends_after: Counts,
    size_of: Callable[[Numbers], Amount],
) -> Outlook:
    """Make a move's outlook, from a `View` or from the engine's `LaneView`."""
    numbers = range(view.highest + 1)
    every_number = (1 << len(numbers)) - 1
    shown = 1 << shows
    covered = 1 << covers
    own_doubles = _numbers_where([view.holds(n, n) for n in numbers])
    was_open = 0
    for each in ends_before:
        was_open |= each
    return Outlook(
        shown=shown,
        covered=covered,
        was_open=was_open,
        own_doubles=own_doubles & (shown & covered ^ every_number),
        unseen_doubles=_numbers_where([view.is_unseen(n, n) for n in numbers]),
        cost=cost,
        hand_size=view.hand_size,
        shortest_other=view.fewest_opponent_tiles,
        yard_size=view.yard_size,
        ends=ends_after,
        kept=_one_fewer(as_counts([view.held(n) for n in numbers]), shown | covered, every_number),
        unseen=as_counts([view.unseen(n) for n in numbers]),
        double_costs=[view.cost_of(n, n) for n in numbers],
        size_of=size_of,
    )


def as_counts(by_number: Sequence[Amount]) -> Counts:
    places = range(_bits_in_a_count(len(by_number) - 1))
    return [_numbers_where([count >> place & 1 for count in by_number]) for place in places]


def _bits_in_a_count(highest: int) -> int:
    return (highest + 1).bit_length()


def _numbers_where(is_so: Sequence[Amount]) -> Numbers:
    numbers = 0
    for n, each in enumerate(is_so):
        numbers |= each << n
    return numbers


def _one_fewer(counts: Counts, numbers: Numbers, every_number: int) -> Counts:
    fewer = []
    borrow = numbers
    for each in counts:
        fewer.append(each ^ borrow)
        borrow = borrow & (each ^ every_number)
    return fewer
