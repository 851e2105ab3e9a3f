"""Branches, loops and variables that exist at run time. All lanes take the same path."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir

from cfsim.simd.emitter import POINTER, builder, call, on_stack
from cfsim.simd.lanes import REAL, Lanes, Number, Range, bits_for, lift, spread, vector_of


@contextmanager
def when(condition: Number) -> Iterator[None]:
    """`if condition:`, for a condition that all lanes share."""
    with builder().if_then(lift(condition != 0).value):
        yield


def loop(start: Number, stop: Number, step: int = 1) -> Iterator[Lanes]:
    """`range`, for bounds that all lanes share. The body is emitted once."""
    first = lift(start)
    last = lift(stop)
    wide = ir.IntType(64)
    end = last.sized(64)
    begin = first.sized(64)
    slot = on_stack(wide)
    builder().store(begin, slot)

    def goes_on() -> Lanes:
        return Lanes(builder().icmp_signed("<", builder().load(slot, typ=wide), end), (0, 1))

    with repeat_while(goes_on):
        index = builder().load(slot, typ=wide)
        yield Lanes(index, (first.least, max(first.least, last.most - 1)))
        builder().store(builder().add(index, wide(step), flags=["nsw"]), slot)


def each_set_bit(bits: Lanes) -> Iterator[Lanes]:
    """A loop over the places of the bits, lowest first, of a number that all lanes share."""
    left = Variable.holding(bits, 1, narrowest=64)
    with repeat_while(left.get):
        word = left.get().value
        place = call("llvm.cttz.i64", word.type, word, lift(True).value)
        left.set(Lanes(builder().and_(word, builder().sub(word, word.type(1))), bits.range))
        yield Lanes(place, (0, bits.most.bit_length() - 1))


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
    """A loop whose body runs at least once, so what it computes can be used after it."""
    start = loop_start()
    yield
    repeat_from(start, condition())


def loop_start() -> ir.Block:
    """Mark a place to which `repeat_from` may go back."""
    start = builder().append_basic_block("start")
    builder().branch(start)
    builder().position_at_end(start)
    return start


def repeat_from(start: ir.Block, condition: Number) -> None:
    """Go back to a `loop_start`, on a condition that all lanes share."""
    after = builder().append_basic_block("after")
    builder().cbranch(lift(condition != 0).value, start, after)
    builder().position_at_end(after)


def leave() -> None:
    """`return`, as the last thing in a `when`. Not for code that numba calls as a phase."""
    builder().ret_void()


class _Callee(ir.Value):
    """An opaque pointer, with the signature that llvmlite needs to call it."""

    type = POINTER
    function_type = ir.FunctionType(ir.VoidType(), [POINTER])

    def __init__(self, pointer: ir.Value) -> None:
        self.get_reference = pointer.get_reference


def call_address(address: ir.Value, struct: ir.Value) -> None:
    """Call the C function of a struct that lies at this address."""
    builder().call(_Callee(builder().inttoptr(address, POINTER)), [struct])


class Variable:
    """A register that keeps its value across run-time branches and loops.

    It takes the kind and range of `like`, a number or a tuple of them, and starts undefined.
    """

    def __init__(self, like: Any, width: int, narrowest: int = 16) -> None:
        self._like = like
        self._width = width
        if isinstance(like, tuple):
            self._parts = [Variable(part, width, narrowest) for part in like]
            return
        model = lift(like).exact()
        self._range: Range | None
        if model.is_real:
            self._range = None
            self._bits = model.bits
        elif model.bits == 1:
            self._range = (0, 1)
            self._bits = 1
        else:
            self._range = model.range
            self._bits = max(bits_for(*model.range), narrowest)
        element = REAL if model.is_real else ir.IntType(self._bits)
        self._kind = vector_of(element, width)
        self._slot = on_stack(self._kind)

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

    def add(self, value: Number) -> None:
        self.set(self.get() + value)
