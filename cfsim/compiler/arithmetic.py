"""Operations on machine numbers, where those give exactly what Python's do.

Python itself says what type a result has. Each rule gives lanes, and those in which Python would
raise; or None, if it is not exact for these operands.
"""

import math
import operator as op
import warnings
from collections.abc import Callable
from functools import cache, partial, reduce
from itertools import product
from typing import Any

import numpy as np

from cfsim.compiler.flow import NOTHING, Mask, both, either, flow, unless
from cfsim.compiler.values import (
    EXACT_IN_A_FLOAT,
    FLOATS,
    LARGEST_INT,
    TYPES,
    Num,
    as_num,
    number,
    whole_number_in,
)
from cfsim.simd import floats
from cfsim.simd.emitter import NoExactForm
from cfsim.simd.lanes import Lanes, Number, Range, lift, where

Outcome = tuple[Number, Mask] | None
COMPARISONS = op.eq, op.ne, op.lt, op.le, op.gt, op.ge
_ROUNDS_TO = {
    math.floor: "floor",
    math.ceil: "ceil",
    math.trunc: "trunc",
    int: "trunc",
    round: "rint",
}
_ASSUMED = 2**31 - 1  # the size within which a number is taken to lie, when no more is known


def on_machine(operation: Any, *values: Any) -> Any:
    """The result, or NOTHING."""
    if (rule := _RULES.get((operation, len(values)))) is None:
        return NOTHING
    key = operation, *(v if isinstance(v, Num) else (type(v), repr(v)) for v in values)
    if key not in flow().memo:
        flow().memo[key] = _result(operation, rule, values)
    result, faults = flow().memo[key]
    flow().fail(faults)
    return result


def assumed_small(value: Any) -> Any:
    """An int whose range is too wide for the machine, on the guess that it stays small."""
    if isinstance(value, Num) and len(value.types) == 1 and not value.within(_ASSUMED):
        return number(whole_number_in(value, -_ASSUMED, _ASSUMED), *value.types)
    return value


def _result(
    operation: Any, rule: Callable[..., Outcome], values: tuple[Any, ...]
) -> tuple[Any, Mask]:
    operands = [found for value in values if (found := as_num(value))]
    by_types = _result_types(operation, tuple(each.types for each in operands))
    if len(operands) < len(values) or not set(by_types.values()) <= set(TYPES):
        return NOTHING, False
    types = frozenset(by_types.values())
    if np.bool_ in types and operation in (op.add, op.invert):  # these are `or` and `not` there
        return NOTHING, False
    try:
        outcome = rule(*operands)
    except NoExactForm:
        outcome = None
    if outcome is None:
        return NOTHING, False
    lanes = lift(outcome[0])
    faults = outcome[1]
    whole = (
        None
        if types <= FLOATS
        else _whole_range(operation, operands)
        if lanes.is_real
        else lanes.range
    )
    if types & FLOATS and not lanes.is_real:
        lanes = Lanes(lanes.real())
    if not types <= FLOATS and (
        whole is None or max(map(abs, whole)) > (EXACT_IN_A_FLOAT if lanes.is_real else LARGEST_INT)
    ):
        return NOTHING, False
    if len(types) == 1 and not lanes.is_real and lanes.least == lanes.most:
        return next(iter(types))(lanes.least), faults
    tag: Number = TYPES.index(next(iter(by_types.values())))
    for kinds, kind in by_types.items() if len(types) > 1 else ():
        has_kinds = [
            each.tag == TYPES.index(its) for each, its in zip(operands, kinds, strict=True)
        ]
        tag = where(reduce(both, has_kinds), TYPES.index(kind), tag)
    return Num(lanes, types, tag, whole).made_by(operation, *values), faults


@cache
def _result_types(
    operation: Any, types: tuple[frozenset[type], ...]
) -> dict[tuple[type, ...], Any]:
    found: dict[tuple[type, ...], Any] = {}
    for kinds in product(*(sorted(each, key=TYPES.index) for each in types)):
        try:
            with warnings.catch_warnings(action="error"):
                found[kinds] = type(operation(*(kind(1) for kind in kinds)))
        except Exception:
            found[kinds] = None
    return found


def _whole_range(operation: Any, operands: list[Num]) -> Range | None:
    """Of the lanes that hold ints, among lanes that hold floats."""
    ranges = [each.whole or (0, 0) for each in operands]
    if operation in (op.add, op.sub, op.mul):
        corners = [operation(a, b) for a, b in product(*ranges)]
        return min(corners), max(corners)
    if operation in (op.neg, op.pos, abs, op.floordiv, op.mod, round):
        size = max(abs(end) for ends in ranges for end in ends)
        return -size, size
    return None


def _is_real(*operands: Num) -> bool:
    return any(each.lanes.is_real for each in operands)


def _plain(operation: Any) -> Callable[..., Outcome]:
    return lambda *operands: (operation(*(each.lanes for each in operands)), False)


def _compare(operation: Any, a: Num, b: Num) -> Outcome:
    if _is_real(a, b) and not (a.within(EXACT_IN_A_FLOAT) and b.within(EXACT_IN_A_FLOAT)):
        return None
    return operation(a.lanes, b.lanes), False


def _divide(operation: Any, a: Num, b: Num) -> Outcome:
    if not (a.within(EXACT_IN_A_FLOAT) and b.within(EXACT_IN_A_FLOAT)):
        return None
    if (is_zero := b.lanes == 0) is True:
        return 0, True
    divisor = b.lanes if b.lanes.is_real else lift(where(is_zero, 1, b.lanes))
    if operation is op.truediv or not _is_real(a, b):
        return operation(a.lanes, divisor), is_zero
    quotient, remainder = floats.divmod_of(a.lanes, divisor)
    return (quotient if operation is op.floordiv else remainder), either(
        is_zero, floats.is_not_finite(quotient)
    )


def _power(a: Num, b: Num) -> Outcome:
    if not _is_real(a, b):
        is_small = b.lanes.least == b.lanes.most and 0 <= b.lanes.least <= 8
        return (reduce(op.mul, [a.lanes] * b.lanes.least, 1), False) if is_small else None
    return None


def _to_int(rounding: str, a: Num) -> Outcome:
    if not _is_real(a):
        return a.lanes + 0, False
    is_small = abs(a.lanes) < _ASSUMED
    whole = floats.intrinsic(rounding, lift(where(is_small, a.lanes, 0.0)))
    return whole.whole(-_ASSUMED, _ASSUMED), unless(is_small)


def _absolute(a: Num) -> Outcome:
    if _is_real(a):
        return floats.intrinsic("fabs", a.lanes), False
    return lift(abs(a.lanes)).exact().within(0, max(a.lanes.most, -a.lanes.least)), False


def _to_digits(a: Num, digits: Num) -> Outcome:
    """numpy rounds its own floats in another way."""
    is_fixed = not digits.lanes.is_real and 0 <= digits.lanes.least == digits.lanes.most <= 15
    if not is_fixed or not a.types <= {bool, int, float}:
        return None
    return floats.rounded(a.lanes, digits.lanes.least) if _is_real(a) else (a.lanes + 0, False)


def _square_root(a: Num) -> Outcome:
    return floats.intrinsic("sqrt", a.lanes), a.lanes < 0


def from_c_library(operation: Any, *values: Any) -> Any:
    """The C function that Python calls, a lane at a time; or NOTHING."""
    operands = [found for value in values if (found := as_num(value))]
    name = "pow" if operation in (pow, op.pow) else getattr(operation, "__name__", "")
    if len(operands) < len(values) or not all(each.within(EXACT_IN_A_FLOAT) for each in operands):
        return NOTHING
    if operation in (pow, op.pow):  # two ints have a rule of their own, and so has numpy
        is_float = any(each.types == {float} for each in operands)
        if not is_float or any(each.types - {bool, int, float} for each in operands):
            return NOTHING
    elif getattr(math, name, None) is not operation:
        return NOTHING
    if (lanes := floats.from_library(name, *(each.lanes for each in operands))) is None:
        return NOTHING
    flow().fail(floats.is_not_finite(lanes))
    return number(lanes, float)


_RULES: dict[tuple[Any, int], Callable[..., Outcome]] = {
    **{(each, 2): _plain(each) for each in (op.add, op.sub, op.mul, op.and_, op.or_, op.xor)},
    **{(each, 2): _plain(each) for each in (op.lshift, op.rshift)},
    **{(each, 1): _plain(each) for each in (op.neg, op.pos, op.invert)},
    **{(each, 2): partial(_compare, each) for each in COMPARISONS},
    **{(each, 2): partial(_divide, each) for each in (op.truediv, op.floordiv, op.mod)},
    **{(each, 1): partial(_to_int, rounding) for each, rounding in _ROUNDS_TO.items()},
    (op.pow, 2): _power,
    (pow, 2): _power,
    (abs, 1): _absolute,
    (math.fabs, 1): lambda a: (floats.intrinsic("fabs", a.lanes), False),
    (float, 1): lambda a: (Lanes(a.lanes.real()), False),
    (round, 2): _to_digits,
    (math.sqrt, 1): _square_root,
}
