"""Values that differ between lanes, and how two of them merge where branches join.

Anything else is an ordinary Python object. A tuple may hold both sorts.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from cfsim.compiler.flow import NOTHING, Mask, RefusalError, both, either, flow, unless
from cfsim.simd.lanes import Lanes, Number, Range, lift, where

TYPES = bool, int, float, np.bool_, np.int64, np.float64
FLOATS = {float, np.float64}
BOOLS = {bool, np.bool_}
EXACT_IN_A_FLOAT = 2**53
LARGEST_INT = 2**63 - 1
_DEEPEST_RECIPE = 40
_MOST_CASES = 24

Recipe = tuple[Callable[..., Any], Sequence[Any]]
"""A pure function, and the arguments from which it gives a value."""


class Symbolic:
    recipe: Recipe | None = None
    depth = 0

    def made_by(self, function: Callable[..., Any], *arguments: Any) -> Any:
        depths = (each.depth for each in arguments if isinstance(each, Symbolic))
        depth = 1 + max(depths, default=0)
        if depth < _DEEPEST_RECIPE or not isinstance(self, Num):
            self.recipe = (function, arguments)
            self.depth = depth
        return self


class Num(Symbolic):
    """A machine number in each lane, which stands for a value of one of `types`."""

    def __init__(
        self, lanes: Lanes, types: frozenset[type], tag: Number, whole: Range | None
    ) -> None:
        self.lanes = lanes
        self.types = types
        self.tag = tag
        """Each lane's place in TYPES."""
        self.whole = whole
        """The range of those lanes that are not floats."""

    def within(self, limit: int) -> bool:
        return self.whole is None or max(map(abs, self.whole)) <= limit


@dataclass(eq=False)
class Cases(Symbolic):
    """Values of different shapes. Each running lane has exactly one."""

    cases: list[tuple[Mask, Any]]


@dataclass(eq=False)
class Unusable(Symbolic):
    """A variable that cannot be compiled, which matters only if it is read."""

    refusal: RefusalError


class Entry(NamedTuple):
    """An element that is there in some lanes."""

    guard: Mask
    value: Any
    disorder: RefusalError | None = None
    """Why its place among the others is not known, if it is not."""


class Collection(Symbolic):
    """What a list, set or dict that differs between lanes can do."""

    kind: type

    def entries(self) -> Iterator[Entry]:
        raise NotImplementedError

    def length(self) -> Any:
        raise NotImplementedError

    def contains(self, value: Any) -> Mask:
        raise NotImplementedError

    def truth(self) -> Mask:
        return reduce(either, (entry.guard for entry in self.entries()), False)

    def item(self, key: Any) -> Any:
        flow().throw()

    def operate(self, operation: Any, left: Any, right: Any) -> Any:
        """One of `left` and `right` is this."""
        raise RefusalError(f"that operator on a {self.kind.__name__}", "Use a comprehension.")

    def as_it_stands(self) -> Recipe | None:
        """How to make the real thing, if every lane has the same number of elements."""
        return None


def is_symbolic(value: Any) -> bool:
    return isinstance(value, Symbolic) or (
        isinstance(value, tuple) and any(map(is_symbolic, value))
    )


def number(lanes: Number, kind: type) -> Any:
    """A `Num` of one type; or a plain number, if only one is possible."""
    if not isinstance(lanes, Lanes):
        return kind(lanes)
    if not lanes.is_real and lanes.least == lanes.most:
        return kind(lanes.least)
    return Num(lanes, frozenset([kind]), TYPES.index(kind), None if lanes.is_real else lanes.range)


def as_num(value: Any) -> Num | None:
    if isinstance(value, Num):
        return value
    if (kind := type(value)) not in TYPES or (kind is int and abs(value) > LARGEST_INT):
        return None
    lanes = lift(float(value) if kind in FLOATS else bool(value) if kind in BOOLS else int(value))
    return Num(lanes, frozenset([kind]), TYPES.index(kind), None if lanes.is_real else lanes.range)


def cases_of(value: Any) -> list[tuple[Mask, Any]]:
    return value.cases if isinstance(value, Cases) else [(True, value)]


def pick(condition: Any, yes: Any, no: Any) -> Any:
    return yes if condition else no


def merge(mask: Mask, yes: Any, no: Any) -> Any:
    """`yes` in the lanes of `mask`, and `no` in the rest."""
    if no is NOTHING or yes is no or (mask is True and yes is not NOTHING):
        return yes
    if yes is NOTHING or mask is False:
        return no
    if isinstance(yes, Unusable) or isinstance(no, Unusable):
        return yes if isinstance(yes, Unusable) else no
    merged = []
    unmatched = list(cases_of(no))
    for guard, value in cases_of(yes):
        for index, (other_guard, other) in enumerate(unmatched):
            if (alike := _merged_alike(mask, value, other)) is not NOTHING:
                merged.append(
                    (
                        True if guard is other_guard is True else where(mask, guard, other_guard),
                        alike,
                    )
                )
                del unmatched[index]
                break
        else:
            merged.append((both(mask, guard), value))
    merged += [(both(unless(mask), guard), value) for guard, value in unmatched]
    if len(merged) > _MOST_CASES:
        raise RefusalError(
            "a value that can be too many different objects", "Keep a number or a tuple instead."
        )
    return merged[0][1] if len(merged) == 1 else Cases(merged)


def _merged_alike(mask: Mask, yes: Any, no: Any) -> Any:
    if yes is no or (type(yes) is type(no) and type(yes) in (int, bool, str) and yes == no):
        return yes
    if isinstance(yes, tuple) and type(yes) is type(no) and len(yes) == len(no):
        return tuple.__new__(type(yes), (merge(mask, a, b) for a, b in zip(yes, no, strict=True)))
    if (a := as_num(yes)) is None or (b := as_num(no)) is None:
        return NOTHING
    if (a.types | b.types) & FLOATS and not (
        a.within(EXACT_IN_A_FLOAT) and b.within(EXACT_IN_A_FLOAT)
    ):
        return NOTHING
    ends = [end for each in (a, b) for end in each.whole or ()]
    tag = a.tag if len(a.types | b.types) == 1 else where(mask, a.tag, b.tag)
    whole = (min(ends), max(ends)) if ends else None
    merged = Num(where(mask, a.lanes, b.lanes), a.types | b.types, tag, whole)
    return merged.made_by(pick, number(mask, bool), yes, no)


def merge_all(results: Sequence[tuple[Mask, Any]]) -> Any:
    """For masks that part the running lanes among them."""
    merged = NOTHING
    for mask, value in reversed(results):
        merged = merge(mask, value, merged)
    if merged is NOTHING:
        flow().throw()
    return merged


def for_each_case(work: Callable[..., Any], *arguments: Any) -> Any:
    """`work`, which is then never given `Cases`."""
    for index, argument in enumerate(arguments):
        if isinstance(argument, Cases):
            before = arguments[:index]
            after = arguments[index + 1 :]
            return merge_all([
                (guard, flow().under(guard, for_each_case, work, *before, value, *after))
                for guard, value in argument.cases
            ])  # fmt: skip
        if isinstance(argument, Unusable):
            raise argument.refusal
    return work(*arguments)


def whole_number_in(value: Any, least: int, most: int) -> Number:
    """An int for use as an index. Lanes in which it is out of the range fault."""
    if isinstance(value, Cases):
        parts = [
            (g, flow().under(g, lambda v=v: number(whole_number_in(v, least, most), int)))
            for g, v in value.cases
        ]
        value = merge_all(parts)
    found = as_num(value)
    if found is None or found.types - {bool, int, np.int64}:
        raise RefusalError("an index or a count that may not be an int", "Put int(...) round it.")
    outside = (found.lanes < least) | (found.lanes > most)
    flow().fail(outside)
    if not isinstance(value, Num):
        return int(value)
    least = max(least, found.lanes.least)
    most = min(most, found.lanes.most)
    return lift(where(outside, least, found.lanes)).within(least, most)
