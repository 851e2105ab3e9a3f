"""Lists and tuples whose elements, or whose length, differ between lanes."""

import operator as op
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from types import GeneratorType
from typing import NamedTuple

import numpy as np

from cfsim.compiler.flow import Mask, RefusalError, both, either, flow, in_any, unless
from cfsim.compiler.lookups import Listed, TooLargeError, pure, split_into_cases
from cfsim.compiler.loops import Contents
from cfsim.compiler.operators import (
    MOST_ELEMENTS,
    count_of,
    entries_of,
    equal,
    found_among,
    holds,
    in_order,
    length_of,
    plainly,
)
from cfsim.compiler.shapes import NoShapeError
from cfsim.compiler.values import (
    Collection,
    Entry,
    Num,
    Operation,
    Recipe,
    Value,
    for_each_case,
    is_symbolic,
    merge,
    merge_all,
    number,
    whole_number_in,
)
from cfsim.simd.lanes import Number, where

FAR = 2**15 - 1  # an index past the end of any list


class _Placed(NamedTuple):
    """An entry of a list, with its position."""

    place: int
    """Its index among the entries."""
    entry: Entry
    before: Number
    """How many elements lie before it, in each lane."""


class Local(Collection):
    """A collection that the function made, and so may change."""

    def __init__(self, kind: type) -> None:
        self.kind = kind
        self._born = flow().tick()
        self._born_in = flow().live
        self._changes = 0
        self.edits = 0

    def contents(self) -> Contents:
        """Return what a real loop that changes it must carry, or raise `NoShapeError`."""
        raise NoShapeError

    def take_up(self, contents: Contents) -> None:
        raise NotImplementedError

    def adopt(self, inner: "Local") -> None:
        """Count a collection inside this one as made at the same time, in the same lanes."""
        inner._born = self._born
        inner._born_in = self._born_in

    def changing(self, *, resizes: bool = True) -> Mask:
        """Note a change that is about to be made, and give the lanes in which it takes effect."""
        flow().note_effect(self._born, self)
        self.edits += 1
        if resizes:
            self._changes += 1
        return True if flow().live is self._born_in else flow().live

    def _watched(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """Pass entries on, and refuse if the collection changes size meanwhile."""
        changes = self._changes
        for entry in entries:
            yield entry
            if self._changes != changes:
                raise RefusalError(
                    "changing a collection while looping over it", "Loop over a copy."
                )


class Items(Local):
    """A list or tuple: every element that any lane may have, in order, each with its guard."""

    METHODS = ("count", "index")
    LIST_METHODS = ("append", "extend", "insert", "remove", "pop", "reverse", "clear", "copy")

    def __init__(self, kind: type, entries: Iterable[Entry]) -> None:
        super().__init__(kind)
        self._entries = [entry for entry in entries if entry.guard is not False]

    def entries(self) -> Iterator[Entry]:
        # By place, so that a loop sees what is assigned ahead of it.
        return self._watched(self._entries[place] for place in range(len(self._entries)))

    def contents(self) -> Contents:
        if self._changes:  # it may grow with every pass
            raise NoShapeError
        return Contents(len(self._entries), tuple(entry.value for entry in self._entries))

    def take_up(self, contents: Contents) -> None:
        pairs = zip(self._entries, contents.values, strict=True)
        self._entries = [entry._replace(value=value) for entry, value in pairs]

    def length(self) -> Value:
        return count_of(entry.guard for entry in self._entries)

    def contains(self, value: Value) -> Mask:
        return found_among(self._entries, value)

    def as_it_stands(self) -> Recipe | None:
        if self.kind not in (list, tuple):
            return None
        if any(entry.guard is not True or entry.unknown_order for entry in self._entries):
            return None
        return Recipe(lambda *values: self.kind(values), [entry.value for entry in self._entries])

    def item(self, key: Value) -> Value:
        if isinstance(key, slice):
            return Items(self.kind, self._sliced(key))
        return merge_all([(mask, self._entries[place].value) for place, mask in self._at(key)])

    def set_item(self, key: Value, value: Value) -> None:
        if isinstance(key, slice) or self.kind is not list:
            raise RefusalError("assigning to a slice or a tuple", "Build a new list.")
        lanes = self.changing(resizes=False)
        for place, mask in self._at(key):
            old = self._entries[place]
            self._entries[place] = old._replace(value=merge(both(lanes, mask), value, old.value))

    def _placed(self, *, from_end: bool = False) -> Iterator[_Placed]:
        """List the entries with their positions, counted from the start or from the end."""
        numbered = list(enumerate(in_order(self)))
        flow().size += 3 * len(numbered)
        before: Number = 0
        for place, entry in reversed(numbered) if from_end else numbered:
            yield _Placed(place, entry, before)
            before = before + entry.guard

    def _at(self, key: Value) -> list[tuple[int, Mask]]:
        """List the places that an index can mean, each with its lanes. Any other lane faults."""
        if not self._entries:
            flow().throw()
        index = whole_number_in(key, -len(self._entries), len(self._entries) - 1)
        found: list[tuple[int, Mask]] = []
        for from_end in False, True:
            wanted = -1 - index if from_end else index
            if (wanted < 0) is True:  # no lane counts from this end
                continue
            for place, entry, before in self._placed(from_end=from_end):
                mask = both(entry.guard, before == wanted)
                if mask is not False:
                    found.append((place, mask))
        if any(entry.guard is not True for entry in self._entries):
            flow().fail(unless(in_any(mask for _, mask in found)))
        return found

    def _sliced(self, cut: slice) -> list[Entry]:
        if not is_symbolic_cut(cut) and self.as_it_stands():
            return [self._entries[place] for place in _places_in(cut, len(self._entries))]
        if is_symbolic(cut.step) or cut.step not in (None, 1):
            if is_symbolic(cut.step) or (cut.start, cut.stop, cut.step) != (None, None, -1):
                raise RefusalError("a slice with a step", "Slice without one.")
            return list(in_order(self))[::-1]
        if cut.start is None and cut.stop is None:
            return self._entries
        start, stop = self.bounds_of(cut)
        return [
            entry.only_if(both(before >= start, before < stop))
            for _, entry, before in self._placed()
        ]

    def bounds_of(self, cut: slice) -> tuple[Number, Number]:
        """Return where a slice starts and stops, counted from the start."""
        size = whole_number_in(self.length(), 0, FAR)

        def from_start(end: Value, default: int) -> Number:
            given = default if end is None else whole_number_in(end, -FAR, FAR)
            return where(given < 0, given + size, given)

        return from_start(cut.start, 0), from_start(cut.stop, FAR)

    def packed(self, most: int = FAR) -> list[Entry]:
        """List the first elements without gaps, so that entry k is every lane's element k."""
        placed = list(self._placed())
        if all(entry.guard is True for _, entry, _ in placed):
            return self._entries[:most]
        found = []
        for wanted in range(min(most, len(placed))):
            flow().check_size()
            masks = [
                (both(entry.guard, before == wanted), entry.value)
                for _, entry, before in placed[wanted:]
            ]
            found.append(Entry(in_any(mask for mask, _ in masks), merge_all(masks)))
        return found

    def operate(self, operation: Operation, left: Value, right: Value) -> Value:
        other = right if left is self else left
        if operation is op.mul and type(other) is int:
            size = other * len(self._entries)
            if size <= MOST_ELEMENTS:
                return Items(self.kind, list(in_order(self)) * other)
        if self.kind not in (list, tuple) or isinstance(other, np.ndarray | np.generic):
            return super().operate(operation, left, right)
        other_kind = tuple if isinstance(other, tuple) else kind_of(other)
        if operation is op.add and other_kind is self.kind:
            return Items(self.kind, [*entries_of(left), *entries_of(right)])
        may_be_numpy = isinstance(other, Num) and not other.types <= {bool, int, float}
        if operation not in (op.eq, op.ne) or may_be_numpy:
            return pure(operation, left, right)
        same = other_kind is self.kind and self._are_equal(left, right)
        return number(same if operation is op.eq else unless(same), bool)

    @staticmethod
    def _are_equal(left: Value, right: Value) -> Mask:
        same = holds(op.eq, length_of(left), length_of(right))
        if same is False:
            return False
        sides = [Items(list, entries_of(side)) for side in (left, right)]
        most = min(len(side._entries) for side in sides)
        for a, b in zip(*(side.packed(most) for side in sides), strict=True):
            same = both(same, either(unless(a.guard), equal(a.value, b.value)))
        return same

    def count(self, value: Value) -> Value:
        return count_of(both(entry.guard, equal(entry.value, value)) for entry in self._entries)

    def index(self, value: Value) -> Value:
        places = [before for _, _, before in self._placed()]
        return merge_all([(mask, number(places[place], int)) for place, mask in self._first(value)])

    def _first(self, value: Value) -> list[tuple[int, Mask]]:
        """List each index, with the lanes whose first match is there. Lanes with none fault."""
        found = []
        seen: Mask = False
        for place, entry in enumerate(in_order(self)):
            matches = both(entry.guard, equal(entry.value, value))
            found.append((place, both(matches, unless(seen))))
            seen = either(seen, matches)
        flow().fail(unless(seen))
        return found

    def append(self, value: Value) -> None:
        self._entries.append(Entry(self.changing(), value))

    def extend(self, values: Value) -> None:
        entries = list(entries_of(values))
        lanes = self.changing()
        self._entries += [entry.within(lanes) for entry in entries]

    def insert(self, index: Value, value: Value) -> None:
        before = self._sliced(slice(index))
        after = self._sliced(slice(index, None))
        self.replace([*before, Entry(True, value), *after])

    def remove(self, value: Value) -> None:
        self._drop(self._first(value))

    def pop(self, index: Value = -1) -> Value:
        value = self.item(index)
        self._drop(self._at(index))
        return value

    def reverse(self) -> None:
        self.replace(list(in_order(self))[::-1])

    def clear(self) -> None:
        self.replace([])

    def copy(self) -> "Items":
        return Items(self.kind, self._entries)

    def replace(self, entries: Iterable[Entry]) -> None:
        """Give the running lanes these elements. The other lanes keep the old ones."""
        lanes = self.changing()
        others = unless(lanes)
        new = list(entries)
        changed = [entry.within(others) for entry in self._entries]
        changed += [entry.within(lanes) for entry in new]
        self._entries = [entry for entry in changed if entry.guard is not False]

    def _drop(self, places: list[tuple[int, Mask]]) -> None:
        lanes = self.changing()
        for place, mask in places:
            old = self._entries[place]
            self._entries[place] = old.only_if(unless(both(lanes, mask)))
        self._entries = [entry for entry in self._entries if entry.guard is not False]


class Deferred(Items):
    """A list or tuple whose entries are worked out only if they are needed."""

    def __init__(
        self, kind: type, produce: Callable[[], Iterable[Entry]], size: Value = None
    ) -> None:
        Local.__init__(self, kind)
        self._produce = produce
        self._size = size

    @cached_property
    def _entries(self) -> list[Entry]:  # type: ignore[override]
        return [entry for entry in self._produce() if entry.guard is not False]

    @property
    def is_untouched(self) -> bool:
        return "_entries" not in vars(self)

    def length(self) -> Value:
        return super().length() if self._size is None or self._changes else self._size


class Stream(Collection):
    """A generator or an iterator. Its elements are made as they are asked for, once."""

    kind = GeneratorType

    def __init__(self, entries: Iterator[Entry]) -> None:
        self._entries: Iterator[Entry] | None = entries
        self._born = flow().tick()

    def entries(self) -> Iterator[Entry]:
        flow().note_effect(self._born)
        entries = self._entries
        if entries is None:
            raise RefusalError("using a generator twice", "Make it a list.")
        self._entries = None
        return entries

    def length(self) -> Value:
        flow().throw()

    def contains(self, value: Value) -> Mask:
        return found_among(drained(self), value)

    def truth(self) -> Mask:
        return True


def drained(iterable: Value) -> list[Entry]:
    """List every element, although Python might stop sooner. That must have no side effects."""
    entries = entries_of(iterable)
    with flow().without_effects(
        RefusalError("a generator that calls view.random() or changes a list", "Use a for loop.")
    ):
        return list(entries)


def item_of(whole: Value, key: Value) -> Value:
    """Compile `whole[key]`."""
    return for_each_case(_item_of, whole, key)


def _item_of(whole: Value, key: Value) -> Value:
    if isinstance(whole, Collection):
        return plainly(whole.item, key)
    key_varies = is_symbolic_cut(key) if isinstance(key, slice) else is_symbolic(key)
    if isinstance(whole, tuple) and not key_varies:
        return _item_of_tuple(whole, key)
    is_varying_cut = isinstance(key, slice) and key_varies
    is_varying_tuple = isinstance(whole, tuple) and is_symbolic(whole)
    if not is_varying_cut and not is_varying_tuple:
        return _looked_up(whole, key)
    if isinstance(whole, Listed):
        return item_of(split_into_cases(whole), key)
    if not isinstance(whole, tuple | list):
        raise RefusalError("an index of this type", "Index a list with an int.")
    kind = list if isinstance(whole, list) else tuple
    return plainly(Items(kind, entries_of(whole)).item, key)


def _item_of_tuple(whole: tuple[Value, ...], key: Value) -> Value:
    """Index a tuple with a key that is the same in every lane."""
    if isinstance(key, slice):
        return tuple(whole[place] for place in _places_in(key, len(whole)))
    place = pure(op.getitem, range(len(whole)), key)
    assert isinstance(place, int)
    return whole[place]


def _places_in(cut: slice, length: int) -> range:
    """Return the places that a slice takes. Every lane faults if Python would not accept it."""
    places = pure(op.getitem, range(length), cut)
    assert isinstance(places, range)
    return places


def _looked_up(whole: Value, key: Value) -> Value:
    """Let Python do the indexing, for every value that the key can take."""
    try:
        return pure(op.getitem, whole, key)
    except TooLargeError:
        if isinstance(whole, Listed):
            return item_of(split_into_cases(whole), key)
        is_wide_int = isinstance(key, Num) and key.types <= {int, np.int64}
        if not (is_wide_int and isinstance(whole, list | tuple | np.ndarray) and len(whole)):
            raise
        index = whole_number_in(key, -len(whole), len(whole) - 1)
        return pure(op.getitem, whole, number(index, int))


def is_symbolic_cut(cut: slice) -> bool:
    return is_symbolic((cut.start, cut.stop, cut.step))


def kind_of(value: Value) -> type:
    """Return the type that Python would see, for a real object or a collection."""
    return value.kind if isinstance(value, Collection) else type(value)
