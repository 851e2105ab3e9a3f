"""Letting Python do the arithmetic: an operation is run for real on every value it can be given.

The results are a lookup, which each lane looks up. Entries that raised are faults.
"""

import math
import operator
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from cfsim.compiler.flow import Mask, RefusalError, flow
from cfsim.compiler.inert import require_inert
from cfsim.compiler.values import (
    EXACT_IN_A_FLOAT,
    FLOATS,
    LARGEST_INT,
    TYPES,
    Cases,
    Collection,
    Num,
    Symbolic,
    is_symbolic,
    number,
    pick,
)
from cfsim.simd.constants import constant_at
from cfsim.simd.lanes import Lanes, Number, lift

SMALL_LOOKUP = 4096
LARGE_LOOKUP = 150_000
FAULT: Any = type("Fault", (), {})()
_MOST_BITS = 20_000
_MOST_CASES = 24


class TooLargeError(RefusalError):
    def __init__(self, operation: Any = None) -> None:
        name = getattr(operation, "__name__", "")
        rewrite = "Apply it to small whole numbers."
        if isinstance(operation, np.ufunc) and hasattr(math, name):
            name, rewrite = f"numpy's {name}", f"Use math.{name}."
        what = name if name and "<" not in name else "an operation"
        super().__init__(f"{what} on too many different values to list", rewrite)


@dataclass(frozen=True)
class Lookup:
    axes: Sequence[Lanes]
    entries: list[Any]
    """The last axis runs fastest."""

    def look_up(self, values: Sequence[Any], dtype: type = np.int64) -> Number:
        """Each lane's own, of one value for each entry."""
        index: Number = 0
        for axis in self.axes:
            index = index * _length(axis) + (axis - axis.least)
        return constant_at(np.array(values, dtype), index)

    def spread_over(self, axes: Sequence[Lanes]) -> list[Any]:
        own = [id(axis) for axis in self.axes]
        if own == [id(axis) for axis in axes]:
            return self.values
        grids = dict(
            zip(map(id, axes), np.indices(list(map(_length, axes)), sparse=True), strict=True)
        )
        index = np.zeros(list(map(_length, axes)), int)
        for axis in self.axes:
            index = index * _length(axis) + grids[id(axis)]
        return [self.values[place] for place in index.ravel().tolist()]


class Listed(Symbolic):
    """Real objects, of which each lane has one."""

    def __init__(self, lookup: Lookup) -> None:
        self.lookup = lookup


def pure(function: Callable[..., Any], *arguments: Any, most: int = LARGE_LOOKUP) -> Any:
    """The value of a function that has no effects. It may raise `TooLargeError`."""
    if not any(map(is_symbolic, arguments)):
        for argument in arguments:
            require_inert(argument)
        if (result := _results(function, [arguments])[0]) is FAULT:
            flow().throw()
        return result
    listed = Listed(lookup_of(made := Symbolic().made_by(function, *map(_fixed, arguments)), most))
    listed.recipe = made.recipe
    listed.depth = made.depth
    lookup = listed.lookup
    faults = [entry is FAULT for entry in lookup.values]
    flow().fail(lookup.look_up(faults) != 0)
    return simplest(listed)


def simplest(listed: Listed) -> Any:
    """As machine numbers or tuples of them, where those are exact."""
    lookup = listed.lookup
    if not (real := [entry for entry in lookup.values if entry is not FAULT]):
        flow().throw()
    first = real[0]
    types = frozenset(map(type, real))
    if all(entry is first for entry in real):
        return first
    if len(types) == 1 and isinstance(first, tuple) and all(len(e) == len(first) for e in real):
        parts = (pure(operator.itemgetter(place), listed) for place in range(len(first)))
        return tuple.__new__(type(first), parts)
    if not types <= set(TYPES):
        return listed
    ints = [int(entry) for entry in real if type(entry) not in FLOATS]
    if max(map(abs, ints), default=0) > (EXACT_IN_A_FLOAT if types & FLOATS else LARGEST_INT):
        return listed
    filled = [first if entry is FAULT else entry for entry in lookup.values]
    lanes = lift(lookup.look_up(filled, np.float64 if types & FLOATS else np.int64))
    tag = lookup.look_up([TYPES.index(type(entry)) for entry in filled])
    return Num(lanes, types, tag, (min(ints), max(ints)) if ints else None).made_by(_itself, listed)


def parted(listed: Listed) -> Any:
    """As `Cases`: machine numbers together, tuples by shape, and anything else on its own."""

    def shape(entry: Any) -> object:
        if isinstance(entry, tuple):
            return type(entry), len(entry)
        if type(entry) in TYPES and (type(entry) in FLOATS or abs(entry) <= EXACT_IN_A_FLOAT):
            return "number"
        return (type(entry), entry) if type(entry) in (str, int) else id(entry)

    found = []
    for guard, own in groups_in(listed.lookup, shape, _MOST_CASES):
        first = next(entry for entry in own if entry is not FAULT)
        is_one = not (shape(first) == "number" or isinstance(first, tuple))
        part = Listed(Lookup(listed.lookup.axes, own))
        found.append((guard, first if is_one else flow().under(guard, simplest, part)))
    return Cases(found)


def groups_in(
    lookup: Lookup, group_of: Callable[[Any], object], most: int
) -> list[tuple[Mask, list[Any]]]:
    """For each group: its lanes, and the entries with all the others made faults."""
    numbers: dict[object, int] = {}
    groups = [
        -1 if e is FAULT else numbers.setdefault(group_of(e), len(numbers)) for e in lookup.values
    ]
    if len(numbers) > most:
        raise TooLargeError
    lanes = lookup.look_up(groups)
    return [
        (
            lanes == number,
            [e if g == number else FAULT for e, g in zip(lookup.values, groups, strict=True)],
        )
        for number in numbers.values()
    ]


def lookup_of(value: Any, most: int = LARGE_LOOKUP) -> Lookup:
    """By the ints that it is nearest made of, or by the furthest, whichever takes fewer entries."""
    value = _fixed(value)
    options = []
    for is_deep in False, True:
        if (axes := _axes(value, is_deep)) is not None:
            options.append((math.prod(map(_length, axes)), is_deep))
    if not options or min(options)[0] > most:
        raise TooLargeError
    return _lookup(value, min(options)[1])


def _fixed(value: Any) -> Any:
    """With a recipe, and safe from later changes to a list."""
    if isinstance(value, tuple) and is_symbolic(value):
        return Symbolic().made_by(
            lambda *parts: tuple.__new__(type(value), parts), *map(_fixed, value)
        )
    if isinstance(value, Cases):
        (guard, first), *rest = value.cases
        others = _fixed(Cases(rest) if len(rest) > 1 else rest[0][1])
        return Symbolic().made_by(pick, number(guard, bool), _fixed(first), others)
    if isinstance(value, Collection):
        if (recipe := value.as_it_stands()) is None:
            raise TooLargeError
        return Symbolic().made_by(recipe[0], *map(_fixed, recipe[1]))
    return value


def _own_axes(value: Symbolic, is_deep: bool) -> Sequence[Lanes] | None:
    """None if it is to be made from its recipe."""
    if is_deep and value.recipe:
        return None
    if isinstance(value, Listed):
        return value.lookup.axes
    if not isinstance(value, Num) or value.lanes.is_real:
        return None
    if value.recipe and _length(value.lanes) > SMALL_LOOKUP:
        return None
    return [value.lanes, value.tag] if isinstance(value.tag, Lanes) else [value.lanes]


def _axes(value: Any, is_deep: bool) -> Sequence[Lanes] | None:
    if not isinstance(value, Symbolic):
        return []
    if (key := ("axes", value, is_deep)) not in flow().memo:
        axes = _own_axes(value, is_deep)
        if axes is None and value.recipe:
            parts = [_axes(argument, is_deep) for argument in value.recipe[1]]
            if all(part is not None for part in parts):
                axes = list({id(axis): axis for part in parts for axis in part or ()}.values())
        flow().memo[key] = axes
    return flow().memo[key]  # type: ignore[no-any-return]


def _lookup(value: Any, is_deep: bool) -> Lookup:
    if not isinstance(value, Symbolic):
        require_inert(value)
        return Lookup([], [value])
    if (key := ("lookup", value, is_deep)) not in flow().memo:
        flow().check_size()
        flow().memo[key] = _new_lookup(value, is_deep)
    return flow().memo[key]  # type: ignore[no-any-return]


def _new_lookup(value: Any, is_deep: bool) -> Lookup:
    if (axes := _own_axes(value, is_deep)) is None:
        (function, arguments) = value.recipe
        axes = _axes(value, is_deep) or []
        columns = [_lookup(argument, is_deep).spread_over(axes) for argument in arguments]
        return Lookup(
            axes, _results(function, list(zip(*columns, strict=True)) if columns else [()])
        )
    if isinstance(value, Listed):
        return value.lookup
    tags = range(value.tag.least, value.tag.most + 1) if len(axes) > 1 else [value.tag]
    numbers = range(value.lanes.least, value.lanes.most + 1)
    return Lookup(
        axes, [TYPES[t](n) if TYPES[t] in value.types else FAULT for n in numbers for t in tags]
    )


def _results(function: Callable[..., Any], rows: Sequence[Sequence[Any]]) -> list[Any]:
    def result(row: Sequence[Any]) -> Any:
        # `pick` needs only one of its values to be real.
        if any(each is FAULT for each in (row[:1] if function is pick else row)):
            return FAULT
        try:
            return FAULT if function in _CAN_EXPLODE and _is_huge(function, row) else function(*row)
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


def _is_huge(function: Any, row: Sequence[Any]) -> bool:
    """Most entries are never used, so one that would take long is not worth waiting for."""
    if function is operator.mul:
        return any(
            hasattr(a, "__len__") and abs(b) > _MOST_BITS
            for a, b in (row, row[::-1])
            if type(b) is int
        )
    if function in (pow, operator.pow):
        if len(row) != 2 or not isinstance(row[0], int | Fraction):
            return False
        return bool(abs(row[1]) * (int(row[0]).bit_length() + 1) > _MOST_BITS)
    return bool(row[-1] > _MOST_BITS // 10)


def _length(axis: Lanes) -> int:
    return axis.most - axis.least + 1


def _itself(value: Any) -> Any:
    return value
