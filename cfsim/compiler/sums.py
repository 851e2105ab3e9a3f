"""`sum`, which from Python 3.12 on compensates for rounding errors in floats."""

import operator as op

import numpy as np

from cfsim.compiler.flow import NOTHING, RefusalError, both, flow, unless
from cfsim.compiler.lookups import types_of
from cfsim.compiler.loops import State
from cfsim.compiler.operators import apply
from cfsim.compiler.rows import fold
from cfsim.compiler.values import TYPES, Entry, Num, Value, as_num, lanes_of, merge, number
from cfsim.simd import floats
from cfsim.simd.lanes import Lanes, Number, lift, where

COMPENSATES = sum([1e100, 1.0, -1e100]) == 1.0
_COMPENSATES_INTS = sum([1e100, 1, -1e100]) == 1.0


def total_of(iterable: Value, /, start: Value = 0) -> Value:
    """Compile `sum`."""
    types = types_of(start)

    def add(state: State, entry: Entry) -> State:
        total, lost = state
        types.update(types_of(entry.value))
        if entry.unknown_order and not types <= {bool, int, np.int64, np.bool_}:
            raise entry.unknown_order  # only ints add up the same in any order
        added = flow().under(entry.guard, apply, op.add, total, entry.value)
        if added is NOTHING:
            return state
        if COMPENSATES and float in types_of(total):
            correction = where(entry.guard, _rounded_away(total, entry.value, added), 0.0)
            lost = number(lanes_of(lost) + correction, float)
        return merge(entry.guard, added, total), lost

    total, kept = fold(iterable, (start, 0.0), add)
    if str in types:
        flow().throw()
    if not isinstance(kept, Num):
        return total
    lost = kept.lanes
    if not types <= {bool, int, float}:
        raise _mixed_sum()
    is_used = both(lost != 0, unless(floats.is_not_finite(lift(lost))))
    return merge(is_used, apply(op.add, total, number(lost, float)), total)


def _rounded_away(total: Value, term: Value, added: Value) -> Number:
    """Compute Neumaier's correction, in the lanes where the total is a float already."""
    before, x, after = map(as_num, (total, term, added))
    if not (before and x and after):
        raise _mixed_sum()
    a, b, c = (Lanes(each.lanes.real()) for each in (before, x, after))
    counts = both(
        before.tag == TYPES.index(float), _COMPENSATES_INTS or x.tag == TYPES.index(float)
    )
    return where(counts, where(abs(a) >= abs(b), (a - c) + b, (b - c) + a), 0.0)


def _mixed_sum() -> RefusalError:
    return RefusalError(
        "a sum that mixes floats with other kinds of number", "Wrap each term in float(...)."
    )
