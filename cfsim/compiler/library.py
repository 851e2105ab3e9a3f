"""The builtins and library functions that take or make collections."""

import heapq
import itertools
import math
import operator as op
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from typing import TypeVar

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
from cfsim.compiler.inert import is_plain_mapping
from cfsim.compiler.lists import Items, Local, Stream, drained, kind_of
from cfsim.compiler.lookups import pure
from cfsim.compiler.mappings import KeyedCells, cells_from, members_of
from cfsim.compiler.operators import (
    apply,
    entries_of,
    equal,
    holds,
    in_order,
    length_of,
    plainly,
    truth,
)
from cfsim.compiler.ordering import extreme, sorted_list
from cfsim.compiler.rows import Rows, can_loop, first_where, numbered, rows_of, stream_of
from cfsim.compiler.sums import total_of
from cfsim.compiler.values import (
    TYPES,
    Case,
    Entry,
    Num,
    Operation,
    Symbolic,
    Value,
    for_each_case,
    is_symbolic,
    merge,
    merge_all,
    number,
    unknown_order_among,
    whole_number_in,
)
from cfsim.simd.lanes import lift

_WIDEST_RANGE = 2**15 - 1
_FURTHEST_START = 2**31  # of `enumerate`

T = TypeVar("T")


def _any(iterable: Value, wanted: bool = True) -> Mask:
    """Return the lanes in which some element has the wanted truth value."""
    if can_loop(iterable):
        return first_where(iterable, lambda entry: _has_truth(entry, wanted))[0]
    found: Mask = False
    entries = entries_of(iterable)
    while found is not True:
        entry = _next_entry(entries, unless(found))
        if entry is None:
            break
        if entry.unknown_order:
            with flow().without_effects(entry.unknown_order):
                rest = [entry, *entries]
            for each in rest:
                found = either(found, _has_truth(each, wanted))
            break
        found = either(found, _has_truth(entry, wanted))
    return found


def _next_entry(entries: Iterator[Entry], lanes: Mask) -> Entry | None:
    """Make the next element in those lanes alone, since Python stops once it has its answer."""
    entry = flow().under(lanes, lambda: next(entries, None))
    return None if entry is NOTHING else entry


def _has_truth(entry: Entry, wanted: bool) -> Mask:
    is_true = flow().under(entry.guard, truth, entry.value)
    if is_true is NOTHING:
        return False
    return both(entry.guard, is_true if wanted else unless(is_true))


def _next(stream: Value, default: Value = NOTHING, /) -> Value:
    if not isinstance(stream, Stream):
        raise RefusalError("next() on anything but an unused generator", "Index a list instead.")
    if can_loop(stream):
        found = [first_where(stream, lambda entry: entry.guard)]
    else:
        found = _up_to_a_first(stream)
    if default is NOTHING:
        flow().fail(unless(in_any(lanes for lanes, _ in found)))
    return merge_all([*found, (True, default)])


def _up_to_a_first(stream: Stream) -> list[Case]:
    """List elements until every lane has at least one."""
    found = []
    seen: Mask = False
    entries = in_order(stream)
    while seen is not True:
        entry = _next_entry(entries, unless(seen))
        if entry is None:
            break
        found.append((entry.guard, entry.value))
        seen = either(seen, entry.guard)
    return found


def _range(*bounds: Value) -> Value:
    if not is_symbolic(bounds):
        return pure(range, *bounds)
    if len(bounds) == 1:
        bounds = (0, *bounds)
    step = bounds[2] if len(bounds) > 2 else 1
    if is_symbolic(step) or step not in (1, -1):
        raise RefusalError(
            "a range with a step, between numbers that depend on the position",
            "Use a step of 1, and multiply.",
        )
    start = lift(whole_number_in(bounds[0], -_WIDEST_RANGE, _WIDEST_RANGE))
    stop = lift(whole_number_in(bounds[1], -_WIDEST_RANGE, _WIDEST_RANGE))
    widest = range(start.least, stop.most) if step == 1 else range(start.most, stop.least, -1)

    def inside(n: Value) -> Mask:
        return both(start <= n, stop > n) if step == 1 else both(start >= n, stop < n)

    return Items(range, (Entry(inside(entry.value), entry.value) for entry in entries_of(widest)))


def _enumerate(iterable: Value, start: Value = 0) -> Stream:
    return numbered(iterable, whole_number_in(start, -_FURTHEST_START, _FURTHEST_START))


def _zip(*iterables: Value, strict: Value = False) -> Stream:
    lists = [Items(list, drained(each)) for each in iterables]
    for other in lists[1:]:
        flow().fail(both(truth(strict), unless(equal(other.length(), lists[0].length()))))
    most = min((len(list(each.entries())) for each in lists), default=0)
    rows = zip(*(each.packed(most) for each in lists), strict=True)
    return Stream(map(_together, rows))


def _together(entries: Sequence[Entry]) -> Entry:
    """Make a tuple of some elements, in the lanes that have them all."""
    guard = in_all(entry.guard for entry in entries)
    values = tuple(entry.value for entry in entries)
    return Entry(guard, values, unknown_order_among(entries))


def _each(function: Callable[[Value], T], entries: Iterator[Entry]) -> Iterator[tuple[Entry, T]]:
    """Call a function on each element, in the lanes that have it."""
    for entry in entries:
        with flow().without_effects(entry.unknown_order):
            result = flow().under(entry.guard, function, entry.value)
        if result is not NOTHING:
            yield entry, result


def _map(function: Value, *iterables: Value) -> Stream:
    def on_element(element: Value) -> Value:
        return flow().call(function, element)

    def on_row(row: Value) -> Value:
        assert isinstance(row, tuple)
        return flow().call(function, *row)

    if len(iterables) == 1:
        results = _each(on_element, entries_of(iterables[0]))
    else:
        results = _each(on_row, _zip(*iterables).entries())
    return Stream(entry._replace(value=result) for entry, result in results)


def _filter(test: Value, iterable: Value) -> Stream:
    def passes(value: Value) -> Mask:
        return truth(value if test is None else flow().call(test, value))

    results = _each(passes, entries_of(iterable))
    return Stream(entry.only_if(lanes) for entry, lanes in results)


def _reversed(sequence: Value) -> Stream:
    if not isinstance(sequence, Items | KeyedCells | tuple | list | range):
        raise RefusalError("reversed() on this kind of value", "Make it a list first.")
    if isinstance(sequence, Rows) and sequence.can_loop:
        return stream_of(sequence.backwards())
    return Stream(reversed(list(entries_of(sequence))))


def _tuple(iterable: Value = (), /) -> Value:
    """Make a real tuple, if it is as long in every lane."""
    made = rows_of(tuple, iterable)
    recipe = None if isinstance(made, Rows) else made.as_it_stands()
    return made if recipe is None else tuple(recipe.arguments)


def _dict(source: Value = (), /, **named: Value) -> KeyedCells:
    return cells_from(dict, [*pairs_in(source), *pairs_in(named)])


def _from_keys(keys: Value, value: Value = None, /) -> KeyedCells:
    pairs = (entry._replace(value=(entry.value, value)) for entry in entries_of(keys))
    return cells_from(dict, pairs)


def pairs_in(source: Value) -> list[Entry]:
    """List the keys and values that `dict(source)` would take."""
    if isinstance(source, KeyedCells):
        return list(source.items().entries())
    if is_plain_mapping(source):
        return [Entry(True, pair) for pair in source.items()]
    return [entry._replace(value=tuple(unpacked(entry.value, 2))) for entry in entries_of(source)]


def unpacked(value: Value, count: int) -> list[Value]:
    """Return a value's elements, as `a, b = value` does. Lanes with another count fault."""
    if isinstance(value, tuple) and len(value) == count:
        return list(value)
    whole = Items(list, drained(value))
    flow().fail(unless(equal(whole.length(), count)))
    return [entry.value for entry in whole.packed(count)]


def _counter(counted: Value = (), /) -> KeyedCells:
    counter = KeyedCells(Counter)
    counter.update(counted)
    return counter


def _defaultdict(factory: Value, /) -> KeyedCells:
    for kind in int, float, bool, list, set:
        if factory is kind:
            return KeyedCells(defaultdict, kind)
    raise RefusalError("a defaultdict of anything but int, float, list or set", "Use dict.get.")


def _product(iterable: Value, /, *, start: Value = 1) -> Value:
    product = start
    for entry in in_order(iterable):
        multiplied = flow().under(entry.guard, apply, op.mul, product, entry.value)
        product = merge(entry.guard, multiplied, product)
    return product


def _fold(function: Value, iterable: Value, *initial: Value) -> Value:
    seen: Mask = bool(initial)
    result = initial[0] if initial else NOTHING
    for entry in in_order(iterable):
        step = flow().under(both(seen, entry.guard), flow().call, function, result, entry.value)
        result = merge(entry.guard, merge(seen, step, entry.value), result)
        seen = either(seen, entry.guard)
    flow().fail(unless(seen))
    return result


def _chain(*parts: Value) -> Stream:
    return Stream(entry for part in parts for entry in entries_of(part))


def _chain_from(parts: Value) -> Stream:
    return Stream(
        Entry(
            both(outer.guard, inner.guard), inner.value, outer.unknown_order or inner.unknown_order
        )
        for outer, inners in _each(drained, entries_of(parts))
        for inner in inners
    )


def _every_mix(*parts: Value) -> Stream:
    entries = [list(entries_of(part)) for part in parts]
    return Stream(map(_together, itertools.product(*entries)))


def _selections(select: Callable[..., Iterable[Sequence[Entry]]], part: Value, r: Value) -> Stream:
    """Compile `combinations` or `permutations`."""
    entries = list(in_order(part))
    if is_symbolic(r):
        raise RefusalError(
            "combinations of a size that depends on the position", "Use a fixed size."
        )
    return Stream(map(_together, select(entries, r)))


def _isinstance(value: Value, kinds: Value) -> Value:
    def on_one_case(value: Value) -> Value:
        if isinstance(value, Num):
            masks = (
                value.tag == TYPES.index(kind)
                for kind in value.types
                if pure(issubclass, kind, kinds)
            )
            return number(in_any(masks), bool)
        if isinstance(value, Symbolic) and not isinstance(value, Local):
            raise RefusalError("isinstance() on this kind of value", "Remove the type check.")
        return pure(issubclass, kind_of(value), kinds)

    return plainly(on_one_case, value)


def _first_few(reverse: bool, count: Value, iterable: Value, key: Value = None) -> Value:
    """Compile `nlargest` or `nsmallest`."""
    flow().fail(holds(op.lt, count, 1))  # then Python would not even look at the elements
    return sorted_list(iterable, key=key, reverse=reverse).item(slice(count))


def most_common(counter: KeyedCells, count: Value = None) -> Value:
    ranked = sorted_list(counter.items(), key=op.itemgetter(1), reverse=True)
    return ranked if count is None else ranked.item(slice(extreme(op.gt, count, 0)))


# A call is checked against the signature here, so the parameters' names matter.
BUILTINS: dict[Operation, Callable[..., Value]] = {
    len: lambda value, /: for_each_case(length_of, value),
    bool: lambda value=False, /: number(truth(value), bool),
    any: lambda iterable, /: number(_any(iterable), bool),
    all: lambda iterable, /: number(unless(_any(iterable, wanted=False)), bool),
    sum: total_of,
    min: partial(extreme, op.lt),
    max: partial(extreme, op.gt),
    sorted: sorted_list,
    next: _next,
    iter: lambda iterable, /: stream_of(iterable),
    range: _range,
    enumerate: _enumerate,
    zip: _zip,
    map: _map,
    filter: _filter,
    reversed: _reversed,
    divmod: lambda a, b, /: (apply(op.floordiv, a, b), apply(op.mod, a, b)),
    isinstance: _isinstance,
    list: lambda iterable=(), /: rows_of(list, iterable),
    tuple: _tuple,
    set: lambda iterable=(), /: members_of(set, iterable),
    frozenset: lambda iterable=(), /: members_of(frozenset, iterable),
    dict: _dict,
    dict.fromkeys: _from_keys,
    Counter: _counter,
    defaultdict: _defaultdict,
    math.prod: _product,
    reduce: _fold,
    heapq.nlargest: partial(_first_few, True),
    heapq.nsmallest: partial(_first_few, False),
    itertools.chain: _chain,
    itertools.chain.from_iterable: _chain_from,
    itertools.product: _every_mix,
    itertools.combinations: partial(_selections, itertools.combinations),
    itertools.permutations: partial(_selections, itertools.permutations),
}
