"""Lists, sets, dicts and arrays as tuples, so that a shape can describe them.

Each class of tuple says which collection it stands for.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from enum import Enum
from functools import partial

import numpy as np

from cfsim.compiler.arrays import Vector, as_array
from cfsim.compiler.flow import NOTHING, Mask, RefusalError, both, flow, in_any, unless
from cfsim.compiler.lists import Items, Local
from cfsim.compiler.mappings import KeyedCells, Members, cells_from
from cfsim.compiler.operators import in_order, plainly, truth
from cfsim.compiler.scopes import UNBOUND
from cfsim.compiler.values import (
    Cases,
    Entry,
    Value,
    as_num,
    cases_of,
    from_cases,
    number,
    tuple_like,
)

LONGEST_LIST = 32  # whose length changes; Python continues a game in which it grows longer
_KEYS = range(64)  # of a set, or of a dict that gains keys


class _Frozen(tuple[Value, ...]):
    __slots__ = ()


class _List(_Frozen):
    """The elements. If the length can change, `_EMPTY` fills the places after them."""

    __slots__ = ()


class _Set(_Frozen):
    """Whether each of `_KEYS` is a member."""

    __slots__ = ()


class _Dict(_Frozen):
    """The keys and values, in pairs."""

    __slots__ = ()


class _ByNumber(_Frozen):
    """A dict that gains keys: its `_Kind`, then the value or `_EMPTY` for each of `_KEYS`."""

    __slots__ = ()


class _Array(_Frozen):
    __slots__ = ()


class _Place(Enum):
    EMPTY = "empty"


_EMPTY = _Place.EMPTY


class _Kind(Enum):
    """A class of dict, and what makes its missing values."""

    DICT = dict, None
    COUNTER = Counter, None
    INTS = defaultdict, int
    FLOATS = defaultdict, float
    FLAGS = defaultdict, bool


_DICT_KINDS = {kind.value: kind for kind in _Kind}


def cannot_remember(what: str) -> RefusalError:
    return RefusalError(
        f"remembering {what}",
        "Remember numbers, flags, tiles, and lists or sets of numbers, such as [0] * 19.",
    )


class Freezer:
    """Freezes the attributes of one instance, and learns which of its lists change in length."""

    def __init__(self) -> None:
        self._lengths: dict[Hashable, int] = {}
        self.varying: set[Hashable] = set()
        """The paths of those lists. A path is an attribute's name and a depth."""
        self._seen: list[Local] = []

    def start(self, seen: Iterable[Local] = ()) -> None:
        """Start on a set of attributes, which must not hold these collections."""
        self._seen = list(seen)

    def frozen(self, name: str, value: Value, depth: int = 0) -> Value:
        return plainly(partial(self._one_case, name, depth), value)

    def _one_case(self, name: str, depth: int, value: Value) -> Value:
        if as_num(value) or value is None or value is UNBOUND:
            return value
        if type(value) is str or isinstance(value, Enum):
            return value
        inner = partial(self.frozen, name, depth=depth + 1)
        if isinstance(value, tuple) and not hasattr(value, "__dict__"):
            return tuple_like(value, map(inner, value))
        if not isinstance(value, Local):
            raise cannot_remember(f"this kind of value in self.{name}")
        if any(value is each for each in self._seen):
            raise RefusalError("remembering one collection in two places", "Remember a copy.")
        self._seen.append(value)
        if isinstance(value, Items) and value.kind is list:
            entries = [
                entry._replace(value=flow().under(entry.guard, inner, entry.value))
                for entry in in_order(value)
            ]
            return self._list((name, depth), entries)
        if isinstance(value, Members) and value.kind is set:
            return _frozen_set(value)
        if isinstance(value, KeyedCells) and (value.kind, value.factory) in _DICT_KINDS:
            if value.kind is dict and self._has_fixed_length((name, depth), list(value.entries())):
                return _Dict(inner(entry.value) for entry in in_order(value.items()))
            return _by_number(value, inner)
        if isinstance(value, Vector) and not value.is_shared:
            entries = list(value.entries())
            if entries and all(entry.guard is True for entry in entries):
                return _Array(entry.value for entry in entries)
        raise cannot_remember(f"this {value.kind.__name__} in self.{name}")

    def _has_fixed_length(self, path: Hashable, entries: list[Entry]) -> bool:
        is_as_long_as_ever = self._lengths.setdefault(path, len(entries)) == len(entries)
        if not is_as_long_as_ever or any(entry.guard is not True for entry in entries):
            self.varying.add(path)
        return path not in self.varying

    def _list(self, path: Hashable, entries: list[Entry]) -> _List:
        if self._has_fixed_length(path, entries):
            return _List(entry.value for entry in entries)
        if not entries:
            return _List([_EMPTY] * LONGEST_LIST)
        packed = Items(list, entries).packed(LONGEST_LIST + 1)
        flow().fail(in_any(entry.guard for entry in packed[LONGEST_LIST:]))
        # No lane has these, but they give every place the shape that it will need.
        packed += [packed[-1]._replace(guard=False)] * LONGEST_LIST
        return _List(_or_empty(guard, value) for guard, value, _ in packed[:LONGEST_LIST])


def _or_empty(lanes: Mask, value: Value) -> Cases:
    cases = [(both(lanes, guard), case) for guard, case in cases_of(value)]
    return Cases([(unless(lanes), _EMPTY), *cases])


def _keys_of(collection: Members | KeyedCells) -> set[Value]:
    keys = {entry.value for entry in collection.entries()}
    if any(type(key) is not int or key not in _KEYS for key in keys):
        raise cannot_remember(f"new keys or members that are not ints below {len(_KEYS)}")
    return keys


def _frozen_set(members: Members) -> _Set:
    keys = _keys_of(members)
    return _Set(key in keys and number(members.contains(key), bool) for key in _KEYS)


def _by_number(cells: KeyedCells, frozen: Callable[[Value], Value]) -> _ByNumber:
    def place_of(key: int) -> Value:
        has = cells.contains(key)
        return _or_empty(has, flow().under(has, frozen, cells.get(key, NOTHING)))

    keys = _keys_of(cells)
    places = [place_of(key) if key in keys else _EMPTY for key in _KEYS]
    return _ByNumber([_DICT_KINDS[cells.kind, cells.factory], *places])


def loses_order(frozen: Value) -> bool:
    """Return whether it holds a set or a dict whose order is not kept."""
    cases = [case for _, case in cases_of(frozen) if isinstance(case, tuple)]
    return any(isinstance(case, _Set | _ByNumber) or any(map(loses_order, case)) for case in cases)


def thawed(frozen: Value) -> Value:
    """Make the compiler's collections from frozen ones."""
    if isinstance(frozen, Cases):
        return Cases([(guard, thawed(case)) for guard, case in frozen.cases])
    if isinstance(frozen, _List):
        return Items(list, [entry for place in frozen for entry in _entry_in(place)])
    if isinstance(frozen, _Set):
        members = [Entry(truth(has), key) for key, has in zip(_KEYS, frozen, strict=True)]
        return Members(set, [entry for entry in members if entry.guard is not False])
    if isinstance(frozen, _Dict):
        return cells_from(dict, [Entry(True, thawed(pair)) for pair in frozen])
    if isinstance(frozen, _ByNumber):
        return _thawed_dict(*frozen)
    if isinstance(frozen, _Array):
        return as_array(frozen)
    if isinstance(frozen, tuple):
        return tuple_like(frozen, map(thawed, frozen))
    return frozen


def _thawed_dict(kind: Value, *places: Value) -> KeyedCells:
    if not isinstance(kind, _Kind):
        raise cannot_remember("several kinds of dict in one place")
    unknown_order = RefusalError(
        "relying on the order of a dict that is remembered", "Wrap its keys in sorted(...)."
    )
    pairs = [
        Entry(entry.guard, (key, entry.value), unknown_order)
        for key, place in zip(_KEYS, places, strict=True)
        for entry in _entry_in(place)
    ]
    dict_class, factory = kind.value
    return cells_from(dict_class, pairs, factory)


def _entry_in(place: Value) -> list[Entry]:
    cases = [(guard, case) for guard, case in cases_of(place) if case is not _EMPTY]
    if not cases:
        return []
    is_filled = len(cases) == len(cases_of(place)) or in_any(guard for guard, _ in cases)
    return [Entry(is_filled, thawed(from_cases(cases)))]


def real(frozen: Value) -> Value:
    """Make Python's collections from the frozen ones of one lane."""
    if not isinstance(frozen, tuple):
        return frozen
    if isinstance(frozen, _ByNumber):
        kind, *places = frozen
        assert isinstance(kind, _Kind)
        dict_class, factory = kind.value
        values = {key: real(v) for key, v in zip(_KEYS, places, strict=True) if v is not _EMPTY}
        return dict_class(factory, values) if factory else dict_class(values)
    parts = [real(part) for part in frozen if part is not _EMPTY]
    if isinstance(frozen, _List):
        return parts
    if isinstance(frozen, _Set):
        return {key for key, has in zip(_KEYS, parts, strict=True) if has}
    if isinstance(frozen, _Dict):
        return dict(parts)  # type: ignore[arg-type]
    if isinstance(frozen, _Array):
        return np.array(parts)
    return tuple_like(frozen, parts)
