"""The values of a strategy's parameters: checking one, and writing one as it would be typed."""

import math
import numbers
import re
from typing import SupportsFloat, TypeGuard

import numpy as np

from cfsim.arrays import Array
from cfsim.errors import CfsimError, described
from cfsim.files.values import whole_number
from cfsim.game.rules import Rules
from cfsim.strategies.interface.strategy import Strategy

Numbers = Array | list[float] | tuple[float, ...]

LARGEST_WEIGHT = 1e100  # so that no sum overflows
_LARGEST_COUNT = 1_000_000
_NUMBER_IN_ARRAY = re.compile(r"[^\s,\[\]()]+")


def is_array(value: object) -> TypeGuard[Numbers]:
    """Say whether a value is a list, tuple or array of numbers, which can be tuned."""
    if type(value) is np.ndarray:
        return value.size > 0 and value.dtype.kind in "iuf"
    if type(value) is list or type(value) is tuple:
        return bool(value) and all(type(item) in (int, float) for item in value)
    return False


def checked_parameter(value: object, default: object, what: str) -> object:
    """Convert a value to the type of its parameter's default, or refuse it."""
    if is_array(default):
        return _array_like(default, value, what)
    if isinstance(default, bool) and value not in (True, False):
        raise CfsimError(f"{what} must be true or false, not {described(value)}.")
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, numbers.Integral) and not isinstance(default, float):
        return int(value)
    if isinstance(value, numbers.Real):
        if math.isnan(value):
            raise CfsimError(f"{what} cannot be NaN. Give a number.")
        return float(value)
    if isinstance(default, numbers.Real):
        raise CfsimError(f"{what} must be a number, not {described(value)}.")
    return value


def checked_built_in_parameter(value: object, default: object, what: str) -> object:
    """Check more strictly, since a built-in's parameter is a switch, a weight or a count."""
    if isinstance(default, bool):
        return checked_parameter(value, default, what)
    if isinstance(default, float):
        if not (isinstance(value, numbers.Real) and _is_moderate(value)):
            raise CfsimError(f"{what} must be a number like {default}, not {described(value)}.")
        return checked_parameter(value, default, what)
    if value is None and default is None:
        return None
    return whole_number(value, what, 0, _LARGEST_COUNT)


def _is_moderate(number: SupportsFloat) -> bool:
    try:
        return abs(float(number)) < LARGEST_WEIGHT
    except OverflowError:
        return False


def _array_like(default: Numbers, value: object, what: str) -> object:
    """Turn text such as "[1 2.5 3]", or a list from a file, into what the default is."""
    if isinstance(value, str):
        value = _numbers_in(value, what)
        if len(value) == np.size(default):
            value = np.reshape(value, np.shape(default)).tolist()
    if type(value) is not list or type(default) is list:
        return value
    return np.array(value) if type(default) is np.ndarray else tuple(value)


def _numbers_in(text: str, what: str) -> list[float]:
    try:
        return [float(word) for word in _NUMBER_IN_ARRAY.findall(text)]
    except ValueError:
        raise CfsimError(
            f'{what} must be numbers, as in "[1 2.5 3]", not {described(text)}.'
        ) from None


def label_text(value: object) -> str:
    """Write a value for a label. The `str` of rules or of a strategy takes many lines."""
    return repr(value) if isinstance(value, Rules | Strategy) else f"{value}"


def parameter_text(value: object) -> str:
    """Write a value as it would be typed. It may not read back as the same value."""
    if not is_array(value):
        return label_text(value)
    items = np.array(value, object).flat
    return f"[{' '.join(map(str, items))}]"
