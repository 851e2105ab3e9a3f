"""Functions of floats that give exactly what CPython's do."""

import ctypes
import math
import sys
from functools import cache

from llvmlite import binding

from cfsim.simd.emitter import builder, call, declared
from cfsim.simd.lanes import I32, REAL, Lanes, Number, lift, matched, negated, where

# CPython hands these straight to the C library, whenever the result is finite.
_OF_ONE_NUMBER = (
    "exp",
    "expm1",
    "log",
    "log2",
    "log10",
    "log1p",
    "sin",
    "cos",
    "tan",
    "atan",
    "tanh",
)
_ARGUMENT_COUNTS = dict.fromkeys(_OF_ONE_NUMBER, 1) | {"pow": 2}


def intrinsic(name: str, *numbers: Lanes) -> Lanes:
    values = matched(*(number.real() for number in numbers))
    width = getattr(values[0].type, "count", 0)
    suffix = f"v{width}f64" if width else "f64"
    return Lanes(call(f"llvm.{name}.{suffix}", values[0].type, *values))


def is_not_finite(number: Lanes) -> Number:
    return negated(intrinsic("fabs", number) < math.inf)


def divmod_of(a: Lanes, b: Lanes) -> tuple[Lanes, Lanes]:
    """`divmod(a, b)`, for a finite quotient and a divisor that is not zero."""
    remainder = Lanes(builder().frem(*matched(a.real(), b.real())))
    has_wrong_sign = (remainder != 0) & ((b < 0) != (remainder < 0))
    ratio = (a - remainder) / b
    ratio = where(has_wrong_sign, ratio - 1, ratio)
    floor = intrinsic("floor", ratio)
    quotient = where(ratio - floor > 0.5, floor + 1, floor)
    return quotient, where(has_wrong_sign, remainder + b, remainder)


def rounded(number: Lanes, digits: int) -> tuple[Lanes, Number]:
    """`round(number, digits)`, and the lanes in which it is too large for this method.

    Scaling can only cause an error if it lands on a half. Its rounding error then breaks the tie.
    """
    scale = lift(10.0**digits)
    scaled = number * scale
    lost = intrinsic("fma", number, scale, -scaled)
    floor = intrinsic("floor", scaled)
    is_misled = (scaled - floor == 0.5) & (lost != 0)
    whole = where(is_misled, floor + (lost > 0), intrinsic("rint", scaled))
    return whole / scale, negated(intrinsic("fabs", scaled) < 2.0**51)


def from_library(name: str, *numbers: Lanes) -> Lanes | None:
    """Call the C library's function, or give None unless it is the one that Python calls."""
    if _ARGUMENT_COUNTS.get(name) != len(numbers) or not _is_linked(name):
        return None
    function = declared(f"cfsim_{name}", REAL, [REAL] * len(numbers))
    function.attributes.add("readnone")
    values = matched(*(number.real() for number in numbers))
    result = values[0]
    if result.type == REAL:
        return Lanes(builder().call(function, values))
    for lane in map(I32, range(result.type.count)):
        own = [builder().extract_element(value, lane) for value in values]
        result = builder().insert_element(result, builder().call(function, own), lane)
    return Lanes(result)


@cache
def _is_linked(name: str) -> bool:
    try:
        function = getattr(ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None), name)
    except (OSError, AttributeError):
        return False
    function.restype = ctypes.c_double
    function.argtypes = [ctypes.c_double] * _ARGUMENT_COUNTS[name]
    samples = [(k / 97, 3 - k / 89)[: _ARGUMENT_COUNTS[name]] for k in range(1, 2000)]
    binding.add_symbol(f"cfsim_{name}", ctypes.cast(function, ctypes.c_void_p).value)
    return all(function(*sample) == getattr(math, name)(*sample) for sample in samples)
