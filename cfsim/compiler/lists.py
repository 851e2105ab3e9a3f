"""Lists and tuples whose elements, or whose length, differ between lanes."""

import operator as op
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, reduce
from types import GeneratorType
from typing import Any

import numpy as np

from cfsim.compiler.flow import Mask, RefusalError, both, either, flow, unless
from cfsim.compiler.lookups import Listed, TooLargeError, parted, pure
from cfsim.compiler.operators import (
    MOST_ELEMENTS,
    apply,
    count_of,
    entries_of,
    equal,
    found_among,
    in_order,
    length_of,
    plainly,
    truth,
)
from cfsim.compiler.values import (
    Collection,
    Entry,
    Num,
    Recipe,
    for_each_case,
    is_symbolic,
    merge,
    merge_all,
    number,
    whole_number_in,
)
from cfsim.simd.lanes import Number, where

_FAR = 2**15 - 1


class Local(Collection):
    """A collection that the function made, and so may change."""

    def __init__(self, kind: type) -> None:
        self.kind = kind
        self._born = flow().tick()
        self._born_in = flow().live
        self._changes = 0

    def adopt(self, inner: "Local") -> None:
        """Count it as old as this one."""
        inner._born = self._born
        inner._born_in = self._born_in

    def changing(self, *, resizes: bool = True) -> Mask:
        """The lanes in which a change takes effect."""
        flow().note_effect(self._born)
        self._changes += resizes
        return True if flow().live is self._born_in else flow().live

    def _watched(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        changes = self._changes
        for entry in entries:
            yield entry
            if self._changes != changes:
                raise RefusalError(
                    "changing a collection while looping over it", "Loop over a copy."
                )


class Items(Local):
    """Every element that any lane may have, in order, each with the lanes that do have it."""

    METHODS = ("count", "index")
    LIST_METHODS = ("append", "extend", "insert", "remove", "pop", "reverse", "clear", "copy")

    def __init__(self, kind: type, entries: Iterable[Entry]) -> None:
        super().__init__(kind)
        self._entries = [entry for entry in entries if entry.guard is not False]

    def entries(self) -> Iterator[Entry]:
        # By place, so that a loop sees what is assigned ahead of it.
        return self._watched(self._entries[place] for place in range(len(self._entries)))

    def length(self) -> Any:
        return count_of(entry.guard for entry in self._entries)

    def contains(self, value: Any) -> Mask:
        return found_among(self._entries, value)

    def as_it_stands(self) -> Recipe | None:
        if self.kind not in (list, tuple) or any(
            e.guard is not True or e.disorder for e in self._entries
        ):
            return None
        return lambda *values: self.kind(values), [entry.value for entry in self._entries]

    def item(self, key: Any) -> Any:
        if isinstance(key, slice):
            return Items(self.kind, self._sliced(key))
        return merge_all([(mask, self._entries[place].value) for place, mask in self._at(key)])

    def set_item(self, key: Any, value: Any) -> None:
        if isinstance(key, slice) or self.kind is not list:
            raise RefusalError("assigning to a slice or a tuple", "Build a new list.")
        lanes = self.changing(resizes=False)
        for place, mask in self._at(key):
            old = self._entries[place]
            self._entries[place] = old._replace(value=merge(both(lanes, mask), value, old.value))

    def _placed(self, *, from_end: bool = False) -> Iterator[tuple[int, Entry, Number]]:
        """Each entry with its place here, and how many elements lie before it in each lane."""
        numbered = list(enumerate(in_order(self)))
        before = 0
        for place, entry in reversed(numbered) if from_end else numbered:
            yield place, entry, before
            before = before + entry.guard

    def _at(self, key: Any) -> list[tuple[int, Mask]]:
        """The places that an index can mean, each with its lanes."""
        index = (
            whole_number_in(key, -len(self._entries), len(self._entries) - 1)
            if self._entries
            else flow().throw()
        )
        found = []
        for from_end in False, True:
            wanted = -1 - index if from_end else index
            if (wanted < 0) is not True:
                found += [
                    (p, both(e.guard, before == wanted))
                    for p, e, before in self._placed(from_end=from_end)
                ]
        found = [(place, mask) for place, mask in found if mask is not False]
        if any(entry.guard is not True for entry in self._entries):
            flow().fail(unless(reduce(either, (mask for _, mask in found), False)))
        return found

    def _sliced(self, cut: slice) -> list[Entry]:
        if not any(map(is_symbolic, (cut.start, cut.stop, cut.step))) and self.as_it_stands():
            return [
                self._entries[place] for place in pure(op.getitem, range(len(self._entries)), cut)
            ]
        if is_symbolic(cut.step) or cut.step not in (None, 1):
            if is_symbolic(cut.step) or (cut.start, cut.stop, cut.step) != (None, None, -1):
                raise RefusalError("a slice with a step", "Slice without one.")
            return list(in_order(self))[::-1]
        if cut.start is None and cut.stop is None:
            return self._entries
        size = whole_number_in(self.length(), 0, _FAR)
        ends = []
        for end, default in (cut.start, 0), (cut.stop, _FAR):
            given = default if end is None else whole_number_in(end, -_FAR, _FAR)
            ends.append(where(given < 0, given + size, given))
        return [
            entry._replace(guard=both(entry.guard, both(before >= ends[0], before < ends[1])))
            for _, entry, before in self._placed()
        ]

    def packed(self, most: int = _FAR) -> list[Entry]:
        """The first elements, so that entry k is every lane's element k."""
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
            found.append(Entry(reduce(either, (mask for mask, _ in masks)), merge_all(masks)))
        return found

    def operate(self, operation: Any, left: Any, right: Any) -> Any:
        other = right if left is self else left
        if (
            operation is op.mul
            and type(other) is int
            and other * len(self._entries) <= MOST_ELEMENTS
        ):
            return Items(self.kind, list(in_order(self)) * other)
        kind = (
            other.kind
            if isinstance(other, Collection)
            else tuple
            if isinstance(other, tuple)
            else type(other)
        )
        if self.kind not in (list, tuple) or isinstance(other, np.ndarray | np.generic):
            return super().operate(operation, left, right)
        if operation is op.add and kind is self.kind:
            return Items(self.kind, [*entries_of(left), *entries_of(right)])
        if operation not in (op.eq, op.ne) or (
            isinstance(other, Num) and other.types - {bool, int, float}
        ):
            return pure(operation, left, right)
        same = kind is self.kind and truth(apply(op.eq, length_of(left), length_of(right)))
        if same is not False:
            sides = [Items(list, entries_of(side)) for side in (left, right)]
            most = min(len(side._entries) for side in sides)
            for a, b in zip(*(side.packed(most) for side in sides), strict=True):
                same = both(same, either(unless(a.guard), equal(a.value, b.value)))
        return number(same if operation is op.eq else unless(same), bool)

    def count(self, value: Any) -> Any:
        return count_of(both(entry.guard, equal(entry.value, value)) for entry in self._entries)

    def index(self, value: Any) -> Any:
        places = [before for _, _, before in self._placed()]
        return merge_all([(mask, number(places[place], int)) for place, mask in self._first(value)])

    def _first(self, value: Any) -> list[tuple[int, Mask]]:
        found = []
        seen = False
        for place, entry in enumerate(in_order(self)):
            matches = both(entry.guard, equal(entry.value, value))
            found.append((place, both(matches, unless(seen))))
            seen = either(seen, matches)
        flow().fail(unless(seen))
        return found

    def append(self, value: Any) -> None:
        self._entries.append(Entry(self.changing(), value))

    def extend(self, values: Any) -> None:
        entries = list(entries_of(values))
        lanes = self.changing()
        self._entries += [entry._replace(guard=both(lanes, entry.guard)) for entry in entries]

    def insert(self, index: Any, value: Any) -> None:
        self.replace(
            [*self._sliced(slice(index)), Entry(True, value), *self._sliced(slice(index, None))]
        )

    def remove(self, value: Any) -> None:
        self._drop(self._first(value))

    def pop(self, index: Any = -1) -> Any:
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
        lanes = self.changing()
        parts = [(unless(lanes), self._entries), (lanes, list(entries))]
        changed = [e._replace(guard=both(mask, e.guard)) for mask, part in parts for e in part]
        self._entries = [entry for entry in changed if entry.guard is not False]

    def _drop(self, places: list[tuple[int, Mask]]) -> None:
        lanes = self.changing()
        for place, mask in places:
            old = self._entries[place]
            self._entries[place] = old._replace(guard=both(old.guard, unless(both(lanes, mask))))
        self._entries = [entry for entry in self._entries if entry.guard is not False]


class Deferred(Items):
    """Its entries are worked out when they are needed, and only as many as are."""

    def __init__(
        self, kind: type, produce: Callable[[], Iterable[Entry]], size: Any = None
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

    def length(self) -> Any:
        return super().length() if self._size is None or self._changes else self._size


class Stream(Collection):
    """A generator or an iterator. Its elements are made as they are asked for, once."""

    kind = GeneratorType

    def __init__(self, entries: Iterator[Entry]) -> None:
        self._entries: Iterator[Entry] | None = entries
        self._born = flow().tick()

    def entries(self) -> Iterator[Entry]:
        flow().note_effect(self._born)
        if (entries := self._entries) is None:
            raise RefusalError("using a generator twice", "Make it a list.")
        self._entries = None
        return entries

    def length(self) -> Any:
        flow().throw()

    def contains(self, value: Any) -> Mask:
        return found_among(drained(self), value)

    def truth(self) -> Mask:
        return True


def drained(iterable: Any) -> list[Entry]:
    """Every element, although Python might stop sooner. So making them must have no effects."""
    entries = entries_of(iterable)
    with flow().without_effects(
        RefusalError("a generator that draws on chance or changes a list", "Use a for loop.")
    ):
        return list(entries)


def item_of(whole: Any, key: Any) -> Any:
    return for_each_case(_item_of, whole, key)


def _item_of(whole: Any, key: Any) -> Any:
    if isinstance(whole, Collection):
        return plainly(whole.item, key)
    is_cut = isinstance(key, slice)
    has_lanes = any(map(is_symbolic, (key.start, key.stop, key.step) if is_cut else [key]))
    if isinstance(whole, tuple) and not has_lanes:
        places = pure(op.getitem, range(len(whole)), key)
        return tuple(whole[place] for place in places) if is_cut else whole[places]
    if not (is_cut and has_lanes) and not (isinstance(whole, tuple) and is_symbolic(whole)):
        try:
            return pure(op.getitem, whole, key)
        except TooLargeError:
            if isinstance(whole, Listed):
                return item_of(parted(whole), key)
            is_wide_int = isinstance(key, Num) and key.types <= {int, np.int64}
            if not (is_wide_int and isinstance(whole, list | tuple | np.ndarray) and len(whole)):
                raise
            index = whole_number_in(key, -len(whole), len(whole) - 1)
            return pure(op.getitem, whole, number(index, int))
    if isinstance(whole, Listed):
        return item_of(parted(whole), key)
    if not isinstance(whole, tuple | list):
        raise RefusalError("that kind of index", "Index a list with an int.")
    return plainly(Items(list if isinstance(whole, list) else tuple, entries_of(whole)).item, key)
