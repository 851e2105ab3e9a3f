"""numpy's arrays of one axis, whose elements are truth values, 64-bit ints or 64-bit floats.

Whatever is not known here raises `UnknownFormError`. The caller then tries a lookup.
"""

import math
import operator as op
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from cfsim.compiler.arithmetic import COMPARISONS
from cfsim.compiler.elementwise import each_of, filtered, side_by_side
from cfsim.compiler.flow import NOTHING, Mask, RefusalError, both, flow, unless
from cfsim.compiler.lists import Items, Local, item_of, kind_of
from cfsim.compiler.lookups import WITHOUT_NUMPY, Listed, pure, types_of
from cfsim.compiler.loops import Contents
from cfsim.compiler.operators import apply, entries_of, holds, in_order, truth
from cfsim.compiler.rows import Rows, rows_of
from cfsim.compiler.shapes import NoShapeError
from cfsim.compiler.values import (
    BOOLS,
    FLOATS,
    TYPES,
    Entry,
    Operation,
    Recipe,
    Value,
    as_num,
    for_each_case,
    is_symbolic,
    lanes_of,
    merge,
)
from cfsim.simd import floats
from cfsim.simd.lanes import lift

LONGEST = 128  # elements; a longer array can only be a constant
DTYPES: dict[type, type] = {
    bool: np.bool_,
    np.bool_: np.bool_,
    int: np.int64,
    np.int64: np.int64,
    float: np.float64,
    np.float64: np.float64,
}
"""The type that each kind of number has in an array, from the narrowest to the widest."""


class UnknownFormError(RefusalError):
    """The compiler has no code of its own for this use of numpy."""

    def __init__(self, construct: str = "this use of a numpy array") -> None:
        super().__init__(construct, WITHOUT_NUMPY)


class Vector(Local):
    """An array. A change gives it a new list of `values`, so arrays may share one."""

    def __init__(self, dtype: type, values: Items, *, is_shared: bool = False) -> None:
        super().__init__(np.ndarray)
        self.dtype = dtype
        self.values = values
        self.is_shared = is_shared
        """Whether something else has the same memory in numpy, and so would see a change."""

    def entries(self) -> Iterator[Entry]:
        return self._watched(self.values.entries())

    def length(self) -> Value:
        return self.values.length()

    @property
    def is_always_empty(self) -> bool:
        return self.length() == 0

    def truth(self) -> Mask:
        flow().fail(holds(op.ne, self.length(), 1))
        return truth(self.values.item(0))

    def contains(self, value: Value) -> Mask:
        if not types_of(value) <= set(TYPES):
            raise UnknownFormError
        return self.values.contains(value)

    def as_it_stands(self) -> Recipe | None:
        recipe = self.values.as_it_stands()
        return recipe and Recipe(lambda *values: np.array(values, self.dtype), recipe.arguments)

    def contents(self) -> Contents:
        if isinstance(self.values, Rows):
            raise NoShapeError
        values = tuple(entry.value for entry in self.values.entries())
        return Contents(len(values), values)

    def take_up(self, contents: Contents) -> None:
        pairs = zip(self.values.entries(), contents.values, strict=True)
        self.values = Items(list, [entry._replace(value=value) for entry, value in pairs])

    def item(self, key: Value) -> Value:
        if _is_index(key):
            return self._element(key)
        if isinstance(key, slice) and key.step is None:
            self.is_shared = True
            part = self.values.item(key)
            assert isinstance(part, Items)
            return Vector(self.dtype, part, is_shared=True)
        if kind_of(key) in (list, np.ndarray):
            return for_each_case(self._selection, as_array(key))
        self.is_shared = True
        return pure(op.getitem, self, key)

    def _element(self, index: Value) -> Value:
        recipe = None if isinstance(self.values, Rows) else self.as_it_stands()
        if recipe and not is_symbolic(tuple(recipe.arguments)):  # then a lookup is quicker
            return item_of(recipe.function(*recipe.arguments), index)
        return self.values.item(index)

    def _selection(self, key: "Vector") -> "Vector":
        """Select elements by a mask, or by a list of indices."""
        if key.dtype is np.bool_:
            return Vector(self.dtype, filtered(self.values, key.values))
        flow().fail(key.dtype is np.float64)
        return Vector(self.dtype, each_of(self._element, key.values))

    def set_item(self, key: Value, value: Value) -> None:
        is_mask = isinstance(key, Vector) and key.dtype is np.bool_
        if not (is_mask or _is_index(key)) or not types_of(value) <= set(TYPES):
            raise RefusalError(
                "assigning to several elements of an array",
                "Make a new array with np.where(condition, new, old).",
            )
        new = converted(self.dtype, value)
        if isinstance(key, Vector):
            self._change(lambda old, is_set: merge(truth(is_set), new, old), key)
            return
        changed = Items(list, self.values.entries())
        changed.set_item(key, new)
        self._change(lambda _, each: each, Vector(self.dtype, changed))

    def update(self, operation: Operation, other: Value) -> "Vector":
        """Compile `+=` and similar operators."""

        def on_one_case(result: Vector) -> None:
            flow().fail(result.dtype is not self.dtype)
            self._change(lambda _, each: each, result)

        for_each_case(on_one_case, elementwise(operation, self, other))
        return self

    def _change(self, changed: Callable[[Value, Value], Value], other: "Vector") -> None:
        """Replace each element, given the other array's element in the same place."""
        if self.is_shared:
            raise RefusalError(
                "changing an array that is a parameter, is a slice, or has been sliced",
                "Change a copy, made with np.array(...).",
            )
        lanes = self.changing()

        def on_pair(pair: Value) -> Value:
            assert isinstance(pair, tuple)
            old, given = pair
            return merge(lanes, changed(old, given), old)

        self.values = each_of(on_pair, side_by_side([self.values, other.values]))

    def operate(self, operation: Operation, *operands: Value) -> Value:
        """Apply any function by element. Return NOTHING to have a lookup tried instead."""
        try:
            return elementwise(operation, *operands)
        except UnknownFormError:
            return NOTHING


def _is_index(key: Value) -> bool:
    return types_of(key) <= {int, np.int64}  # numpy takes a truth value for a mask


def is_short_array(value: Value) -> bool:
    """Return whether a value is a real array that a `Vector` could stand for."""
    if type(value) is not np.ndarray or value.ndim != 1 or len(value) > LONGEST:
        return False
    return value.dtype.type in DTYPES and value.dtype.isnative


def own_array(value: Value) -> Value:
    """Turn a real array that was just made into one that the function may change."""
    return as_array(value) if is_short_array(value) else value


def converted(dtype: type, value: Value) -> Value:
    return value if types_of(value) == {dtype} else apply(dtype, value)


def as_array(source: Value, dtype: type | None = None) -> Value:
    """Compile `np.array`. The result is a new `Vector`, or cases of them."""
    own_dtype, values = _elements_of(source)
    if dtype is None and own_dtype is None:
        return _of_a_list(values)
    _possible_dtypes(_samples(values))
    dtype = dtype or own_dtype
    assert dtype is not None
    return Vector(
        dtype, values if dtype is own_dtype else each_of(partial(converted, dtype), values)
    )


def _elements_of(source: Value) -> tuple[type | None, Items]:
    """Return the type of an array's elements, or None for a list; and a list of the elements."""
    if isinstance(source, Vector):
        return source.dtype, source.values
    if isinstance(source, Listed):  # such as a row of a table
        rows: list[Any] = source.lookup.real_values()
        if not all(map(is_short_array, rows)) or len({(row.dtype, len(row)) for row in rows}) > 1:
            raise UnknownFormError
        elements = [pure(op.getitem, source, place) for place in range(len(rows[0]))]
        return rows[0].dtype.type, Items(list, entries_of(tuple(elements)))
    if isinstance(source, Rows) and source.can_loop:
        return None, rows_of(list, source)
    if isinstance(source, np.ndarray) and is_short_array(source):
        return source.dtype.type, Items(list, entries_of(source))
    if isinstance(source, tuple) or kind_of(source) in (list, tuple, range):
        return None, Items(list, in_order(source))
    raise UnknownFormError


def _of_a_list(values: Items) -> Value:
    samples = _samples(values)
    possible = _possible_dtypes(samples)
    widest = max(set().union(*possible), key=list(DTYPES).index, default=np.float64)
    is_certain = any(
        entry.guard is True and dtypes == {widest}
        for entry, dtypes in zip(samples, possible, strict=True)
    )
    if not is_certain and any(dtypes != {widest} for dtypes in possible):
        raise RefusalError(
            "an array whose type depends on the position", "Make it with dtype=float."
        )
    is_alike = all(types_of(entry.value) == {widest} for entry in samples)
    made = Vector(widest, values if is_alike else each_of(partial(converted, widest), values))
    if is_certain or widest is np.float64:
        return made
    # An empty list makes an array of floats.
    return merge(truth(values.length()), made, Vector(np.float64, Items(list, [])))


def _samples(values: Items) -> list[Entry]:
    """List elements that have, between them, all the types that any element may have."""
    if isinstance(values, Rows):
        entries = [values.rows.entry_at(lift(0))]
    else:
        entries = list(values.entries())
    return [entry for entry in entries if entry.guard is not False]


def _possible_dtypes(samples: Sequence[Entry]) -> list[set[type]]:
    types = [types_of(entry.value) for entry in samples]
    if not set().union(*types) <= DTYPES.keys():
        raise UnknownFormError("an array of anything but plain numbers along one axis")
    return [{DTYPES[kind] for kind in each} for each in types]


def elementwise(operation: Operation, *operands: Value) -> Value:
    """Apply an operator or a numpy function to arrays of one length, and to single numbers."""
    if operation in (op.pow, np.power) and type(operands[1]) is int and operands[1] == 2:
        operation = np.square  # numpy's own powers of floats depend on the CPU
        operands = operands[:1]
    if operation not in _ON_NUMBERS:
        raise UnknownFormError

    def on_one_case(*given: Value) -> Value:
        prepared = [each if as_num(each) else as_array(each) for each in given]
        return for_each_case(partial(_on_arrays, operation), *prepared)

    return for_each_case(on_one_case, *operands)


def _on_arrays(operation: Operation, *operands: Value) -> Vector:
    arrays = [each for each in operands if isinstance(each, Vector)]
    if not arrays:
        raise UnknownFormError
    flow().fail(len({each.is_always_empty for each in arrays}) > 1)
    dtype = _result_dtype(operation, operands)

    def on_elements(elements: Value) -> Value:
        assert isinstance(elements, tuple)
        remaining = iter(elements)
        numbers = [next(remaining) if isinstance(each, Vector) else each for each in operands]
        return converted(dtype, _ON_NUMBERS[operation](dtype, *numbers))

    return Vector(dtype, each_of(on_elements, side_by_side([each.values for each in arrays])))


def _result_dtype(operation: Operation, operands: Sequence[Value]) -> type:
    """Ask numpy for the type of the result's elements."""
    examples = [
        [np.ones(1, each.dtype)] if isinstance(each, Vector) else [t(1) for t in types_of(each)]
        for each in operands
    ]
    try:
        with warnings.catch_warnings(action="error"):
            dtypes = {np.asarray(operation(*mix)).dtype.type for mix in product(*examples)}
    except (TypeError, ValueError, Warning):
        raise UnknownFormError from None
    if not dtypes <= DTYPES.keys():
        raise UnknownFormError
    if len(dtypes) > 1:
        raise RefusalError(
            "an array combined with a number that may be an int or a float",
            "Wrap the number in float(...).",
        )
    return dtypes.pop()


def fail_if_order_matters(a: Value, b: Value) -> None:
    """Fault where numpy's choice between two floats may depend on the CPU: NaN, or 0.0 and -0.0."""
    if not types_of(a) & FLOATS:
        return
    x = lanes_of(a)
    y = lanes_of(b)
    one = lift(1.0)
    signs_differ = floats.intrinsic("copysign", one, x) != floats.intrinsic("copysign", one, y)
    flow().fail(x != x)
    flow().fail(y != y)
    flow().fail(both(x == y, signs_differ))


def _as_operator(operation: Operation) -> Callable[..., Value]:
    return lambda _dtype, *numbers: apply(operation, *numbers)


def _better(beats: Operation, dtype: type, a: Value, b: Value) -> Value:
    a = converted(dtype, a)
    b = converted(dtype, b)
    fail_if_order_matters(a, b)
    return merge(holds(beats, b, a), b, a)


def _where(dtype: type, condition: Value, yes: Value, no: Value) -> Value:
    return merge(truth(condition), converted(dtype, yes), converted(dtype, no))


def _inverted(dtype: type, value: Value) -> Value:
    if dtype in BOOLS:
        return merge(unless(truth(value)), np.True_, np.False_)
    return apply(op.invert, value)


_OPERATORS: dict[Operation, Operation] = {
    np.add: op.add,
    np.subtract: op.sub,
    np.multiply: op.mul,
    np.divide: op.truediv,
    np.floor_divide: op.floordiv,
    np.remainder: op.mod,
    np.negative: op.neg,
    np.absolute: abs,
    np.bitwise_and: op.and_,
    np.bitwise_or: op.or_,
    np.bitwise_xor: op.xor,
}
# Each takes the result's type and an element of each operand. All are exact on every CPU.
_ON_NUMBERS: dict[Operation, Callable[..., Value]] = {
    **{function: _as_operator(operator) for function, operator in _OPERATORS.items()},
    **{operator: _as_operator(operator) for operator in [*_OPERATORS.values(), *COMPARISONS]},
    op.invert: _inverted,
    np.square: lambda _dtype, value: apply(op.mul, value, value),
    np.sqrt: _as_operator(math.sqrt),
    np.maximum: partial(_better, op.gt),
    np.minimum: partial(_better, op.lt),
    np.where: _where,
}


def works_by_element(function: Operation) -> bool:
    return function in _ON_NUMBERS
