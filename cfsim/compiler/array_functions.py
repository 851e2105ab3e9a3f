"""numpy's functions that make an array or sum one up, and an array's methods."""

import operator as op
from collections.abc import Callable
from functools import partial

import numpy as np

from cfsim.compiler.arrays import (
    DTYPES,
    UnknownFormError,
    Vector,
    as_array,
    converted,
    elementwise,
    fail_if_order_matters,
)
from cfsim.compiler.elementwise import each_of
from cfsim.compiler.flow import RefusalError, flow
from cfsim.compiler.library import BUILTINS
from cfsim.compiler.lists import Items, item_of, kind_of
from cfsim.compiler.lookups import types_of
from cfsim.compiler.loops import State
from cfsim.compiler.operators import apply
from cfsim.compiler.ordering import extreme
from cfsim.compiler.pairwise import is_numpys_order, pairwise_sum
from cfsim.compiler.rows import fold, numbered
from cfsim.compiler.sums import total_of
from cfsim.compiler.values import (
    Comparison,
    Entry,
    Operation,
    Value,
    for_each_case,
    whole_number_in,
)
from cfsim.simd.lanes import lift

_LONGEST_BLANK = 40  # for a length that differs between lanes; Python makes a longer one
_AS_PYTHON_HAS_IT = {np.bool_: bool, np.int64: int, np.float64: float}
_COUNT = type(np.count_nonzero([True]))  # it depends on numpy's version


def _dtype(given: Value) -> type | None:
    if given is None:
        return None
    if not (isinstance(given, type) and given in DTYPES):
        raise UnknownFormError("an array of this dtype")
    return DTYPES[given]


def _array(source: Value, /, dtype: Value = None) -> Value:
    return for_each_case(partial(as_array, dtype=_dtype(dtype)), source)


def _array_unless_it_is_one(source: Value, /, dtype: Value = None) -> Value:
    def on_one_case(source: Value) -> Value:
        if np.ndarray not in {kind_of(source), *types_of(source)}:
            return as_array(source, _dtype(dtype))
        if dtype is None or (isinstance(source, Vector) and source.dtype is _dtype(dtype)):
            return source
        raise UnknownFormError

    return for_each_case(on_one_case, source)


def _filled(value: int, shape: Value, dtype: Value = float) -> Vector:
    if not types_of(shape) <= {int, np.int64}:
        raise UnknownFormError
    kind = _dtype(dtype) or np.float64
    length = lift(whole_number_in(shape, 0, _LONGEST_BLANK))
    return Vector(kind, Items(list, [Entry(length > k, kind(value)) for k in range(length.most)]))


def _of_an_array(summary: Callable[[Vector], Value]) -> Callable[[Value], Value]:
    return lambda source, /: for_each_case(summary, _array(source))


def _sum(array: Vector) -> Value:
    if array.dtype is not np.float64:
        return total_of(array.values, np.int64(0))
    if not is_numpys_order():
        raise UnknownFormError("this version of numpy's sum of floats")
    return flow().call(pairwise_sum, array.values)


def _mean(array: Vector) -> Value:
    total = for_each_case(_sum, as_array(array, np.float64))
    return apply(op.truediv, total, array.length())


def _best(beats: Comparison, array: Vector) -> Value:
    found = extreme(beats, array.values)
    if array.dtype is np.float64:
        _for_every(partial(fail_if_order_matters, found), array)
    return found


def _place_of_best(beats: Comparison, array: Vector) -> Value:
    if array.dtype is np.float64:
        _for_every(lambda value: fail_if_order_matters(value, value), array)
    best = extreme(beats, numbered(array.values), key=op.itemgetter(1))
    return converted(np.int64, item_of(best, 0))


def _for_every(check: Callable[[Value], None], array: Vector) -> None:
    def step(state: State, entry: Entry) -> State:
        flow().under(entry.guard, check, entry.value)
        return state

    fold(array.values, (), step)


def _count_nonzero(array: Vector) -> Value:
    return converted(_COUNT, for_each_case(_sum, as_array(array, np.bool_)))


def _truth(function: Operation, array: Vector) -> Value:
    return converted(np.bool_, BUILTINS[function](array.values))


def dot(a: Value, b: Value, /) -> Value:
    def on_products(products: Vector) -> Value:
        if products.dtype is not np.int64 and not products.is_always_empty:
            raise RefusalError(
                "a dot product of floats, whose rounding depends on the CPU",
                "Write np.sum(a * b). For a model, use a batch strategy.",
            )
        return _sum(products)

    def on_arrays(a: Vector, b: Vector) -> Value:
        return for_each_case(on_products, elementwise(op.mul, a, b))

    return for_each_case(on_arrays, _array(a), _array(b))


def _as_list(array: Vector) -> Items:
    return each_of(partial(converted, _AS_PYTHON_HAS_IT[array.dtype]), array.values)


MAKERS = np.array, np.zeros, np.ones, np.full, np.arange
"""Functions that always make a new array."""

# A call is checked against the signature here, so the parameters' names matter.
FUNCTIONS: dict[Operation, Callable[..., Value]] = {
    np.array: _array,
    np.asarray: _array_unless_it_is_one,
    np.zeros: partial(_filled, 0),
    np.ones: partial(_filled, 1),
    np.sum: _of_an_array(_sum),
    np.mean: _of_an_array(_mean),
    np.max: _of_an_array(partial(_best, op.gt)),
    np.min: _of_an_array(partial(_best, op.lt)),
    np.argmax: _of_an_array(partial(_place_of_best, op.gt)),
    np.argmin: _of_an_array(partial(_place_of_best, op.lt)),
    np.any: _of_an_array(partial(_truth, any)),
    np.all: _of_an_array(partial(_truth, all)),
    np.count_nonzero: _of_an_array(_count_nonzero),
    np.dot: dot,
}
_LIKE_FUNCTIONS = "sum", "mean", "max", "min", "argmax", "argmin", "any", "all", "dot"
METHODS: dict[str, Callable[..., Value]] = {
    **{name: FUNCTIONS[getattr(np, name)] for name in _LIKE_FUNCTIONS},
    "astype": lambda array, /, dtype: _array(array, dtype or float),
    "copy": lambda array, /: _array(array),
    "tolist": _of_an_array(_as_list),
}
"""Each takes the array first."""
