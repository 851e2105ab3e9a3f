"""The builtins and library functions that take or make collections."""

import heapq
import itertools
import math
import operator as op
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import Any

from cfsim.compiler.flow import NOTHING, Mask, RefusalError, both, either, flow, unless
from cfsim.compiler.inert import MAPPINGS
from cfsim.compiler.lists import Items, Local, Stream, drained
from cfsim.compiler.lookups import pure
from cfsim.compiler.mappings import Cells, Members, cells_from
from cfsim.compiler.operators import apply, entries_of, equal, in_order, length_of, plainly, truth
from cfsim.compiler.ordering import extreme, sorted_list
from cfsim.compiler.sums import total_of
from cfsim.compiler.values import (
    TYPES,
    Entry,
    Num,
    Symbolic,
    for_each_case,
    is_symbolic,
    merge,
    merge_all,
    number,
    whole_number_in,
)
from cfsim.simd.lanes import Number, lift

_WIDEST_RANGE = 2**15 - 1


def _any(iterable: Any, wanted: bool = True) -> Mask:
    found = False
    entries = entries_of(iterable)
    while found is not True:
        # Python makes no more elements once it has its answer.
        entry = flow().under(unless(found), next, entries, None)
        if entry is None or entry is NOTHING:
            break
        if entry.disorder:
            with flow().without_effects(entry.disorder):
                rest = [entry, *entries]
            return reduce(either, (_is(each, wanted) for each in rest), found)
        found = either(found, _is(entry, wanted))
    return found


def _is(entry: Entry, wanted: bool) -> Mask:
    is_true = flow().under(entry.guard, truth, entry.value)
    return (
        False if is_true is NOTHING else both(entry.guard, is_true if wanted else unless(is_true))
    )


def _next(stream: Any, default: Any = NOTHING, /) -> Any:
    if not isinstance(stream, Stream):
        raise RefusalError(
            "next() on something other than a new generator", "Index a list instead."
        )
    found = []
    seen = False
    entries = in_order(stream)
    while (
        seen is not True
        and (entry := flow().under(unless(seen), next, entries, None))
        and entry is not NOTHING
    ):
        found.append((entry.guard, entry.value))
        seen = either(seen, entry.guard)
    if default is NOTHING:
        flow().fail(unless(seen))
    return merge_all([*found, (True, default)])


def _range(*bounds: Any) -> Any:
    if not is_symbolic(bounds):
        return pure(range, *bounds)
    start, stop, step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    if is_symbolic(step) or step not in (1, -1):
        raise RefusalError(
            "a range with a step, between numbers that depend on the position",
            "Use a step of 1, and multiply.",
        )
    first, last = (
        lift(whole_number_in(end, -_WIDEST_RANGE, _WIDEST_RANGE)) for end in (start, stop)
    )
    numbers = range(first.least, last.most) if step == 1 else range(first.most, last.least, -1)

    def inside(n: int) -> Mask:
        return both(first <= n, last > n) if step == 1 else both(first >= n, last < n)

    return Items(range, (Entry(inside(entry.value), entry.value) for entry in entries_of(numbers)))


def _enumerate(iterable: Any, start: Any = 0) -> Stream:
    def numbered(entries: Iterator[Entry], count: Number) -> Iterator[Entry]:
        for entry in entries:
            yield Entry(entry.guard, (number(count, int), entry.value))
            count = count + entry.guard

    return Stream(numbered(in_order(iterable), whole_number_in(start, -(2**31), 2**31)))


def _zip(*iterables: Any, strict: Any = False) -> Stream:
    columns = [Items(list, drained(each)) for each in iterables]
    for column in columns[1:]:
        flow().fail(both(truth(strict), unless(equal(column.length(), columns[0].length()))))
    most = min((len(list(column.entries())) for column in columns), default=0)
    rows = zip(*(column.packed(most) for column in columns), strict=True)
    return Stream(map(_together, rows))


def _together(entries: Any) -> Entry:
    disorder = next((entry.disorder for entry in entries if entry.disorder), None)
    return Entry(
        reduce(both, (e.guard for e in entries), True), tuple(e.value for e in entries), disorder
    )


def _each(function: Any, entries: Iterator[Entry]) -> Iterator[tuple[Entry, Any]]:
    for entry in entries:
        with flow().without_effects(entry.disorder):
            result = flow().under(entry.guard, function, entry.value)
        if result is not NOTHING:
            yield entry, result


def _map(function: Any, *iterables: Any) -> Stream:
    rows = entries_of(iterables[0] if len(iterables) == 1 else _zip(*iterables))
    results = _each(
        lambda row: flow().call(function, *([row] if len(iterables) == 1 else row)), rows
    )
    return Stream(entry._replace(value=result) for entry, result in results)


def _filter(test: Any, iterable: Any) -> Stream:
    results = _each(
        lambda value: truth(value if test is None else flow().call(test, value)),
        entries_of(iterable),
    )
    return Stream(entry._replace(guard=both(entry.guard, passes)) for entry, passes in results)


def _reversed(sequence: Any) -> Stream:
    if not isinstance(sequence, Items | Cells | tuple | list | range):
        raise RefusalError("reversed() on that", "Make it a list first.")
    return Stream(reversed(list(entries_of(sequence))))


def _tuple(iterable: Any = (), /) -> Any:
    made = Items(tuple, entries_of(iterable))
    return tuple(recipe[1]) if (recipe := made.as_it_stands()) else made


def pairs_in(source: Any) -> list[Entry]:
    if isinstance(source, Cells):
        return list(source.items().entries())
    if type(source) in MAPPINGS:
        return [Entry(True, pair) for pair in source.items()]
    return [entry._replace(value=tuple(unpacked(entry.value, 2))) for entry in entries_of(source)]


def unpacked(value: Any, count: int) -> list[Any]:
    if isinstance(value, tuple) and len(value) == count:
        return list(value)
    whole = Items(list, drained(value))
    flow().fail(unless(equal(whole.length(), count)))
    return [entry.value for entry in whole.packed(count)]


def _counter(counted: Any = (), /) -> Cells:
    (counter := Cells(Counter)).update(counted)
    return counter


def _defaultdict(factory: Any, /) -> Cells:
    if not any(factory is kind for kind in (int, float, bool, list, set)):
        raise RefusalError("a defaultdict of anything but int, float, list or set", "Use dict.get.")
    return Cells(defaultdict, factory)


def _product(iterable: Any, /, *, start: Any = 1) -> Any:
    for entry in in_order(iterable):
        start = merge(
            entry.guard, flow().under(entry.guard, apply, op.mul, start, entry.value), start
        )
    return start


def _fold(function: Any, iterable: Any, *initial: Any) -> Any:
    seen = bool(initial)
    result = initial[0] if initial else NOTHING
    for entry in in_order(iterable):
        step = flow().under(both(seen, entry.guard), flow().call, function, result, entry.value)
        result = merge(entry.guard, merge(seen, step, entry.value), result)
        seen = either(seen, entry.guard)
    flow().fail(unless(seen))
    return result


def _tuples(combine: Any, columns: list[list[Entry]], *arguments: Any) -> Stream:
    if is_symbolic(arguments):
        raise RefusalError(
            "combinations of a size that depends on the position", "Use a fixed size."
        )
    return Stream(map(_together, combine(*columns, *arguments)))


def _isinstance(value: Any, kinds: Any) -> Any:
    def on_one_case(value: Any) -> Any:
        if isinstance(value, Num):
            masks = (
                value.tag == TYPES.index(kind)
                for kind in value.types
                if pure(issubclass, kind, kinds)
            )
            return number(reduce(either, masks, False), bool)
        if isinstance(value, Symbolic) and not isinstance(value, Local):
            raise RefusalError("isinstance() on that", "Leave the test out.")
        return pure(issubclass, value.kind if isinstance(value, Local) else type(value), kinds)

    return plainly(on_one_case, value)


def _first_few(reverse: bool, count: Any, iterable: Any, key: Any = None) -> Any:
    flow().fail(truth(apply(op.lt, count, 1)))  # then Python would not even look at the elements
    return sorted_list(iterable, key=key, reverse=reverse).item(slice(count))


def most_common(counter: Cells, count: Any = None) -> Any:
    ranked = sorted_list(counter.items(), key=op.itemgetter(1), reverse=True)
    return ranked if count is None else ranked.item(slice(extreme(op.gt, count, 0)))


BUILTINS: dict[Any, Callable[..., Any]] = {
    len: lambda value, /: for_each_case(length_of, value),
    bool: lambda value=False, /: number(truth(value), bool),
    any: lambda iterable, /: number(_any(iterable), bool),
    all: lambda iterable, /: number(unless(_any(iterable, wanted=False)), bool),
    sum: total_of,
    min: partial(extreme, op.lt),
    max: partial(extreme, op.gt),
    sorted: sorted_list,
    next: _next,
    iter: lambda iterable, /: Stream(entries_of(iterable)),
    range: _range,
    enumerate: _enumerate,
    zip: _zip,
    map: _map,
    filter: _filter,
    reversed: _reversed,
    divmod: lambda a, b, /: (apply(op.floordiv, a, b), apply(op.mod, a, b)),
    isinstance: _isinstance,
    list: lambda iterable=(), /: Items(list, entries_of(iterable)),
    tuple: _tuple,
    set: lambda iterable=(), /: Members(set, entries_of(iterable)),
    frozenset: lambda iterable=(), /: Members(frozenset, entries_of(iterable)),
    dict: lambda source=(), /, **named: cells_from(dict, [*pairs_in(source), *pairs_in(named)]),
    dict.fromkeys: lambda keys, value=None, /: cells_from(
        dict, (e._replace(value=(e.value, value)) for e in entries_of(keys))
    ),
    Counter: _counter,
    defaultdict: _defaultdict,
    math.prod: _product,
    reduce: _fold,
    heapq.nlargest: partial(_first_few, True),
    heapq.nsmallest: partial(_first_few, False),
    itertools.chain: lambda *parts: Stream(entry for part in parts for entry in entries_of(part)),
    itertools.chain.from_iterable: lambda parts: Stream(
        inner._replace(
            guard=both(outer.guard, inner.guard), disorder=outer.disorder or inner.disorder
        )
        for outer, inners in _each(drained, entries_of(parts))
        for inner in inners
    ),
    itertools.product: lambda *parts: _tuples(
        itertools.product, [list(entries_of(p)) for p in parts]
    ),
    itertools.combinations: lambda part, r: _tuples(
        itertools.combinations, [list(in_order(part))], r
    ),
    itertools.permutations: lambda part, r: _tuples(
        itertools.permutations, [list(in_order(part))], r
    ),
}
