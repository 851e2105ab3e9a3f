"""Operations on machine numbers, where those give exactly what Python's do.

Python itself says what type a result has. Each rule returns the result and a mask of the lanes in
which Python would raise. It returns None if it is not exact for these operands.
"""

import math
import operator as op
import warnings
from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from itertools import product

import numpy as np

from cfsim.compiler.flow import NOTHING, Mask, either, flow, in_all, unless
from cfsim.compiler.values import (
    EXACT_IN_A_FLOAT,
    FLOATS,
    LARGEST_INT,
    TYPES,
    Comparison,
    Num,
    Operation,
    Value,
    as_num,
    number,
    whole_number_in,
)
from cfsim.simd import floats
from cfsim.simd.emitter import NoExactForm
from cfsim.simd.lanes import Lanes, Number, Range, lift, where

Outcome = tuple[Number, Mask] | None
Rule = Callable[..., Outcome]
Kinds = tuple[type, ...]
"""One type for each operand."""
COMPARISONS: tuple[Comparison, ...] = op.eq, op.ne, op.lt, op.le, op.gt, op.ge
_ROUNDS_TO: dict[Operation, str] = {
    math.floor: "floor",
    math.ceil: "ceil",
    math.trunc: "trunc",
    int: "trunc",
    np.int64: "trunc",
    round: "rint",
}
_ASSUMED = 2**31 - 1  # the bound that is assumed for a number of unknown range
_LARGEST_EXPONENT = 8  # a power of an int up to this is compiled as products
_MOST_DIGITS = 15  # the most that `round` may be asked for


def on_machine(operation: Operation, *values: Value) -> Value:
    """Do an operation in machine instructions. Return NOTHING if that would not be exact."""
    rule = _RULES.get((operation, len(values)))
    if rule is None:
        return NOTHING
    # By repr, since 0.0 and -0.0 are equal but give different results.
    operands = [each if isinstance(each, Num) else (type(each), repr(each)) for each in values]
    key = (operation, *operands)
    if key not in flow().memo:
        flow().size += 3
        flow().memo[key] = _result(operation, rule, values)
    result, faults = flow().memo[key]
    flow().fail(faults)
    return result


def assumed_small(value: Value) -> Value:
    """Narrow an int whose range is too wide for the machine. Lanes that hold a large one fault."""
    if isinstance(value, Num) and len(value.types) == 1 and not value.within(_ASSUMED):
        return number(whole_number_in(value, -_ASSUMED, _ASSUMED), *value.types)
    return value


def _result(operation: Operation, rule: Rule, values: tuple[Value, ...]) -> tuple[Value, Mask]:
    """Apply a rule. Return the result, or NOTHING, and the lanes that fault."""
    not_exact = (NOTHING, False)
    operands = _operands(values)
    if operands is None:
        return not_exact
    by_kinds = _result_types(operation, tuple(each.types for each in operands))
    if by_kinds is None:
        return not_exact
    types = frozenset(by_kinds.values())
    if np.bool_ in types and operation in (op.add, op.invert):  # these are `or` and `not` there
        return not_exact
    try:
        outcome = rule(*operands)
    except NoExactForm:
        return not_exact
    if outcome is None:
        return not_exact
    result, faults = outcome
    lanes = lift(result)

    whole = None
    if not types <= FLOATS:
        whole = _whole_range(operation, operands) if lanes.is_real else lanes.range
    if types & FLOATS and not lanes.is_real:
        lanes = Lanes(lanes.real())
    largest = EXACT_IN_A_FLOAT if lanes.is_real else LARGEST_INT
    if not types <= FLOATS and (whole is None or max(map(abs, whole)) > largest):
        return not_exact

    if len(types) == 1 and not lanes.is_real and lanes.least == lanes.most:
        [kind] = types
        return kind(lanes.least), faults
    tag = _result_tag(operands, by_kinds)
    return Num(lanes, types, tag, whole).made_by(operation, *values), faults


def _operands(values: Sequence[Value]) -> list[Num] | None:
    """Return the values as machine numbers, or None if one of them is not such a number."""
    operands = [each for each in map(as_num, values) if each is not None]
    return operands if len(operands) == len(values) else None


def _result_tag(operands: list[Num], by_kinds: dict[Kinds, type]) -> Number:
    """Compute the type of each lane's result, as a place in TYPES."""
    results = list(by_kinds.values())
    tag: Number = TYPES.index(results[0])
    if len(set(results)) == 1:
        return tag
    for kinds, result in by_kinds.items():
        has_kinds = [
            each.tag == TYPES.index(kind) for each, kind in zip(operands, kinds, strict=True)
        ]
        tag = where(in_all(has_kinds), TYPES.index(result), tag)
    return tag


@cache
def _result_types(
    operation: Operation, types: tuple[frozenset[type], ...]
) -> dict[Kinds, type] | None:
    """Ask Python for the result's type, for each combination of the operands' types.

    Return None if some mix raises, warns, or gives anything but a machine number.
    """
    found: dict[Kinds, type] = {}
    for kinds in product(*(sorted(each, key=TYPES.index) for each in types)):
        try:
            with warnings.catch_warnings(action="error"):
                found[kinds] = type(operation(*(kind(1) for kind in kinds)))
        except Exception:
            return None
    return found if set(found.values()) <= set(TYPES) else None


def _whole_range(operation: Callable[..., Number], operands: list[Num]) -> Range | None:
    """Bound the results that are ints, where other lanes hold floats. Return None if unknown."""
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


def _plain(operation: Operation) -> Rule:
    """Make the rule for an operation that is exact on lanes and never raises."""
    return lambda *operands: (operation(*(each.lanes for each in operands)), False)


def _compare(operation: Operation, a: Num, b: Num) -> Outcome:
    if _is_real(a, b) and not (a.within(EXACT_IN_A_FLOAT) and b.within(EXACT_IN_A_FLOAT)):
        return None
    return operation(a.lanes, b.lanes), False


def _divide(operation: Operation, a: Num, b: Num) -> Outcome:
    if not (a.within(EXACT_IN_A_FLOAT) and b.within(EXACT_IN_A_FLOAT)):
        return None
    is_zero = b.lanes == 0
    if is_zero is True:
        return 0, True
    divisor = b.lanes if b.lanes.is_real else lift(where(is_zero, 1, b.lanes))
    if operation is op.truediv or not _is_real(a, b):
        return operation(a.lanes, divisor), is_zero
    quotient, remainder = floats.divmod_of(a.lanes, divisor)
    result = quotient if operation is op.floordiv else remainder
    return result, either(is_zero, floats.is_not_finite(quotient))


def _power(base: Num, exponent: Num) -> Outcome:
    if _is_real(base) or not _is_constant_up_to(exponent, _LARGEST_EXPONENT):
        return None
    return reduce(op.mul, [base.lanes] * exponent.lanes.least, 1), False


def _is_constant_up_to(a: Num, most: int) -> bool:
    return not _is_real(a) and 0 <= a.lanes.least == a.lanes.most <= most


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
    if not _is_constant_up_to(digits, _MOST_DIGITS):
        return None
    if not a.types <= {bool, int, float}:  # numpy rounds its own floats differently
        return None
    if _is_real(a):
        return floats.rounded(a.lanes, digits.lanes.least)
    return a.lanes + 0, False


def _square_root(a: Num) -> Outcome:
    return floats.intrinsic("sqrt", a.lanes), a.lanes < 0


def from_c_library(operation: Operation, *values: Value) -> Value:
    """Call the C function that Python calls, a lane at a time. Return NOTHING if there is none."""
    operands = _operands(values)
    if operands is None or not all(each.within(EXACT_IN_A_FLOAT) for each in operands):
        return NOTHING
    if operation in (pow, op.pow):  # two ints have a rule of their own, and so has numpy
        name = "pow"
        is_float = any(each.types == {float} for each in operands)
        if not is_float or any(each.types - {bool, int, float} for each in operands):
            return NOTHING
    else:
        name = getattr(operation, "__name__", "")
        if getattr(math, name, None) is not operation:
            return NOTHING
    lanes = floats.from_library(name, *(each.lanes for each in operands))
    if lanes is None:
        return NOTHING
    flow().fail(floats.is_not_finite(lanes))
    return number(lanes, float)


_RULES: dict[tuple[Operation, int], Rule] = {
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
    (np.float64, 1): lambda a: (Lanes(a.lanes.real()), False),
    (np.bool_, 1): lambda a: (a.lanes != 0, False),
    (round, 2): _to_digits,
    (math.sqrt, 1): _square_root,
}
