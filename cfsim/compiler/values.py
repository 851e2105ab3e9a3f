"""Values that differ between lanes, and how two of them merge where branches join.

Anything else is an ordinary Python object. A tuple may hold both sorts.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from cfsim.compiler.flow import NOTHING, Mask, RefusalError, both, flow, in_any, unless
from cfsim.simd.lanes import Lanes, Number, Range, lift, where

TYPES = bool, int, float, np.bool_, np.int64, np.float64
"""The types that a machine number can stand for."""
FLOATS = {float, np.float64}
BOOLS = {bool, np.bool_}
EXACT_IN_A_FLOAT = 2**53
LARGEST_INT = 2**63 - 1
_DEEPEST_RECIPE = 40
_MOST_CASES = 24

Value = object
"""Whatever an expression of the user's program gives: any Python object, or a `Symbolic`."""
Operation = Callable[..., Value]
"""An operator or a function, as Python itself would run it."""
Comparison = Callable[..., Mask]
"""An operator such as `<`, which can be run on lanes as well."""
Case = tuple[Mask, Value]
"""Some lanes, and the value that they have."""


class Recipe(NamedTuple):
    """A pure function, and the arguments from which it gives a value."""

    function: Operation
    arguments: Sequence[Value]


class Symbolic:
    """A value that differs between lanes, or that exists only while compiling."""

    recipe: Recipe | None = None
    """How Python would work it out, from which a lookup can be made."""
    depth = 0
    """How many recipes lie behind it, one within another."""

    def made_by(self, function: Operation, *arguments: Value) -> Self:
        """Note the recipe. A number forgets one that is too deep to be worth following."""
        depths = (each.depth for each in arguments if isinstance(each, Symbolic))
        depth = 1 + max(depths, default=0)
        if depth < _DEEPEST_RECIPE or not isinstance(self, Num):
            self.recipe = Recipe(function, arguments)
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
        """Return whether all its possible int values are at most this far from 0."""
        return self.whole is None or max(map(abs, self.whole)) <= limit


@dataclass(eq=False)
class Cases(Symbolic):
    """Values of different shapes. Each running lane has exactly one."""

    cases: list[Case]


@dataclass(eq=False)
class Unusable(Symbolic):
    """A variable that cannot be compiled, which matters only if it is read."""

    refusal: RefusalError


class Entry(NamedTuple):
    """An element that is there in some lanes."""

    guard: Mask
    value: Value
    unknown_order: RefusalError | None = None
    """If its position among the others is unknown, the refusal that says why."""

    def within(self, lanes: Mask) -> "Entry":
        """Return this element, for those of the lanes that have it."""
        return self._replace(guard=both(lanes, self.guard))

    def only_if(self, condition: Mask) -> "Entry":
        """Return this element, taken out of the lanes in which the condition fails."""
        return self._replace(guard=both(self.guard, condition))


class Collection(Symbolic):
    """What a list, set or dict that differs between lanes can do."""

    kind: type

    def entries(self) -> Iterator[Entry]:
        """List every element that any lane may have."""
        raise NotImplementedError

    def length(self) -> Value:
        raise NotImplementedError

    def contains(self, value: Value) -> Mask:
        raise NotImplementedError

    def truth(self) -> Mask:
        return in_any(entry.guard for entry in self.entries())

    def item(self, key: Value) -> Value:
        flow().throw()

    def operate(self, operation: Operation, left: Value, right: Value) -> Value:
        """Apply a binary operator, of which this collection is one operand."""
        raise RefusalError(f"this operator on a {self.kind.__name__}", "Use a comprehension.")

    def as_it_stands(self) -> Recipe | None:
        """Return a recipe for the real collection, if it is as long in every lane."""
        return None


def unknown_order_among(entries: Iterable[Entry]) -> RefusalError | None:
    """Return the first reason for which an entry's place is not known, if there is one."""
    return next((entry.unknown_order for entry in entries if entry.unknown_order), None)


def is_symbolic(value: Value) -> bool:
    """Return whether a value, or any part of a tuple, is `Symbolic`."""
    if isinstance(value, tuple):
        return any(map(is_symbolic, value))
    return isinstance(value, Symbolic)


def number(lanes: Number, kind: type) -> Value:
    """Make a `Num` of one type; or a plain number, if only one is possible."""
    if not isinstance(lanes, Lanes):
        return kind(lanes)
    if not lanes.is_real and lanes.least == lanes.most:
        return kind(lanes.least)
    return _of_one_type(lanes, kind)


def _of_one_type(lanes: Lanes, kind: type) -> Num:
    whole = None if lanes.is_real else lanes.range
    return Num(lanes, frozenset([kind]), TYPES.index(kind), whole)


def as_num(value: Value) -> Num | None:
    """Return a value as a machine number, or None if no machine number is exactly it."""
    if isinstance(value, Num):
        return value
    kind = type(value)
    if not isinstance(value, TYPES) or kind not in TYPES:  # a subclass may behave otherwise
        return None
    if kind in FLOATS:
        return _of_one_type(lift(float(value)), kind)
    if kind in BOOLS:
        return _of_one_type(lift(bool(value)), kind)
    if kind is int and abs(int(value)) > LARGEST_INT:
        return None
    return _of_one_type(lift(int(value)), kind)


def lanes_of(value: Value) -> Lanes:
    """Return the lanes of a value that is known to be a machine number."""
    found = as_num(value)
    assert found is not None
    return found.lanes


def tuple_like(model: tuple[Value, ...], parts: Iterable[Value]) -> tuple[Value, ...]:
    """Make a tuple of the model's class, such as `Tile`, without running that class's code."""
    return tuple.__new__(type(model), parts)


def cases_of(value: Value) -> list[Case]:
    return value.cases if isinstance(value, Cases) else [(True, value)]


def pick(condition: Value, yes: Value, no: Value) -> Value:
    """Choose as `if` does. It is the recipe of a merged value."""
    return yes if condition else no


def merge(mask: Mask, yes: Value, no: Value) -> Value:
    """Make the value that is `yes` in the lanes of `mask`, and `no` in the rest."""
    if no is NOTHING or yes is no:
        return yes
    if yes is NOTHING or mask is False:
        return no
    if mask is True or isinstance(yes, Unusable):
        return yes
    if isinstance(no, Unusable):
        return no
    merged = _merged_cases(mask, cases_of(yes), cases_of(no))
    if len(merged) > _MOST_CASES:
        raise RefusalError(
            "a variable that can hold too many different objects",
            "Store a number or a tuple in it instead.",
        )
    return from_cases(merged)


def from_cases(cases: list[Case]) -> Value:
    """Make one value of cases that cover the running lanes."""
    if len(cases) == 1:
        [(_, value)] = cases
        return value
    return Cases(cases)


def _merged_cases(mask: Mask, yes: list[Case], no: list[Case]) -> list[Case]:
    """Join each case of `yes` with the first of `no` that has its shape, and keep the rest."""
    merged: list[Case] = []
    unmatched = list(no)
    for guard, value in yes:
        for index, (other_guard, other) in enumerate(unmatched):
            alike = _merged_alike(mask, value, other)
            if alike is not NOTHING:
                merged.append((where(mask, guard, other_guard), alike))
                del unmatched[index]
                break
        else:
            merged.append((both(mask, guard), value))
    return merged + [(both(unless(mask), guard), value) for guard, value in unmatched]


def _merged_alike(mask: Mask, yes: Value, no: Value) -> Value:
    """Merge two values of one shape. Return NOTHING if their shapes differ."""
    if yes is no:
        return yes
    if type(yes) is type(no):
        if type(yes) in (int, bool, str) and yes == no:
            return yes
        if isinstance(yes, tuple) and isinstance(no, tuple) and len(yes) == len(no):
            return tuple_like(yes, (merge(mask, a, b) for a, b in zip(yes, no, strict=True)))
    a = as_num(yes)
    b = as_num(no)
    if a is None or b is None:
        return NOTHING
    types = a.types | b.types
    if types & FLOATS and not (a.within(EXACT_IN_A_FLOAT) and b.within(EXACT_IN_A_FLOAT)):
        return NOTHING
    flow().size += 2
    tag = a.tag if len(types) == 1 else where(mask, a.tag, b.tag)
    ends = [*(a.whole or ()), *(b.whole or ())]
    whole = (min(ends), max(ends)) if ends else None
    merged = Num(where(mask, a.lanes, b.lanes), types, tag, whole)
    return merged.made_by(pick, number(mask, bool), yes, no)


def merge_all(results: Sequence[Case]) -> Value:
    """Give each lane the value of the first mask that it is in.

    A lane that is in none gets the last value.
    """
    merged: Value = NOTHING
    for mask, value in reversed(results):
        merged = merge(mask, value, merged)
    if merged is NOTHING:
        flow().throw()
    return merged


def for_each_case(work: Callable[..., Value], *arguments: Value) -> Value:
    """Call `work` on each combination of the arguments' cases, in its lanes. Merge the results."""
    for index, argument in enumerate(arguments):
        if isinstance(argument, Cases):
            results = []
            for guard, value in argument.cases:
                narrowed = (*arguments[:index], value, *arguments[index + 1 :])
                results.append((guard, flow().under(guard, for_each_case, work, *narrowed)))
            return merge_all(results)
        if isinstance(argument, Unusable):
            raise argument.refusal
    return work(*arguments)


def whole_number_in(value: Value, least: int, most: int) -> Number:
    """Give a value as an int, for use as an index. Lanes in which it is out of the range fault."""

    def checked(case: Value) -> Value:
        return number(whole_number_in(case, least, most), int)

    if isinstance(value, Cases):
        parts = [(guard, flow().under(guard, checked, case)) for guard, case in value.cases]
        value = merge_all(parts)
    found = as_num(value)
    if found is None or found.types - {bool, int, np.int64}:
        raise RefusalError("an index or a count that may not be an int", "Wrap it in int(...).")
    outside = (found.lanes < least) | (found.lanes > most)
    flow().fail(outside)
    if not isinstance(value, Num):
        return found.lanes.least
    least = max(least, found.lanes.least)
    most = min(most, found.lanes.most)
    return lift(where(outside, least, found.lanes)).within(least, most)
