"""Which objects are safe to use while compiling: those that run none of the user's code."""

import dataclasses
import enum
import math
import operator
import statistics
from collections import Counter, OrderedDict
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from functools import partial
from types import (
    BuiltinFunctionType,
    FunctionType,
    MappingProxyType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import TypeGuard

import numpy as np

from cfsim.compiler.flow import RefusalError, flow

_ATOMS = {type(None), bool, int, float, complex, str, bytes, range, slice, Fraction, Decimal}
_ATOMS |= {FunctionType, BuiltinFunctionType, MethodType, ModuleType, partial, np.ufunc, type}
_SEQUENCES = {tuple, list, set, frozenset}
_MAPPINGS = {dict, Counter, OrderedDict, MappingProxyType}
_PLAIN_BASES = {object, tuple, int, str, SimpleNamespace}
_PLAIN_BASES |= {enum.Enum, enum.IntEnum, enum.StrEnum, enum.ReprEnum}
_HARMLESS = {"__init__", "__new__", "__post_init__", "__call__", "__getnewargs__", "__replace__"}
_HARMLESS |= {"__getstate__", "__setstate__", "__setattr__", "__delattr__"}
_HARMLESS |= {"__annotate_func__", "__annotate__"}
_NUMPY = "array zeros ones full arange clip where mean median std sum max min argmax argmin"
_NUMPY += " interp round sort count_nonzero any all"

PURE_FUNCTIONS = {
    *(value for value in vars(math).values() if callable(value)),
    *(abs, round, pow, divmod, int, float, bool, str, repr, format, ord, chr, bin, Fraction, type),
    *(isinstance, statistics.mean, statistics.fmean, statistics.median, statistics.pstdev),
    *(getattr(np, name) for name in [*_NUMPY.split(), "float64", "float32", "int64"]),
    operator.index,
}
PURE_METHODS = {
    *("get", "count", "index", "join", "format", "startswith", "endswith", "lower", "upper"),
    *("split", "strip", "replace", "bit_count", "bit_length", "is_integer", "item", "tolist"),
    *("sum", "mean", "max", "min", "argmax", "argmin", "any", "all", "total"),
}


def require_inert(value: object) -> None:
    """Refuse a value if an operation on it, or on any part of it, could run a user's code."""
    if type(value) in _ATOMS or isinstance(value, np.generic):
        return
    key = ("inert", id(value))
    if key in flow().memo:
        return
    parts = _parts_of(value)
    flow().memo[key] = value  # before its parts, since a list may hold itself
    for part in parts:
        require_inert(part)


def _parts_of(value: object) -> list[object]:
    """List what a plain object holds, and refuse any other object."""
    kind = type(value)
    attributes = flow().attributes
    if attributes is not None and value is attributes.instance.real:
        raise RefusalError("an operation on self, which changes", "Use its attributes instead.")
    if type(value) is np.ndarray and not value.dtype.hasobject:
        return []
    if is_plain_mapping(value):
        return [*value, *value.values()]
    if kind in _SEQUENCES or isinstance(value, type) or _has_no_operators(kind):
        return list(value) if isinstance(value, tuple | list | set | frozenset) else []
    raise RefusalError(
        f"an operation on a {kind.__name__}",
        "Keep its numbers in a list, a dict or an array. For a model, use a batch strategy.",
    )


def is_plain_mapping(value: object) -> TypeGuard[Mapping[object, object]]:
    """Return whether a value is one of Python's own mappings, and not of a subclass."""
    return type(value) in _MAPPINGS


def _has_no_operators(kind: type) -> bool:
    """Return whether a class is free of special methods that a user wrote."""
    for base in set(kind.__mro__) - _PLAIN_BASES:
        if base.__module__.startswith(("cfsim.", "abc", "typing")):
            continue
        is_generated = dataclasses.is_dataclass(base) or issubclass(base, tuple | enum.Enum)
        for name, member in vars(base).items():
            if not (name.startswith("__") and callable(member)) or name in _HARMLESS:
                continue
            code = getattr(getattr(member, "__wrapped__", member), "__code__", None)
            is_borrowed = (
                code is None
                or code.co_filename.startswith("<")
                or "collections" in code.co_filename
            )
            if not (is_generated and is_borrowed):
                return False
    return True
