"""Sets, dicts and Counters: for every key that any lane may have, the lanes that do."""

import math
import operator as op
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import product
from typing import Any

from cfsim.compiler.arithmetic import COMPARISONS
from cfsim.compiler.flow import NOTHING, Mask, RefusalError, both, either, flow, unless
from cfsim.compiler.inert import MAPPINGS
from cfsim.compiler.lists import Items, Local, drained, item_of
from cfsim.compiler.lookups import FAULT, SMALL_LOOKUP, TooLargeError, groups_in, lookup_of, pure
from cfsim.compiler.operators import apply, count_of, entries_of, equal, found_among, truth
from cfsim.compiler.values import (
    Cases,
    Collection,
    Entry,
    Num,
    as_num,
    is_symbolic,
    merge,
    merge_all,
    number,
)

_MOST_KEYS = 400


def _set_order() -> RefusalError:
    return RefusalError(
        "a result that depends on the order of a set", "Put sorted(...) round the set."
    )


def _possible_keys(key: Any) -> list[tuple[Mask, Any]]:
    if not is_symbolic(key):
        pure(hash, key)
        return [(True, key)]
    if isinstance(key, Cases):
        cases = [(guard, flow().under(guard, _possible_keys, each)) for guard, each in key.cases]
        return [(both(g, mask), k) for g, keys in cases if keys is not NOTHING for mask, k in keys]
    if isinstance(key, Num) and key.types == {int} and key.lanes.most - key.lanes.least < 64:
        return [(equal(key, n), n) for n in range(key.lanes.least, key.lanes.most + 1)]
    try:
        lookup = lookup_of(key, SMALL_LOOKUP)
    except TooLargeError:
        parts = list(map(_possible_keys, key)) if isinstance(key, tuple) else []
        if not parts or math.prod(map(len, parts)) > _MOST_KEYS:
            raise RefusalError(
                "a key that can take too many values", "Use small ints or tiles as keys."
            ) from None
        mixes = (zip(*mix, strict=True) for mix in product(*parts))
        return [(reduce(both, masks), tuple.__new__(type(key), each)) for masks, each in mixes]
    groups = groups_in(lookup, lambda entry: (type(entry), repr(entry)), _MOST_KEYS)
    found = [(mask, next(e for e in entries if e is not FAULT)) for mask, entries in groups]
    return [
        (mask, value)
        for mask, value in found
        if flow().under(mask, pure, hash, value) is not NOTHING
    ]


class _Keyed(Local):
    def __init__(self, kind: type) -> None:
        super().__init__(kind)
        self._has: dict[Any, Mask] = {}
        self._spelling: dict[Any, str] = {}

    def length(self) -> Any:
        return count_of(self._has.values())

    def contains(self, value: Any) -> Mask:
        return reduce(
            either, (both(mask, self._has[key]) for mask, key in self._matching(value)), False
        )

    def _matching(self, value: Any) -> list[tuple[Mask, Any]]:
        if isinstance(value, Collection):
            raise RefusalError("a list or a set as a key", "Use a tuple of numbers.")
        if is_symbolic(value):
            return [(mask, key) for key in self._has if (mask := equal(value, key)) is not False]
        pure(hash, value)
        return [(True, value)] if value in self._has else []

    def _admit(self, key: Any, lanes: Mask) -> Mask:
        """The lanes in which the key is new."""
        if self._spelling.setdefault(key, repr(key)) != repr(key) or key != key:
            raise RefusalError("equal keys of different types, such as 1 and 1.0", "Use one type.")
        had = self._has.get(key, False)
        self._has[key] = either(had, lanes)
        return both(lanes, unless(had))


class Members(_Keyed):
    """A set. The order in which Python would list it is not known."""

    METHODS = (
        "union",
        "intersection",
        "difference",
        "issubset",
        "issuperset",
        "isdisjoint",
        "copy",
    )
    SET_METHODS = ("add", "update", "discard", "remove")

    def __init__(self, kind: type, entries: Iterable[Entry] = ()) -> None:
        super().__init__(kind)
        self._add_all(list(entries), True)

    def entries(self) -> Iterator[Entry]:
        disorder = _set_order() if len(self._has) > 1 else None
        return self._watched(
            [Entry(has, key, disorder) for key, has in self._has.items() if has is not False]
        )

    def _add_all(self, entries: list[Entry], lanes: Mask) -> None:
        for entry in entries:
            keys = flow().under(entry.guard, _possible_keys, entry.value)
            for mask, key in [] if keys is NOTHING else keys:
                self._admit(key, both(both(lanes, entry.guard), mask))

    def add(self, value: Any) -> None:
        self._add_all([Entry(True, value)], self.changing())

    def update(self, *iterables: Any) -> None:
        for each in iterables:
            self._add_all(list(entries_of(each)), self.changing())

    def discard(self, value: Any) -> None:
        lanes = self.changing()
        for mask, key in self._matching(value):
            self._has[key] = both(self._has[key], unless(both(lanes, mask)))

    def remove(self, value: Any) -> None:
        flow().fail(unless(self.contains(value)))
        self.discard(value)

    def copy(self) -> "Members":
        return Members(self.kind, self.entries())

    def union(self, *others: Any) -> "Members":
        return Members(self.kind, [entry for each in (self, *others) for entry in entries_of(each)])

    def intersection(self, other: Any) -> "Members":
        theirs = Members(set, entries_of(other))
        self.union(theirs)  # Python may keep either one's keys, so they must be of the same types
        return Members(
            self.kind,
            (e._replace(guard=both(e.guard, theirs.contains(e.value))) for e in self.entries()),
        )

    def difference(self, other: Any) -> "Members":
        theirs = Members(set, entries_of(other))
        return Members(
            self.kind,
            (
                e._replace(guard=both(e.guard, unless(theirs.contains(e.value))))
                for e in self.entries()
            ),
        )

    def issubset(self, other: Any) -> Any:
        return number(unless(truth(self.difference(other))), bool)

    def issuperset(self, other: Any) -> Any:
        return Members(set, drained(other)).issubset(self)

    def isdisjoint(self, other: Any) -> Any:
        return number(unless(truth(self.intersection(Items(list, drained(other))))), bool)

    def operate(self, operation: Any, left: Any, right: Any) -> Any:
        kinds = [
            side.kind if isinstance(side, Collection) else type(side) for side in (left, right)
        ]
        if not {*kinds} <= {set, frozenset}:
            return super().operate(operation, left, right)
        a, b = (Members(kinds[0], entries_of(side)) for side in (left, right))
        if operation in (op.or_, op.and_, op.sub):
            return {op.or_: a.union, op.and_: a.intersection, op.sub: a.difference}[operation](b)
        if operation is op.xor:
            return a.difference(b).union(b.difference(a))
        if operation not in COMPARISONS:
            flow().throw()
        within = truth(a.issubset(b))
        around = truth(b.issubset(a))
        same = both(within, around)
        answers = (
            same,
            unless(same),
            both(within, unless(same)),
            within,
            both(around, unless(same)),
            around,
        )
        return number(answers[COMPARISONS.index(operation)], bool)

    def become(self, other: "Members") -> None:
        lanes = self.changing()
        self._has = {key: both(has, unless(lanes)) for key, has in self._has.items()}
        self._add_all(list(other.entries()), lanes)


class Cells(_Keyed):
    """A dict, a Counter or a defaultdict."""

    METHODS = ("get", "keys", "values", "items", "copy", "setdefault")
    COUNTER_METHODS = ("update", "subtract", "total")

    def __init__(self, kind: type, factory: Any = None) -> None:
        super().__init__(kind)
        self._factory = factory
        self._values: dict[Any, Any] = {}
        self._arrivals: list[Entry] = []  # each time that a key may have been new

    def entries(self) -> Iterator[Entry]:
        return self._watched(list(self._arrivals))

    def item(self, key: Any) -> Any:
        if self.kind is Counter:
            return self.get(key, 0)
        if self._factory is None:
            flow().fail(unless(self.contains(key)))
            return self.get(key, NOTHING)
        lanes = self.changing()
        for mask, each in _possible_keys(key):
            if each not in self._values:  # one list serves every lane, since none is ever removed
                self._values[each] = flow().call(self._factory)
                if isinstance(self._values[each], Local):
                    self.adopt(self._values[each])
            self._arrive(each, both(lanes, mask), None)
        return self.get(key, NOTHING)

    def get(self, key: Any, default: Any = None) -> Any:
        found = [
            (both(mask, self._has[each]), self._values[each]) for mask, each in self._matching(key)
        ]
        return merge_all([*found, (True, default)])

    def set_item(self, key: Any, value: Any, disorder: RefusalError | None = None) -> None:
        lanes = self.changing(resizes=False)
        for mask, each in _possible_keys(key):
            self._values[each] = merge(both(lanes, mask), value, self._unset(each))
            self._arrive(each, both(lanes, mask), disorder)

    def _unset(self, key: Any) -> Any:
        """What the lanes that are not being set hold."""
        if key not in self._values and self._factory is not None:
            if self._factory in (list, set):
                raise RefusalError(
                    "assigning to a defaultdict of lists or sets", "Append to its entry instead."
                )
            return self._factory()
        return self._values.get(key, NOTHING)

    def _arrive(self, key: Any, lanes: Mask, disorder: RefusalError | None) -> None:
        if (is_new := self._admit(key, lanes)) is not False:
            self._arrivals.append(Entry(is_new, key, disorder))

    def setdefault(self, key: Any, default: Any = None) -> Any:
        flow().under(unless(self.contains(key)), self.set_item, key, default)
        return self.get(key, NOTHING)

    def keys(self) -> Collection:
        return _Window(self, lambda key: key)

    def values(self) -> Collection:
        return _Window(self, lambda key: self._values[key])

    def items(self) -> Collection:
        return _Window(self, lambda key: (key, self._values[key]))

    def copy(self) -> "Cells":
        twin = Cells(self.kind, self._factory)
        twin._has = dict(self._has)
        twin._spelling = dict(self._spelling)
        twin._values = dict(self._values)
        twin._arrivals = list(self._arrivals)
        return twin

    def update(self, counted: Any = (), operation: Any = op.add) -> None:
        is_mapping = isinstance(counted, Cells) or type(counted) in MAPPINGS
        for entry in list(entries_of(counted)):
            flow().under(
                entry.guard, self._count, entry, counted if is_mapping else None, operation
            )

    def _count(self, entry: Entry, amounts: Any, operation: Any) -> None:
        amount = 1 if amounts is None else item_of(amounts, entry.value)
        if getattr(as_num(amount), "types", None) != {int}:
            raise RefusalError("a Counter of anything but ints", "Use a dict.")
        self.set_item(
            entry.value, apply(operation, self.get(entry.value, 0), amount), entry.disorder
        )

    def subtract(self, counted: Any = ()) -> None:
        self.update(counted, op.sub)

    def total(self) -> Any:
        return flow().call(sum, self.values())


class _Window(Collection):
    """A dict's keys, values or items, which follow the dict as it changes."""

    kind: type = type({}.values())

    def __init__(self, cells: Cells, shown: Any) -> None:
        self._cells = cells
        self._shown = shown

    def entries(self) -> Iterator[Entry]:
        return (entry._replace(value=self._shown(entry.value)) for entry in self._cells.entries())

    def length(self) -> Any:
        return self._cells.length()

    def contains(self, value: Any) -> Mask:
        return found_among(self.entries(), value)


def cells_from(kind: type, pairs: Iterable[Entry], factory: Any = None) -> Cells:
    cells = Cells(kind, factory)
    for entry in pairs:
        key = entry.value[0]
        if entry.disorder and (is_symbolic(key) or cells.contains(key) is not False):
            raise entry.disorder  # it would decide which of two values is kept
        flow().under(entry.guard, cells.set_item, *entry.value, entry.disorder)
    return cells


def as_local(value: Any) -> Any:
    """A list, set or dict that was just made, as one that the function may change."""
    if type(value) is list:
        return Items(list, entries_of(value))
    if type(value) in (set, frozenset):
        return Members(type(value), entries_of(value))
    if type(value) in (dict, Counter):
        return cells_from(type(value), (Entry(True, pair) for pair in value.items()))
    return value
