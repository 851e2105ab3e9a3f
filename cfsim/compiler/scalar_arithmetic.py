"""Python's arithmetic for numba, which would go on silently where Python raises or has big ints.

Raising here is always safe: the game is then played in plain Python, which has the last word.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numba
from numba import types
from numba.core import compiler, compiler_machinery, untyped_passes
from numba.extending import overload, register_jitable

_EXACT_IN_A_FLOAT, _FITS_IN_AN_INT = 2.0**53, 2.0**62


@register_jitable
def _below(number: float, limit: float) -> float:
    if not abs(number) < limit:
        raise OverflowError
    return number


def _power(base: Any, exponent: Any) -> Any:
    return base**exponent


@overload(_power, strict=False, prefer_literal=True)
def _compiled_power(base: Any, exponent: Any) -> Any:
    if not all(isinstance(each, types.Number | types.Boolean) for each in (base, exponent)):
        return None
    if isinstance(base, types.Float) or isinstance(exponent, types.Float):
        return lambda base, exponent: _below(math.pow(1.0 * base, 1.0 * exponent), math.inf)
    # Only a constant exponent tells whether the result is an int. Otherwise a float holds it.
    kind = int if getattr(exponent, "literal_value", -1) >= 0 else float
    return lambda base, exponent: kind(
        _below(math.pow(1.0 * base, 1.0 * exponent), _EXACT_IN_A_FLOAT)
    )


@register_jitable
def _shift_left(number: int, distance: int) -> int:
    if not 0 <= distance < 63:
        raise OverflowError
    _below(number * float(1 << distance), _FITS_IN_AN_INT)
    return number << distance


_OPERATORS = {operator.pow: _power, operator.lshift: _shift_left}


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _CheckOperators(compiler_machinery.FunctionPass):
    _name = "cfsim_check_operators"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for step in block.find_exprs("binop"):
                step.fn = _OPERATORS.get(step.fn, step.fn)
            for step in block.find_exprs("inplace_binop"):
                if step.immutable_fn in _OPERATORS:
                    step.fn = step.immutable_fn = _OPERATORS[step.immutable_fn]
        return True


class CheckedCompiler(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_CheckOperators, untyped_passes.LiteralUnroll)
        passes.finalize()
        return [passes]


def _to_finite(function: Callable[..., float]) -> Any:
    return numba.njit(lambda *numbers: _below(function(*numbers), math.inf))


def _to_int(function: Callable[..., int]) -> Any:
    @numba.njit
    def checked(number: Any) -> int:
        _below(1.0 * number, _FITS_IN_AN_INT)
        return function(number)

    return checked


@numba.njit
def _log(number: float, base: float = math.e) -> Any:
    return _below(math.log(number), math.inf) / _below(math.log(base), math.inf)


@numba.njit
def _comb(n: int, k: int) -> int:
    if n < 0 or k < 0:
        raise ValueError
    ways = 1
    for taken in range(min(k, n + 1)):
        _below(1.0 * ways * n, _FITS_IN_AN_INT)
        ways = ways * (n - taken) // (taken + 1)
    return ways


_FACTORIALS = tuple(map(math.factorial, range(21)))
_MAY_FAIL = "sqrt exp expm1 log2 log10 log1p pow asin acos acosh atanh sinh cosh gamma lgamma"

CHECKED_FUNCTIONS: dict[Any, Any] = {
    **{getattr(math, name): _to_finite(getattr(math, name)) for name in _MAY_FAIL.split()},
    **{function: _to_int(function) for function in (math.floor, math.ceil, math.trunc, int)},
    math.log: _log,
    math.comb: _comb,
    math.factorial: numba.njit(lambda n: _FACTORIALS[n if n >= 0 else len(_FACTORIALS)]),
    pow: numba.njit(lambda base, exponent: _power(base, exponent)),
    any: numba.njit(lambda values: len([True for value in values if value]) > 0),
    all: numba.njit(lambda values: len([True for value in values if not value]) == 0),
}
"""What compiled code calls in place of each of these."""
