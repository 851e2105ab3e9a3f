"""Branches, loops and variables that exist at run time. All lanes take the same path."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from cfsim.simd.emitter import builder
from cfsim.simd.lanes import REAL, Lanes, Number, bits_for, lift, spread, vector_of


@contextmanager
def when(condition: Number) -> Iterator[None]:
    """`if condition:`, for a condition that all lanes share."""
    with builder().if_then(lift(condition != 0).value):
        yield


def loop(start: Number, stop: Number, step: int = 1) -> Iterator[Lanes]:
    """`range`, for bounds that all lanes share. The body is emitted once."""
    first, last = lift(start), lift(stop)
    bounds = first.sized(64), last.sized(64), ir.IntType(64)(step)
    with cgutils.for_range_slice(builder(), *bounds) as (index, _):
        yield Lanes(index, (first.least, max(first.least, last.most - 1)))


@contextmanager
def repeat_while(condition: Callable[[], Number]) -> Iterator[None]:
    """`while condition():`, for a condition that all lanes share."""
    test, body, after = (builder().append_basic_block(name) for name in ("test", "body", "after"))
    builder().branch(test)
    builder().position_at_end(test)
    builder().cbranch(lift(condition() != 0).value, body, after)
    builder().position_at_end(body)
    yield
    builder().branch(test)
    builder().position_at_end(after)


@contextmanager
def once_and_while(condition: Callable[[], Number]) -> Iterator[None]:
    """The body runs at least once, so whatever it works out can still be used after it."""
    body, after = (builder().append_basic_block(name) for name in ("body", "after"))
    builder().branch(body)
    builder().position_at_end(body)
    yield
    builder().cbranch(lift(condition() != 0).value, body, after)
    builder().position_at_end(after)


class Variable:
    """A register that keeps its value across run-time branches and loops.

    It takes the kind and range of `like`, a number or a tuple of them, and starts undefined.
    """

    def __init__(self, like: Any, width: int, narrowest: int = 16) -> None:
        self._like, self._width = like, width
        if isinstance(like, tuple):
            self._parts = [Variable(part, width, narrowest) for part in like]
            return
        model = lift(like).exact()
        self._range = None if model.is_real else (0, 1) if model.bits == 1 else model.range
        self._bits = 1 if model.bits == 1 else max(bits_for(*self._range or (0, 0)), narrowest)
        element = REAL if model.is_real else ir.IntType(self._bits)
        self._kind = vector_of(element, width)
        self._slot = cgutils.alloca_once(builder(), self._kind)

    @classmethod
    def holding(cls, value: Any, width: int, narrowest: int = 16) -> "Variable":
        variable = cls(value, width, narrowest)
        variable.set(value)
        return variable

    def get(self) -> Any:
        if isinstance(self._like, tuple):
            return tuple.__new__(type(self._like), (part.get() for part in self._parts))
        return Lanes(builder().load(self._slot, typ=self._kind), self._range)

    def set(self, value: Any) -> None:
        if isinstance(self._like, tuple):
            for part, element in zip(self._parts, value, strict=True):
                part.set(element)
            return
        raw = lift(value).sized(self._bits) if self._range else lift(value).real()
        builder().store(spread(raw, self._width), self._slot)
