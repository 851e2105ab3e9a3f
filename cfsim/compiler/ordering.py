"""`min`, `max` and `sorted`."""

import operator as op
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice, pairwise
from typing import Any

from cfsim.compiler.flow import NOTHING, RefusalError, both, either, flow, unless
from cfsim.compiler.lists import Deferred, Items
from cfsim.compiler.operators import apply, count_of, entries_of, truth
from cfsim.compiler.values import Entry, Num, as_num, is_symbolic, merge, merge_all
from cfsim.simd.lanes import Number, where

Keyed = tuple[Entry, Any]


def extreme(beats: Any, *values: Any, key: Any = None, default: Any = NOTHING) -> Any:
    """`beats` is `<` for `min` and `>` for `max`."""
    if not values or (len(values) > 1 and default is not NOTHING):
        flow().throw()
    are_moves = len(values) == 1 and isinstance(values[0], Items) and hasattr(values[0], "best")
    if are_moves and key is not None and not flow().plan.lists_moves:
        return values[0].best(key, beats)
    keyed = _keyed(values[0] if len(values) == 1 else values, key)
    if (ranked := _in_fixed_order(keyed, reverse=beats is op.gt)) is not None:
        found = [(entry.guard, entry.value) for entry in ranked]
    else:
        _require_no_ties_of_unknown_order(keyed, has_key=key is not None)
        best = _best(keyed, beats)[0]
        found = [(best.guard, best.value)]
    if default is NOTHING:
        flow().fail(unless(reduce(either, (guard for guard, _ in found), False)))
    return merge_all([*found, (True, default)])


def sorted_list(iterable: Any, /, *, key: Any = None, reverse: Any = False) -> Items:
    if is_symbolic(reverse):
        raise RefusalError(
            "sorting in a direction that depends on the position", "Negate the key instead."
        )
    keyed = _keyed(iterable, key)
    if (ranked := _in_fixed_order(keyed, reverse=bool(reverse))) is not None:
        return Items(list, ranked)
    _require_no_ties_of_unknown_order(keyed, has_key=key is not None)
    if len({_shape(key) for _, key in keyed}) > 1:
        raise RefusalError(
            "sorting by keys of different shapes", "Give every element the same kind of key."
        )
    return _Ranked(keyed, op.gt if reverse else op.lt)


class _Ranked(Deferred):
    """Sorted by choosing the best of the rest again and again, so that a prefix costs little."""

    def __init__(self, keyed: list[Keyed], beats: Any) -> None:
        size = count_of(entry.guard for entry, _ in keyed)
        super().__init__(list, lambda: _one_by_one(keyed, beats), size)
        self._keyed = keyed
        self._beats = beats

    def item(self, key: Any) -> Any:
        if not self.is_untouched:
            return super().item(key)
        if type(key) is int and key < 0:
            backwards = _one_by_one(self._keyed[::-1], op.gt if self._beats is op.lt else op.lt)
            return Items(list, islice(backwards, -key)).item(-1 - key)
        needed = key + 1 if type(key) is int else None
        if (
            isinstance(key, slice)
            and key.start is key.step is None
            and type(key.stop) is int
            and key.stop >= 0
        ):
            needed = key.stop
        return (
            super().item(key)
            if needed is None
            else Items(list, islice(self._produce(), needed)).item(key)
        )


def _keyed(iterable: Any, key: Any) -> list[Keyed]:
    found = []
    for entry in entries_of(iterable):
        with flow().without_effects(entry.disorder):
            value = (
                entry.value
                if key is None
                else flow().under(entry.guard, flow().call, key, entry.value)
            )
        if value is not NOTHING:
            found.append((entry, value))
    return found


def _shape(key: Any) -> Any:
    """It refuses keys that have no total order, and faults on NaN."""
    if isinstance(key, tuple):
        return tuple(map(_shape, key))
    if (found := as_num(key)) is None and type(key) not in (str, int):
        raise RefusalError(
            "sorting by something other than numbers", "Use a number or a tuple as the key."
        )
    if found and found.lanes.is_real:
        flow().fail(found.lanes != found.lanes if isinstance(key, Num) else bool(key != key))
    return type(key) is str


def _in_fixed_order(keyed: list[Keyed], *, reverse: bool) -> list[Entry] | None:
    """Sorted once and for all, if no key depends on a lane."""
    if any(is_symbolic(key) for _, key in keyed) or len({_shape(key) for _, key in keyed}) > 1:
        return None
    ranked = sorted(keyed, key=op.itemgetter(1), reverse=reverse)
    for (a, a_key), (b, b_key) in pairwise(ranked):
        is_same = not is_symbolic((a.value, b.value)) and repr(a.value) == repr(b.value)
        if (disorder := a.disorder or b.disorder) and a_key == b_key and not is_same:
            raise disorder
    return [Entry(entry.guard, entry.value) for entry, _ in ranked]


def _require_no_ties_of_unknown_order(keyed: list[Keyed], *, has_key: bool) -> None:
    """Among plain numbers of one type, it does not matter which of two equals comes first."""
    if disorder := next((entry.disorder for entry, _ in keyed if entry.disorder), None):
        numbers = [as_num(key) for _, key in keyed]
        if (
            has_key
            or not all(numbers)
            or len({t for each in numbers if each for t in each.types}) > 1
        ):
            raise disorder
        for _, key in keyed:
            _shape(key)


def _best(keyed: Sequence[Keyed], beats: Any) -> tuple[Entry, Number]:
    """The first that no other beats, and its place."""
    seen = False
    best = NOTHING
    best_key = NOTHING
    best_place = -1
    for place, (entry, key) in enumerate(keyed):
        flow().check_size()
        wins = flow().under(
            both(entry.guard, seen), lambda k=key, b=best_key: truth(apply(beats, k, b))
        )
        takes = both(entry.guard, either(unless(seen), False if wins is NOTHING else wins))
        best, best_key = (
            (merged := merge(takes, entry.value, best)),
            merged if key is entry.value and best is best_key else merge(takes, key, best_key),
        )
        seen = either(seen, entry.guard)
        best_place = where(takes, place, best_place)
    return Entry(seen, best), best_place


def _one_by_one(keyed: list[Keyed], beats: Any) -> Iterator[Entry]:
    guards = [entry.guard for entry, _ in keyed]
    for taken in range(len(keyed)):
        left = [
            (entry._replace(guard=guard), key)
            for (entry, key), guard in zip(keyed, guards, strict=True)
        ]
        best, place = _best(left, beats)
        yield Entry(sum((entry.guard for entry, _ in keyed), 0) > taken, best.value)
        guards = [both(guard, place != own) for own, guard in enumerate(guards)]
