"""Sets, dicts and Counters: for every key that any lane may have, the lanes that do."""

import math
import operator as op
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import product

from cfsim.compiler.arithmetic import COMPARISONS
from cfsim.compiler.flow import (
    NOTHING,
    SIMPLIFY,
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
from cfsim.compiler.lists import Items, Local, drained, item_of, kind_of
from cfsim.compiler.lookups import SMALL_LOOKUP, TooLargeError, groups_in, lookup_of, pure
from cfsim.compiler.loops import Contents, State
from cfsim.compiler.operators import apply, count_of, entries_of, equal, found_among, truth
from cfsim.compiler.rows import can_loop, fold
from cfsim.compiler.shapes import Packable
from cfsim.compiler.values import (
    Case,
    Cases,
    Collection,
    Entry,
    Num,
    Operation,
    Value,
    as_num,
    is_symbolic,
    merge,
    merge_all,
    number,
    tuple_like,
)
from cfsim.simd.lanes import Lanes

_MOST_KEYS = 400
_FEW_INTS = 64  # up to this many keys are tested one by one, without a lookup


def _set_order() -> RefusalError:
    return RefusalError(
        "a result that depends on the order of a set", "Wrap the set in sorted(...)."
    )


def _possible_keys(key: Value) -> list[Case]:
    """List each real key that a value can be, with its lanes. An unhashable one faults."""
    if not is_symbolic(key):
        pure(hash, key)
        return [(True, key)]
    if isinstance(key, Cases):
        cases = [(guard, flow().under(guard, _possible_keys, each)) for guard, each in key.cases]
        found = []
        for guard, keys in cases:
            if keys is not NOTHING:
                found += [(both(guard, mask), each) for mask, each in keys]
        return found
    if isinstance(key, Num) and key.types == {int}:
        least, most = key.lanes.range
        if most - least < _FEW_INTS:
            return [(equal(key, n), n) for n in range(least, most + 1)]
    try:
        lookup = lookup_of(key, SMALL_LOOKUP)
    except TooLargeError:
        return _possible_tuples(key)
    groups = groups_in(lookup, _type_and_spelling, _MOST_KEYS)
    found = [(mask, group.real_values()[0]) for mask, group in groups]
    return [
        (mask, value)
        for mask, value in found
        if flow().under(mask, pure, hash, value) is not NOTHING
    ]


def _type_and_spelling(key: Value) -> tuple[type, str]:
    return type(key), repr(key)


def _possible_tuples(key: Value) -> list[Case]:
    """List a tuple's possible keys from those of its parts. Refuse anything else."""
    too_many = RefusalError(
        "a key that can take too many values", "Use small ints or tiles as keys."
    )
    if not isinstance(key, tuple):
        raise too_many from None
    parts = [_possible_keys(part) for part in key]
    if math.prod(map(len, parts)) > _MOST_KEYS:
        raise too_many from None
    found: list[Case] = []
    for mix in product(*parts):
        masks, values = zip(*mix, strict=True)
        found.append((in_all(masks), tuple_like(key, values)))
    return found


class _Keyed(Local):
    """What sets and dicts share: for each real key, the lanes that have it."""

    def __init__(self, kind: type) -> None:
        super().__init__(kind)
        self._has: dict[Value, Mask] = {}
        self._spelling: dict[Value, str] = {}  # distinguishes 1 from 1.0 and True

    def length(self) -> Value:
        return count_of(self._has.values())

    def contains(self, value: Value) -> Mask:
        return in_any(both(mask, self._has[key]) for mask, key in self._matching(value))

    def _matching(self, value: Value) -> list[Case]:
        """List the keys so far that a value can equal, each with the lanes in which it does."""
        if isinstance(value, Collection):
            raise RefusalError("a list or a set as a key", "Use a tuple of numbers.")
        if is_symbolic(value):
            matches = [(equal(value, key), key) for key in self._has]
            return [(mask, key) for mask, key in matches if mask is not False]
        pure(hash, value)
        return [(True, value)] if value in self._has else []

    def _admit(self, key: Value, lanes: Mask) -> Mask:
        """Give some lanes a key, and say in which of them it is new."""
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
        unknown_order = _set_order() if len(self._has) > 1 else None
        return self._watched(
            [Entry(has, key, unknown_order) for key, has in self._has.items() if has is not False]
        )

    def contents(self) -> Contents:
        return Contents(tuple(self._has), tuple(number(has, bool) for has in self._has.values()))

    def take_up(self, contents: Contents) -> None:
        self._has = dict(zip(self._has, map(truth, contents.values), strict=True))

    def _add_all(self, entries: list[Entry], lanes: Mask) -> None:
        for entry in entries:
            keys = flow().under(entry.guard, _possible_keys, entry.value)
            if keys is NOTHING:
                continue
            for mask, key in keys:
                self._admit(key, both(both(lanes, entry.guard), mask))

    def add(self, value: Value) -> None:
        self._add_all([Entry(True, value)], self.changing())

    def update(self, *iterables: Value) -> None:
        def step(state: State, entry: Entry) -> State:
            self._add_all([entry], self.changing())
            return state

        for each in iterables:
            if can_loop(each):
                fold(each, (), step)
            else:
                self._add_all(list(entries_of(each)), self.changing())

    def discard(self, value: Value) -> None:
        lanes = self.changing()
        for mask, key in self._matching(value):
            self._has[key] = both(self._has[key], unless(both(lanes, mask)))

    def remove(self, value: Value) -> None:
        flow().fail(unless(self.contains(value)))
        self.discard(value)

    def copy(self) -> "Members":
        return Members(self.kind, self.entries())

    def union(self, *others: Value) -> "Members":
        return Members(self.kind, [entry for each in (self, *others) for entry in entries_of(each)])

    def intersection(self, other: Value) -> "Members":
        theirs = Members(set, entries_of(other))
        self.union(theirs)  # Python may keep either one's keys, so they must be of the same types
        shared = [entry.only_if(theirs.contains(entry.value)) for entry in self.entries()]
        return Members(self.kind, shared)

    def difference(self, other: Value) -> "Members":
        theirs = Members(set, entries_of(other))
        own = [entry.only_if(unless(theirs.contains(entry.value))) for entry in self.entries()]
        return Members(self.kind, own)

    def issubset(self, other: Value) -> Value:
        return number(unless(truth(self.difference(other))), bool)

    def issuperset(self, other: Value) -> Value:
        return Members(set, drained(other)).issubset(self)

    def isdisjoint(self, other: Value) -> Value:
        return number(unless(truth(self.intersection(Items(list, drained(other))))), bool)

    def operate(self, operation: Operation, left: Value, right: Value) -> Value:
        if not {kind_of(left), kind_of(right)} <= {set, frozenset}:
            return super().operate(operation, left, right)
        a = Members(kind_of(left), entries_of(left))
        b = Members(kind_of(left), entries_of(right))
        if operation is op.or_:
            return a.union(b)
        if operation is op.and_:
            return a.intersection(b)
        if operation is op.sub:
            return a.difference(b)
        if operation is op.xor:
            return a.difference(b).union(b.difference(a))
        if operation not in COMPARISONS:
            flow().throw()
        within = truth(a.issubset(b))
        around = truth(b.issubset(a))
        same = both(within, around)
        answers: dict[Operation, Mask] = {
            op.eq: same,
            op.ne: unless(same),
            op.lt: both(within, unless(same)),
            op.le: within,
            op.gt: both(around, unless(same)),
            op.ge: around,
        }
        return number(answers[operation], bool)

    def become(self, other: "Members") -> None:
        """Give the running lanes another set's members, as `|=` and similar operators do."""
        lanes = self.changing()
        self._has = {key: both(has, unless(lanes)) for key, has in self._has.items()}
        self._add_all(list(other.entries()), lanes)


class NumberSet(Members, Packable):
    """A frozenset of the set's numbers, as bits."""

    def __init__(self, packed: Lanes) -> None:
        super().__init__(frozenset)
        self.packed = packed
        for n in range(packed.most.bit_length()):
            self._admit(n, packed & 1 << n != 0)

    def unpacked(self, packed: Lanes) -> "NumberSet":
        return NumberSet(packed)

    def contains(self, value: Value) -> Mask:
        is_int = isinstance(value, Num) and value.types == {int}
        if isinstance(value, Num) and is_int and set(value.lanes.range) <= self._has.keys():
            lanes: Mask = self.packed & 1 << value.lanes != 0
            return lanes
        return super().contains(value)


def members_of(kind: type, iterable: Value) -> Members:
    """Compile `set` or `frozenset`."""
    made = Members(kind)
    made.update(iterable)
    return made


class KeyedCells(_Keyed):
    """A dict, a Counter or a defaultdict."""

    METHODS = ("get", "keys", "values", "items", "copy", "setdefault")
    COUNTER_METHODS = ("update", "subtract", "total")

    def __init__(self, kind: type, factory: type | None = None) -> None:
        super().__init__(kind)
        self.factory = factory
        self._values: dict[Value, Value] = {}
        self._arrivals: list[Entry] = []  # each time that a key may have been new

    def entries(self) -> Iterator[Entry]:
        return self._watched(list(self._arrivals))

    def contents(self) -> Contents:
        has = [number(each, bool) for each in self._has.values()]
        return Contents((tuple(self._has), tuple(self._values)), (*has, *self._values.values()))

    def take_up(self, contents: Contents) -> None:
        """Load what a real loop carried. If it may add keys, their order is lost."""
        has = contents.values[: len(self._has)]
        self._has = dict(zip(self._has, map(truth, has), strict=True))
        self._values = dict(zip(self._values, contents.values[len(has) :], strict=True))
        if all(entry.guard is True for entry in self._arrivals):
            return
        unknown_order = RefusalError("relying on the order of a dict that a loop fills", SIMPLIFY)
        self._arrivals = [Entry(mask, key, unknown_order) for key, mask in self._has.items()]

    def item(self, key: Value) -> Value:
        if self.kind is Counter:
            return self.get(key, 0)
        if self.factory is None:
            flow().fail(unless(self.contains(key)))
            return self.get(key, NOTHING)
        lanes = self.changing()
        for mask, each in _possible_keys(key):
            if each not in self._values:  # one list serves every lane, since none is ever removed
                made = flow().call(self.factory)
                if isinstance(made, Local):
                    self.adopt(made)
                self._values[each] = made
            self._arrive(each, both(lanes, mask), None)
        return self.get(key, NOTHING)

    def get(self, key: Value, default: Value = None) -> Value:
        found = [
            (both(mask, self._has[each]), self._values[each]) for mask, each in self._matching(key)
        ]
        return merge_all([*found, (True, default)])

    def set_item(self, key: Value, value: Value, unknown_order: RefusalError | None = None) -> None:
        lanes = self.changing(resizes=False)
        for mask, each in _possible_keys(key):
            self._values[each] = merge(both(lanes, mask), value, self._unset(each))
            self._arrive(each, both(lanes, mask), unknown_order)

    def _unset(self, key: Value) -> Value:
        """Return what a key holds in the lanes that are not being set."""
        if key not in self._values and self.factory is not None:
            if self.factory in (list, set):
                raise RefusalError(
                    "assigning to a defaultdict of lists or sets", "Append to its entry instead."
                )
            return self.factory()
        return self._values.get(key, NOTHING)

    def _arrive(self, key: Value, lanes: Mask, unknown_order: RefusalError | None) -> None:
        is_new = self._admit(key, lanes)
        if is_new is not False:
            self._arrivals.append(Entry(is_new, key, unknown_order))

    def setdefault(self, key: Value, default: Value = None) -> Value:
        flow().under(unless(self.contains(key)), self.set_item, key, default)
        return self.get(key, NOTHING)

    def keys(self) -> Collection:
        return _DictView(self, lambda key: key)

    def values(self) -> Collection:
        return _DictView(self, lambda key: self._values[key])

    def items(self) -> Collection:
        return _DictView(self, lambda key: (key, self._values[key]))

    def copy(self) -> "KeyedCells":
        twin = KeyedCells(self.kind, self.factory)
        twin._has = dict(self._has)
        twin._spelling = dict(self._spelling)
        twin._values = dict(self._values)
        twin._arrivals = list(self._arrivals)
        return twin

    def update(self, counted: Value = (), operation: Operation = op.add) -> None:
        """Count some elements, or add a mapping's amounts, as a Counter does."""
        is_mapping = isinstance(counted, KeyedCells) or is_plain_mapping(counted)
        amounts = counted if is_mapping else None

        def step(state: State, entry: Entry) -> State:
            flow().under(entry.guard, self._count, entry, amounts, operation)
            return state

        if can_loop(counted):
            fold(counted, (), step)
            return
        for entry in list(entries_of(counted)):
            step((), entry)

    def _count(self, entry: Entry, amounts: Value, operation: Operation) -> None:
        amount = 1 if amounts is None else item_of(amounts, entry.value)
        found = as_num(amount)
        if found is None or found.types != {int}:
            raise RefusalError("a Counter of anything but ints", "Use a dict.")
        count = apply(operation, self.get(entry.value, 0), amount)
        self.set_item(entry.value, count, entry.unknown_order)

    def subtract(self, counted: Value = ()) -> None:
        self.update(counted, op.sub)

    def total(self) -> Value:
        return flow().call(sum, self.values())


class _DictView(Collection):
    """A dict's keys, values or items, which follow the dict as it changes."""

    kind: type = type({}.values())

    def __init__(self, cells: KeyedCells, shown: Callable[[Value], Value]) -> None:
        self._cells = cells
        self._shown = shown

    def entries(self) -> Iterator[Entry]:
        return (entry._replace(value=self._shown(entry.value)) for entry in self._cells.entries())

    def length(self) -> Value:
        return self._cells.length()

    def contains(self, value: Value) -> Mask:
        return found_among(self.entries(), value)


def cells_from(kind: type, pairs: Iterable[Entry], factory: type | None = None) -> KeyedCells:
    """Make any kind of dict from entries that each hold a key and a value."""
    cells = KeyedCells(kind, factory)
    for entry in pairs:
        key, value = key_and_value(entry)
        if entry.unknown_order and (is_symbolic(key) or cells.contains(key) is not False):
            raise entry.unknown_order  # it would decide which of two values is kept
        flow().under(entry.guard, cells.set_item, key, value, entry.unknown_order)
    return cells


def key_and_value(pair: Entry) -> tuple[Value, Value]:
    assert isinstance(pair.value, tuple)
    key, value = pair.value
    return key, value


def as_local(value: Value) -> Value:
    """Turn a real list, set or dict that was just made into one that the function may change."""
    if type(value) is list:
        return Items(list, entries_of(value))
    if type(value) in (set, frozenset):
        return Members(type(value), entries_of(value))
    if type(value) is dict or type(value) is Counter:
        return cells_from(type(value), (Entry(True, pair) for pair in value.items()))
    return value
