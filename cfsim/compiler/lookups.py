"""Letting Python do the arithmetic: an operation is run for real on every value it can be given.

The results make a `Lookup`, in which each lane finds its own. Where Python raised, a lane faults.
"""

import math
import operator
import warnings
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from cfsim.compiler.flow import Mask, RefusalError, flow
from cfsim.compiler.inert import require_inert
from cfsim.compiler.origins import home
from cfsim.compiler.values import (
    BOOLS,
    EXACT_IN_A_FLOAT,
    FLOATS,
    LARGEST_INT,
    TYPES,
    Cases,
    Collection,
    Num,
    Operation,
    Symbolic,
    Value,
    from_cases,
    is_symbolic,
    number,
    pick,
    tuple_like,
)
from cfsim.simd.constants import constant_at
from cfsim.simd.lanes import Lanes, Number, lift

SMALL_LOOKUP = 4096  # values
LARGE_LOOKUP = 150_000

WITHOUT_NUMPY = "Use lists, comprehensions and the math module for this step."

_MOST_BITS = 20_000  # the limit on a result's size, and on repeating a sequence
_LARGEST_COUNT = 2000  # the largest shift, or argument of a factorial
_MOST_CASES = 24


class Fault:
    """The type of `FAULT`, which stands in a lookup where Python raised."""


FAULT = Fault()


class TooLargeError(RefusalError):
    """A lookup would need too many values."""

    def __init__(self, operation: Operation | None = None) -> None:
        name = getattr(operation, "__name__", "")
        rewrite = "Apply it to small whole numbers."
        if isinstance(operation, np.ufunc) and hasattr(math, name):
            rewrite = f"Use math.{name}, on one number at a time."
            name = f"numpy's {name}"
        elif isinstance(operation, np.ufunc) or home(operation).startswith("numpy"):
            rewrite = WITHOUT_NUMPY
            name = f"numpy's {name}"
        what = name if name and "<" not in name else "an operation"
        super().__init__(f"{what} on too many different values to list", rewrite)


@dataclass(frozen=True)
class Lookup:
    """A value for each combination of some small ints, which are its axes."""

    axes: Sequence[Lanes]
    values: list[Value]
    """The last axis runs fastest."""

    def real_values(self) -> list[Value]:
        return [value for value in self.values if value is not FAULT]

    def look_up(self, numbers: Sequence[Value], dtype: type = np.int64) -> Number:
        """Select each lane's entry from these numbers, which are in the order of `values`."""
        flow().size += 15 + len(numbers) / 40
        index: Number = 0
        for axis in self.axes:
            index = index * _length(axis) + (axis - axis.least)
        return constant_at(np.array(numbers, dtype), index)

    def spread_over(self, axes: Sequence[Lanes]) -> list[Value]:
        """List the values for each combination of a larger set of axes."""
        # By id, since `==` on lanes would emit a comparison.
        ids = [id(axis) for axis in axes]
        if ids == [id(axis) for axis in self.axes]:
            return self.values
        shape = [_length(axis) for axis in axes]
        grids = dict(zip(ids, np.indices(shape, sparse=True), strict=True))
        index = np.zeros(shape, int)
        for axis in self.axes:
            index = index * _length(axis) + grids[id(axis)]
        return [self.values[place] for place in index.ravel().tolist()]


class Listed(Symbolic):
    """Real objects, of which each lane has one."""

    def __init__(self, lookup: Lookup) -> None:
        self.lookup = lookup


def types_of(value: Value) -> set[type]:
    """Return every type that a value has in some lane."""
    if isinstance(value, Cases):
        return {kind for _, each in value.cases for kind in types_of(each)}
    if isinstance(value, Listed):
        return set(map(type, value.lookup.real_values()))
    return set(value.types) if isinstance(value, Num) else {type(value)}


def pure(function: Operation, *arguments: Value, most: int = LARGE_LOOKUP) -> Value:
    """Apply a function that has no effects, by running it on all that its arguments can be.

    Raise `TooLargeError` if that would take more than `most` calls.
    """
    if not any(map(is_symbolic, arguments)):
        for argument in arguments:
            require_inert(argument)
        [result] = _results(function, [arguments])
        if result is FAULT:
            flow().throw()
        return result
    try:
        made = Symbolic().made_by(function, *map(_fixed, arguments))
        lookup = lookup_of(made, most)
    except TooLargeError:
        raise TooLargeError(function) from None
    listed = Listed(lookup)
    listed.recipe = made.recipe
    listed.depth = made.depth
    faults = [value is FAULT for value in lookup.values]
    flow().fail(lookup.look_up(faults) != 0)
    return simplest(listed)


def simplest(listed: Listed) -> Value:
    """Turn listed values into machine numbers, or tuples of them, where those are exact."""
    lookup = listed.lookup
    real: list[Any] = lookup.real_values()  # `types` says what may be done with them
    if not real:
        flow().throw()
    first = real[0]
    types = frozenset(map(type, real))
    if all(value is first for value in real):
        return first
    if len(types) == 1 and isinstance(first, tuple) and len(set(map(len, real))) == 1:
        parts = (pure(operator.itemgetter(place), listed) for place in range(len(first)))
        return tuple_like(first, parts)
    if not types <= set(TYPES):
        return listed
    has_floats = bool(types & FLOATS)
    ints = [int(value) for value in real if type(value) not in FLOATS]
    if max(map(abs, ints), default=0) > (EXACT_IN_A_FLOAT if has_floats else LARGEST_INT):
        return listed
    filled = [first if value is FAULT else value for value in lookup.values]
    lanes = lift(lookup.look_up(filled, np.float64 if has_floats else np.int64))
    tag = lookup.look_up([TYPES.index(type(value)) for value in filled])
    whole = (min(ints), max(ints)) if ints else None
    return Num(lanes, types, tag, whole).made_by(_itself, listed)


def split_into_cases(listed: Listed) -> Cases:
    """Split listed values into cases: machine numbers, tuples by shape, and each other object."""
    cases = []
    for guard, group in groups_in(listed.lookup, _shape, _MOST_CASES):
        value = group.real_values()[0]
        if _shape(value) == "number" or isinstance(value, tuple):
            value = flow().under(guard, simplest, Listed(group))
        cases.append((guard, value))
    return Cases(cases)


def _shape(value: Value) -> Hashable:
    """Return a key that is equal for the values that can share a case."""
    kind: type = type(value)
    if isinstance(value, tuple):
        return kind, len(value)
    if kind in FLOATS or kind in BOOLS:
        return "number"
    if isinstance(value, int | np.int64) and kind in TYPES and abs(int(value)) <= EXACT_IN_A_FLOAT:
        return "number"
    if kind in (str, int):
        return kind, value
    return id(value)


def groups_in(
    lookup: Lookup, group_of: Callable[[Value], Hashable], most: int
) -> list[tuple[Mask, Lookup]]:
    """Split a lookup into groups: each one's lanes, and a lookup in which the others are faults."""
    numbers: dict[Hashable, int] = {}
    groups = [
        -1 if value is FAULT else numbers.setdefault(group_of(value), len(numbers))
        for value in lookup.values
    ]
    if len(numbers) > most:
        raise TooLargeError
    lanes = lookup.look_up(groups)
    found = []
    for wanted in numbers.values():
        pairs = zip(lookup.values, groups, strict=True)
        own = [value if group == wanted else FAULT for value, group in pairs]
        found.append((lanes == wanted, Lookup(lookup.axes, own)))
    return found


def lookup_of(value: Value, most: int = LARGE_LOOKUP) -> Lookup:
    """List all that a value can be.

    The axes are either the nearest ints that it is made of or, going deep, the ints at the far
    end of its recipes: whichever takes fewer values.
    """
    value = _fixed(value)
    sizes = {}
    for is_deep in False, True:
        axes = _axes(value, is_deep)
        if axes is not None:
            sizes[is_deep] = math.prod(map(_length, axes))
    if not sizes or min(sizes.values()) > most:
        raise TooLargeError
    return _lookup(value, is_deep=min(sizes, key=sizes.__getitem__))


def _fixed(value: Value) -> Value:
    """Give a compound value a recipe, which later changes to a list cannot touch."""
    if isinstance(value, tuple) and is_symbolic(value):
        return Symbolic().made_by(lambda *parts: tuple_like(value, parts), *map(_fixed, value))
    if isinstance(value, Cases):
        guard, first = value.cases[0]
        others = _fixed(from_cases(value.cases[1:]))
        return Symbolic().made_by(pick, number(guard, bool), _fixed(first), others)
    if isinstance(value, Collection):
        recipe = value.as_it_stands()
        if recipe is None:
            raise TooLargeError
        return Symbolic().made_by(recipe.function, *map(_fixed, recipe.arguments))
    return value


def _own_axes(value: Symbolic, is_deep: bool) -> Sequence[Lanes] | None:
    """Return the axes that a value has itself, or None if it is to be made from its recipe."""
    if is_deep and value.recipe:
        return None
    if isinstance(value, Listed):
        return value.lookup.axes
    if not isinstance(value, Num) or value.lanes.is_real:
        return None
    if value.recipe and _length(value.lanes) > SMALL_LOOKUP:
        return None
    return [value.lanes, value.tag] if isinstance(value.tag, Lanes) else [value.lanes]


def _axes(value: Value, is_deep: bool) -> Sequence[Lanes] | None:
    """Return the ints that decide a value, or None if ints alone do not."""
    if not isinstance(value, Symbolic):
        return []
    key = ("axes", value, is_deep)
    if key not in flow().memo:
        flow().memo[key] = _new_axes(value, is_deep)
    axes: Sequence[Lanes] | None = flow().memo[key]
    return axes


def _new_axes(value: Symbolic, is_deep: bool) -> Sequence[Lanes] | None:
    own = _own_axes(value, is_deep)
    if own is not None or value.recipe is None:
        return own
    by_id: dict[int, Lanes] = {}
    for argument in value.recipe.arguments:
        axes = _axes(argument, is_deep)
        if axes is None:
            return None
        by_id |= {id(axis): axis for axis in axes}
    return list(by_id.values())


def _lookup(value: Value, is_deep: bool) -> Lookup:
    if not isinstance(value, Symbolic):
        require_inert(value)
        return Lookup([], [value])
    key = ("lookup", value, is_deep)
    if key not in flow().memo:
        flow().check_size()
        flow().memo[key] = _new_lookup(value, is_deep)
    lookup: Lookup = flow().memo[key]
    return lookup


def _new_lookup(value: Symbolic, is_deep: bool) -> Lookup:
    axes = _own_axes(value, is_deep)
    if axes is None:
        assert value.recipe is not None
        axes = _axes(value, is_deep) or []
        arguments = [_lookup(each, is_deep).spread_over(axes) for each in value.recipe.arguments]
        rows = list(zip(*arguments, strict=True)) if arguments else [()]
        return Lookup(axes, _results(value.recipe.function, rows))
    if isinstance(value, Listed):
        return value.lookup
    assert isinstance(value, Num)
    tags = lift(value.tag)
    kinds = TYPES[tags.least : tags.most + 1]
    numbers = range(value.lanes.least, value.lanes.most + 1)
    return Lookup(
        axes, [kind(n) if kind in value.types else FAULT for n in numbers for kind in kinds]
    )


def _results(function: Operation, rows: Sequence[Sequence[Value]]) -> list[Value]:
    """Call a function on each row of arguments. Return FAULT where it raises or warns."""

    def result(row: Sequence[Value]) -> Value:
        needed = row[:1] if function is pick else row  # `pick` may pass over a fault
        if any(each is FAULT for each in needed):
            return FAULT
        try:
            if function in _CAN_EXPLODE and _is_huge(function, row):
                return FAULT
            return function(*row)
        except Exception:
            return FAULT

    with warnings.catch_warnings(action="error"):  # Python is left to give any warning
        return list(map(result, rows))


_CAN_EXPLODE = (
    pow,
    operator.pow,
    operator.lshift,
    operator.mul,
    math.factorial,
    math.comb,
    math.perm,
)


def _is_huge(function: Operation, row: Sequence[Any]) -> bool:
    """Return whether a result would take long to work out. It may raise, as the function would.

    Most values of a lookup are never used, so a slow one is not worth waiting for.
    """
    if function is operator.mul:
        return any(
            type(times) is int and hasattr(repeated, "__len__") and abs(times) > _MOST_BITS
            for repeated, times in (row, row[::-1])
        )
    if function in (pow, operator.pow):
        if len(row) != 2 or not isinstance(row[0], int | Fraction):
            return False
        base, exponent = row
        return bool(abs(exponent) * (int(base).bit_length() + 1) > _MOST_BITS)
    return bool(row[-1] > _LARGEST_COUNT)


def _length(axis: Lanes) -> int:
    return axis.most - axis.least + 1


def _itself(value: Value) -> Value:
    return value
