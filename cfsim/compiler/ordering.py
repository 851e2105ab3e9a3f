"""`min`, `max` and `sorted`."""

import operator as op
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from cfsim.compiler.flow import NOTHING, Mask, RefusalError, both, either, flow, in_any, unless
from cfsim.compiler.lists import Deferred, Items
from cfsim.compiler.loops import State
from cfsim.compiler.operators import count_of, entries_of, holds, truth
from cfsim.compiler.rows import Rows, can_loop, fold
from cfsim.compiler.values import (
    Comparison,
    Entry,
    Num,
    Value,
    as_num,
    is_symbolic,
    merge,
    merge_all,
    number,
    unknown_order_among,
)
from cfsim.simd.lanes import Number, where


class Keyed(NamedTuple):
    """An element, and the key by which it is ranked."""

    entry: Entry
    key: Value


class Searchable(Rows):
    """A collection that can find its best element without listing them all."""

    def best(self, key: Value, beats: Comparison) -> Value:
        raise NotImplementedError


def extreme(
    beats: Comparison, *values: Value, key: Value = None, default: Value = NOTHING
) -> Value:
    """Compile `min`, for which `beats` is `<`, or `max`, for which it is `>`."""
    if not values or (len(values) > 1 and default is not NOTHING):
        flow().throw()
    iterable = values[0] if len(values) == 1 else values
    if isinstance(iterable, Searchable) and key is not None and not flow().plan.lists_moves:
        return iterable.best(key, beats)
    if can_loop(iterable):
        ranked = [_best_by_loop(iterable, key, beats)]
    else:
        ranked = _best_first(_keyed(iterable, key), beats, has_key=key is not None)
    if default is NOTHING:
        flow().fail(unless(in_any(entry.guard for entry in ranked)))
    found = [(entry.guard, entry.value) for entry in ranked]
    return merge_all([*found, (True, default)])


def _best_first(keyed: list[Keyed], beats: Comparison, *, has_key: bool) -> list[Entry]:
    """List some elements, of which each lane's first is its best."""
    ranked = _in_fixed_order(keyed, reverse=beats is op.gt)
    if ranked is not None:
        return ranked
    _require_no_ties_of_unknown_order(keyed, has_key=has_key)
    best, _ = _best(keyed, beats)
    return [best]


def _best_by_loop(iterable: Value, key: Value, beats: Comparison) -> Entry:
    refusal = flow().no_real_loop()

    def step(state: State, entry: Entry) -> State:
        if entry.unknown_order:
            raise refusal
        seen, best, best_key = state
        its_key = entry.value
        if key is not None:
            its_key = flow().under(entry.guard, flow().call, key, entry.value)
        if its_key is NOTHING:
            return state
        takes = _takes_the_lead(entry.guard, its_key, truth(seen), best_key, beats)
        has_any = number(either(truth(seen), entry.guard), bool)
        return has_any, merge(takes, entry.value, best), merge(takes, its_key, best_key)

    seen, best, _ = fold(iterable, (False, NOTHING, NOTHING), step)
    return Entry(truth(seen), best)


def _takes_the_lead(lanes: Mask, key: Value, seen: Mask, best: Value, beats: Comparison) -> Mask:
    wins = flow().test_under(both(lanes, seen), holds, beats, key, best)
    return both(lanes, either(unless(seen), wins))


def sorted_list(iterable: Value, /, *, key: Value = None, reverse: Value = False) -> Items:
    """Compile `sorted`."""
    if is_symbolic(reverse):
        raise RefusalError(
            "sorting in a direction that depends on the position", "Negate the key instead."
        )
    keyed = _keyed(iterable, key)
    ranked = _in_fixed_order(keyed, reverse=bool(reverse))
    if ranked is not None:
        return Items(list, ranked)
    _require_no_ties_of_unknown_order(keyed, has_key=key is not None)
    if _differ_in_shape(keyed):
        raise RefusalError(
            "sorting by keys of different shapes", "Give every element the same kind of key."
        )
    return _Ranked(keyed, op.gt if reverse else op.lt)


class _Ranked(Deferred):
    """A list sorted by choosing the best of the rest again and again, so a prefix costs little."""

    def __init__(self, keyed: list[Keyed], beats: Comparison) -> None:
        size = count_of(entry.guard for entry, _ in keyed)
        super().__init__(list, lambda: _one_by_one(keyed, beats), size)
        self._keyed = keyed
        self._beats = beats

    def item(self, key: Value) -> Value:
        if not self.is_untouched:
            return super().item(key)
        if type(key) is int and key < 0:
            loses = op.gt if self._beats is op.lt else op.lt
            backwards = _one_by_one(self._keyed[::-1], loses)
            return Items(list, islice(backwards, -key)).item(-1 - key)
        needed = _prefix_for(key)
        if needed is None:
            return super().item(key)
        return Items(list, islice(self._produce(), needed)).item(key)


def _prefix_for(key: Value) -> int | None:
    """Return how many first elements an index or a slice needs, or None if it may need all."""
    if type(key) is int:
        return key + 1
    is_from_start = isinstance(key, slice) and key.start is None and key.step is None
    if isinstance(key, slice) and is_from_start and type(key.stop) is int and key.stop >= 0:
        return key.stop
    return None


def _keyed(iterable: Value, key: Value) -> list[Keyed]:
    found = []
    for entry in entries_of(iterable):
        value = entry.value
        if key is not None:
            with flow().without_effects(entry.unknown_order):
                value = flow().under(entry.guard, flow().call, key, entry.value)
        if value is not NOTHING:
            found.append(Keyed(entry, value))
    return found


def _shape(key: Value) -> Hashable:
    """Return a key that is equal for keys that can be compared.

    A key that has no total order is refused, and a lane that holds NaN faults.
    """
    if isinstance(key, tuple):
        return tuple(map(_shape, key))
    found = as_num(key)
    if found is None and type(key) not in (str, int):
        raise RefusalError(
            "sorting by something other than numbers", "Use a number or a tuple as the key."
        )
    if found and found.lanes.is_real:
        is_nan = found.lanes != found.lanes if isinstance(key, Num) else bool(key != key)
        flow().fail(is_nan)
    return "text" if type(key) is str else "number"


def _differ_in_shape(keyed: list[Keyed]) -> bool:
    return len({_shape(key) for _, key in keyed}) > 1


def _in_fixed_order(keyed: list[Keyed], *, reverse: bool) -> list[Entry] | None:
    """Sort while compiling. Return None if the order depends on the lane."""
    if any(is_symbolic(key) for _, key in keyed) or _differ_in_shape(keyed):
        return None
    ranked = sorted(keyed, key=op.itemgetter(1), reverse=reverse)
    for (a, a_key), (b, b_key) in pairwise(ranked):
        is_same = not is_symbolic((a.value, b.value)) and repr(a.value) == repr(b.value)
        unknown_order = a.unknown_order or b.unknown_order
        if unknown_order and a_key == b_key and not is_same:
            raise unknown_order
    return [Entry(entry.guard, entry.value) for entry, _ in ranked]


def _require_no_ties_of_unknown_order(keyed: list[Keyed], *, has_key: bool) -> None:
    """Refuse elements of unknown order, unless it cannot matter which of two equals comes first.

    The order of ties does not matter among plain numbers of one type.
    """
    unknown_order = unknown_order_among(entry for entry, _ in keyed)
    if unknown_order is None:
        return
    types: set[type] = set()
    for _, key in keyed:
        found = as_num(key)
        if has_key or found is None:
            raise unknown_order
        types |= found.types
    if len(types) > 1:
        raise unknown_order
    for _, key in keyed:
        _shape(key)  # called only so that lanes with NaN fault


def _best(keyed: Sequence[Keyed], beats: Comparison) -> tuple[Entry, Number]:
    """Find the first element that no other beats, and its place."""
    seen: Mask = False
    best: Value = NOTHING
    best_key: Value = NOTHING
    best_place: Number = -1
    for place, (entry, key) in enumerate(keyed):
        flow().check_size()
        takes = _takes_the_lead(entry.guard, key, seen, best_key, beats)
        is_own_key = key is entry.value and best is best_key
        best = merge(takes, entry.value, best)
        best_key = best if is_own_key else merge(takes, key, best_key)
        seen = either(seen, entry.guard)
        best_place = where(takes, place, best_place)
    return Entry(seen, best), best_place


def _one_by_one(keyed: list[Keyed], beats: Comparison) -> Iterator[Entry]:
    """List the elements from the best down, working each out only when it is asked for."""
    left = keyed
    for taken in range(len(keyed)):
        best, best_place = _best(left, beats)
        size: Number = sum((entry.guard for entry, _ in keyed), 0)
        yield Entry(size > taken, best.value)
        left = [
            Keyed(entry.only_if(best_place != place), key)
            for place, (entry, key) in enumerate(left)
        ]
