"""Python's operators, on any values."""

import operator as op
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import Enum
from itertools import islice

import numpy as np

from cfsim.compiler.arithmetic import COMPARISONS, assumed_small, from_c_library, on_machine
from cfsim.compiler.flow import (
    NOTHING,
    Mask,
    RefusalError,
    both,
    either,
    flow,
    in_all,
    in_any,
    unless,
)
from cfsim.compiler.inert import require_inert
from cfsim.compiler.lookups import SMALL_LOOKUP, Listed, TooLargeError, pure, split_into_cases
from cfsim.compiler.values import (
    TYPES,
    Cases,
    Collection,
    Entry,
    Num,
    Operation,
    Symbolic,
    Unusable,
    Value,
    for_each_case,
    is_symbolic,
    number,
)
from cfsim.simd.lanes import Number

MOST_ELEMENTS = 4000
_QUICK_LOOKUP = 64  # a lookup among this many values is quicker than a division
_FEW_ELEMENTS = 3  # comparing with this many values is quicker than a lookup


def apply(operation: Operation, *values: Value) -> Value:
    """Apply an operator or a pure function, in the quickest way that is exact."""
    return for_each_case(lambda *each: _apply(operation, each), *values)


def _apply(operation: Operation, values: tuple[Value, ...]) -> Value:
    if not any(map(is_symbolic, values)):
        return pure(operation, *values)
    for value in values:  # numpy's operators come before those of a list
        if isinstance(value, Collection) and value.kind is np.ndarray:
            result = value.operate(operation, *values)
            return _by_quickest_way(operation, values) if result is NOTHING else result
    tuples = [value for value in values if isinstance(value, tuple)]
    if len(tuples) == len(values):
        if operation in COMPARISONS:
            return number(compared(operation, *tuples), bool)
        if operation is op.add:
            return (*tuples[0], *tuples[1])
    is_binary_operator = getattr(operation, "__module__", "") == "_operator" and len(values) == 2
    if is_binary_operator:
        if not any(isinstance(value, Listed) for value in values):
            for value in values:
                if isinstance(value, Collection):
                    return value.operate(operation, *values)
        has_word = any(value is None or type(value) is str for value in values)
        has_number = any(isinstance(value, Num | tuple) for value in values)
        if operation in (op.eq, op.ne) and has_word and has_number:
            return operation is op.ne
    return _by_quickest_way(operation, values)


def _by_quickest_way(operation: Operation, values: tuple[Value, ...]) -> Value:
    """Try machine instructions, lookups and the C library, in order of their speed."""
    if operation in (op.floordiv, op.mod) and isinstance(values[1], Num):
        with suppress(TooLargeError):
            return pure(operation, *values, most=_QUICK_LOOKUP)
    result = on_machine(operation, *values)
    if result is not NOTHING:
        return result
    with suppress(TooLargeError):
        return pure(operation, *values, most=SMALL_LOOKUP)
    result = from_c_library(operation, *values)
    if result is not NOTHING:
        return result
    with suppress(TooLargeError):
        return pure(operation, *values)
    simpler = [
        split_into_cases(each) if isinstance(each, Listed) else assumed_small(each)
        for each in values
    ]
    if all(new is old for new, old in zip(simpler, values, strict=True)):
        raise TooLargeError(operation)
    return apply(operation, *simpler)


def holds(comparison: Operation, left: Value, right: Value) -> Mask:
    """Return the lanes in which a comparison is true."""
    return truth(apply(comparison, left, right))


def plainly(work: Callable[..., Value], *values: Value) -> Value:
    """Call `work` as `for_each_case` does, with `Listed` values split into cases too."""

    def on_one_case(*each: Value) -> Value:
        if any(isinstance(value, Listed) for value in each):
            return plainly(
                work, *(split_into_cases(v) if isinstance(v, Listed) else v for v in each)
            )
        return work(*each)

    return for_each_case(on_one_case, *values)


def truth(value: Value) -> Mask:
    """Return the lanes in which `if value:` would hold."""
    if isinstance(value, Cases):
        return truth(for_each_case(lambda each: number(truth(each), bool), value))
    if isinstance(value, Num):
        is_mask = not value.lanes.is_real and value.lanes.bits == 1
        return value.lanes if is_mask else value.lanes != 0
    if isinstance(value, Collection):
        return value.truth()
    if isinstance(value, tuple):
        return len(value) > 0
    if isinstance(value, Symbolic) and not isinstance(value, Listed | Unusable):
        return True  # a function or a view
    if isinstance(value, bool):
        return value
    return truth(apply(bool, value))


def equal(a: Value, b: Value) -> Mask:
    """Compare two elements as a list does.

    There an object equals itself even if it is NaN. Lanes have no identity, so NaN faults.
    """
    for value in a, b:
        if isinstance(value, Num) and value.lanes.is_real:
            flow().fail(value.lanes != value.lanes)
    return a is b or holds(op.eq, a, b)


def compared(operation: Operation, left: tuple[Value, ...], right: tuple[Value, ...]) -> Mask:
    """Compare two tuples. The first elements that differ decide, or else the lengths."""
    if operation in (op.eq, op.ne):
        same = len(left) == len(right) and in_all(map(equal, left, right))
        return same if operation is op.eq else unless(same)
    decided: Mask = False
    all_equal: Mask = True
    for a, b in zip(left, right, strict=False):
        same = equal(a, b)
        differs = both(all_equal, unless(same))
        is_in_order = flow().test_under(differs, holds, operation, a, b)
        decided = either(decided, both(differs, is_in_order))
        all_equal = both(all_equal, same)
    return either(decided, both(all_equal, bool(operation(len(left), len(right)))))


def identical(a: Value, b: Value) -> Value:
    """Compile `is`, for those objects of which there is only one."""

    def on_one_case(a: Value, b: Value) -> Value:
        if not any(v is None or isinstance(v, bool | Enum | type) for v in (a, b)):
            raise RefusalError(
                "`is` on something other than None, True or False", "Use == instead."
            )
        if isinstance(a, Listed) or isinstance(b, Listed):
            return pure(op.is_, a, b)
        for one, other in (a, b), (b, a):
            if isinstance(one, Num) and type(other) is bool:
                return number(both(one.tag == TYPES.index(bool), one.lanes == other), bool)
        return a is b

    return for_each_case(on_one_case, a, b)


def entries_of(value: Value) -> Iterator[Entry]:
    """List the elements of anything that can be looped over. Some may have no known place."""
    if isinstance(value, Collection):
        return value.entries()
    if isinstance(value, Listed):
        return entries_of(split_into_cases(value))
    if isinstance(value, Cases):
        return _entries_of_cases(value)
    if isinstance(value, Unusable):
        raise value.refusal
    if not isinstance(value, tuple | Symbolic):
        require_inert(value)
    if not isinstance(value, Iterable) or (isinstance(value, np.ndarray) and not value.ndim):
        flow().throw()
    elements = list(islice(value, MOST_ELEMENTS + 1))
    if len(elements) > MOST_ELEMENTS:
        raise RefusalError(
            f"a loop over more than {MOST_ELEMENTS:,} items",
            "Look the answer up in a list or a dict.",
        )
    return (Entry(True, element) for element in elements)


def _entries_of_cases(value: Cases) -> Iterator[Entry]:
    parts = []
    for guard, case in value.cases:
        entries = flow().under(guard, lambda each: list(entries_of(each)), case)
        if entries is not NOTHING:
            parts.append((guard, entries))
    return (entry.within(guard) for guard, entries in parts for entry in entries)


def in_order(value: Value) -> Iterator[Entry]:
    """List the elements, and refuse any whose place is not known."""
    for entry in entries_of(value):
        if entry.unknown_order:
            raise entry.unknown_order
        yield entry


def count_of(masks: Iterable[Mask]) -> Value:
    """Count, in each lane, the masks that it is in."""
    count: Number = 0
    for mask in masks:
        count = count + mask
    return number(count, int)


def length_of(value: Value) -> Value:
    if isinstance(value, Collection):
        return value.length()
    return len(value) if isinstance(value, tuple) else pure(len, value)


def contains(whole: Value, value: Value) -> Value:
    """Compile `value in whole`."""
    return for_each_case(lambda *each: number(_contains(*each), bool), whole, value)


def _contains(whole: Value, value: Value) -> Mask:
    if isinstance(whole, Collection):
        return whole.contains(value)
    is_compared = isinstance(whole, tuple) and (is_symbolic(whole) or len(whole) <= _FEW_ELEMENTS)
    if not is_compared:
        try:
            return truth(pure(op.contains, whole, value, most=SMALL_LOOKUP))
        except TooLargeError:
            if isinstance(whole, Listed):
                return truth(contains(split_into_cases(whole), value))
            if isinstance(whole, str | np.ndarray | Symbolic) or isinstance(value, Collection):
                raise
    return found_among(entries_of(whole), value)


def found_among(entries: Iterable[Entry], value: Value) -> Mask:
    return in_any(both(entry.guard, equal(entry.value, value)) for entry in entries)
