"""Python's operators, on any values."""

import operator as op
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import Enum
from functools import reduce
from itertools import islice
from typing import Any

import numpy as np

from cfsim.compiler.arithmetic import COMPARISONS, assumed_small, from_c_library, on_machine
from cfsim.compiler.flow import NOTHING, Mask, RefusalError, both, either, flow, unless
from cfsim.compiler.inert import require_inert
from cfsim.compiler.lookups import SMALL_LOOKUP, Listed, TooLargeError, parted, pure
from cfsim.compiler.values import (
    TYPES,
    Cases,
    Collection,
    Entry,
    Num,
    Symbolic,
    Unusable,
    for_each_case,
    is_symbolic,
    number,
)

MOST_ELEMENTS = 4000
_QUICK_LOOKUP = 64  # entries; a lookup among so few is quicker than a division


def apply(operation: Any, *values: Any) -> Any:
    """An operator or a pure function, by the quickest way that is exact."""
    return for_each_case(lambda *each: _apply(operation, each), *values)


def _apply(operation: Any, values: tuple[Any, ...]) -> Any:
    if not any(map(is_symbolic, values)):
        return pure(operation, *values)
    if operation in COMPARISONS and all(isinstance(value, tuple) for value in values):
        return number(compared(operation, *values), bool)
    if operation is op.add and all(isinstance(value, tuple) for value in values):
        return (*values[0], *values[1])
    if getattr(operation, "__module__", "") == "_operator" and len(values) == 2:
        for value in values:
            if isinstance(value, Collection) and not any(isinstance(v, Listed) for v in values):
                return value.operate(operation, *values)
        has_word = any(value is None or type(value) is str for value in values)
        has_number = any(isinstance(value, Num | tuple) for value in values)
        if operation in (op.eq, op.ne) and has_word and has_number:
            return operation is op.ne
    if operation in (op.floordiv, op.mod) and isinstance(values[1], Num):
        with suppress(TooLargeError):
            return pure(operation, *values, most=_QUICK_LOOKUP)
    if (result := on_machine(operation, *values)) is not NOTHING:
        return result
    with suppress(TooLargeError):
        return pure(operation, *values, most=SMALL_LOOKUP)
    if (result := from_c_library(operation, *values)) is not NOTHING:
        return result
    with suppress(TooLargeError):
        return pure(operation, *values)
    simpler = [parted(v) if isinstance(v, Listed) else assumed_small(v) for v in values]
    if all(a is b for a, b in zip(simpler, values, strict=True)):
        raise TooLargeError(operation)
    return apply(operation, *simpler)


def plainly(work: Callable[..., Any], *values: Any) -> Any:
    """`work`, which is then given neither `Cases` nor `Listed` values."""

    def on_one_case(*each: Any) -> Any:
        if any(isinstance(value, Listed) for value in each):
            return plainly(work, *(parted(v) if isinstance(v, Listed) else v for v in each))
        return work(*each)

    return for_each_case(on_one_case, *values)


def truth(value: Any) -> Mask:
    if isinstance(value, Cases):
        return truth(for_each_case(lambda each: number(truth(each), bool), value))
    if isinstance(value, Num):
        return (
            value.lanes if not value.lanes.is_real and value.lanes.bits == 1 else value.lanes != 0
        )
    if isinstance(value, Collection):
        return value.truth()
    if isinstance(value, tuple):
        return len(value) > 0
    if isinstance(value, Symbolic) and not isinstance(value, Listed | Unusable):
        return True
    return value if type(value) is bool else truth(apply(bool, value))


def equal(a: Any, b: Any) -> Mask:
    """As between elements, where an object equals itself even if it is NaN."""
    for value in a, b:
        if isinstance(value, Num) and value.lanes.is_real:
            flow().fail(value.lanes != value.lanes)
    return a is b or truth(apply(op.eq, a, b))


def compared(operation: Any, left: tuple[Any, ...], right: tuple[Any, ...]) -> Mask:
    """Two tuples. The first elements that differ decide."""
    if operation in (op.eq, op.ne):
        same = len(left) == len(right) and reduce(both, map(equal, left, right), True)
        return same if operation is op.eq else unless(same)
    decided = False
    all_equal = True
    for a, b in zip(left, right, strict=False):
        same = equal(a, b)
        differs = both(all_equal, unless(same))
        if (
            order := flow().under(differs, lambda a=a, b=b: truth(apply(operation, a, b)))
        ) is not NOTHING:
            decided = either(decided, both(differs, order))
        all_equal = both(all_equal, same)
    return either(decided, both(all_equal, operation(len(left), len(right))))


def identical(a: Any, b: Any) -> Any:
    """`is`, for those objects of which there is only one."""

    def on_one_case(a: Any, b: Any) -> Any:
        if not any(v is None or isinstance(v, bool | Enum | type) for v in (a, b)):
            raise RefusalError(
                "`is` on something other than None, True or False", "Use == instead."
            )
        if isinstance(a, Listed) or isinstance(b, Listed):
            return pure(op.is_, a, b)
        lanes, other = (a, b) if isinstance(a, Num) else (b, a)
        if isinstance(lanes, Num) and type(other) is bool:
            return number(both(lanes.tag == TYPES.index(bool), lanes.lanes == other), bool)
        return a is b

    return for_each_case(on_one_case, a, b)


def entries_of(value: Any) -> Iterator[Entry]:
    """The elements of anything that can be looped over. Some may have no known place."""
    if isinstance(value, Collection):
        return value.entries()
    if isinstance(value, Listed):
        return entries_of(parted(value))
    if isinstance(value, Cases):
        parts = [(g, flow().under(g, lambda v=v: list(entries_of(v)))) for g, v in value.cases]
        return (
            e._replace(guard=both(g, e.guard))
            for g, part in parts
            if part is not NOTHING
            for e in part
        )
    if isinstance(value, Unusable):
        raise value.refusal
    if not isinstance(value, tuple | Symbolic):
        require_inert(value)
    if not isinstance(value, Iterable) or (isinstance(value, np.ndarray) and not value.ndim):
        flow().throw()
    if len(elements := list(islice(value, MOST_ELEMENTS + 1))) > MOST_ELEMENTS:
        raise RefusalError(
            f"a loop over more than {MOST_ELEMENTS:,} things",
            "Look the answer up in a list or a dict.",
        )
    return (Entry(True, element) for element in elements)


def in_order(value: Any) -> Iterator[Entry]:
    for entry in entries_of(value):
        if entry.disorder:
            raise entry.disorder
        yield entry


def count_of(masks: Iterable[Mask]) -> Any:
    return number(sum(masks, 0), int)


def length_of(value: Any) -> Any:
    if isinstance(value, Collection):
        return value.length()
    return len(value) if isinstance(value, tuple) else pure(len, value)


def contains(whole: Any, value: Any) -> Any:
    return for_each_case(lambda *each: number(_contains(*each), bool), whole, value)


def _contains(whole: Any, value: Any) -> Mask:
    if isinstance(whole, Collection):
        return whole.contains(value)
    if not (isinstance(whole, tuple) and (is_symbolic(whole) or len(whole) <= 3)):
        try:
            return truth(pure(op.contains, whole, value, most=SMALL_LOOKUP))
        except TooLargeError:
            if isinstance(whole, Listed):
                return truth(contains(parted(whole), value))
            if isinstance(whole, str | np.ndarray | Symbolic) or isinstance(value, Collection):
                raise
    return found_among(entries_of(whole), value)


def found_among(entries: Iterable[Entry], value: Any) -> Mask:
    found = False
    for entry in entries:
        found = either(found, both(entry.guard, equal(entry.value, value)))
    return found
