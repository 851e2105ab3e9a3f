"""Byte slicing: a number of several bytes, with each of its bytes in a register of its own.

A register then holds twice as many lanes as it does of 16-bit words. That pays on CPUs which can
only shuffle bytes, and for code that needs no more than bit operations on such numbers.
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import zip_longest

from cfsim.simd.lanes import Composite, Lanes, Number, lowest_bit, where, without_lowest_bit

BYTE = 8
FULL_BYTE = 2**BYTE - 1


def _bitwise(combine: Callable[[Number, Number], Number]) -> Callable[["Sliced", Number], Number]:
    def apply(a: "Sliced", b: Number) -> Number:
        return Sliced(combine(x, y) for x, y in _side_by_side(a, b))

    return apply


class Sliced(Composite):
    """A number that is not negative. Its `bytes` come lowest first, and some may be known ints."""

    def __init__(self, parts: Iterable[Number]) -> None:
        self.bytes = tuple(parts)

    __or__ = __ror__ = _bitwise(operator.or_)
    __xor__ = __rxor__ = _bitwise(operator.xor)
    _and = _bitwise(operator.and_)
    __hash__ = None  # type: ignore[assignment]

    def __and__(self, other: Number) -> Number:
        if isinstance(other, int) and other <= FULL_BYTE:
            return self.bytes[0] & other
        return self._and(other)

    def __ne__(self, other: Number) -> Number:
        return reduce(operator.or_, (self ^ other).bytes) != 0

    def __eq__(self, other: Number) -> Number:
        return reduce(operator.or_, (self ^ other).bytes) == 0

    def __lshift__(self, distance: int) -> "Sliced":
        assert distance % BYTE == 0
        return Sliced([*[0] * (distance // BYTE), *self.bytes])

    def __rshift__(self, distance: int) -> Number:
        skipped, shift = divmod(distance, BYTE)
        kept = self.bytes[skipped:]
        if not shift:
            return _from_bytes(kept)
        carried = [(each & 2**shift - 1) << BYTE - shift for each in kept[1:]]
        return Sliced(each >> shift for each in kept) | Sliced(carried)

    def within(self, least: int, most: int) -> Number:
        return _from_bytes(self.bytes[: byte_count(most)])

    @classmethod
    def chosen(cls, condition: Lanes, yes: Number, no: Number) -> "Sliced":
        return cls(where(condition, a, b) for a, b in _side_by_side(yes, no))

    def joined(self) -> Number:
        """The same number as ordinary lanes."""
        return reduce(operator.or_, (each << BYTE * k for k, each in enumerate(self.bytes)))


def _from_bytes(parts: Sequence[Number]) -> Number:
    return Sliced(parts) if len(parts) > 1 else parts[0]


def byte_count(most: int) -> int:
    return max(-(-most.bit_length() // BYTE), 1)


def bytes_of(number: Number) -> tuple[Number, ...]:
    if isinstance(number, Sliced):
        return number.bytes
    count = byte_count(number.most if isinstance(number, Lanes) else number)
    if count == 1:
        return (number,)
    return tuple((number >> BYTE * k) & FULL_BYTE for k in range(count))


def _side_by_side(a: Number, b: Number) -> Iterable[tuple[Number, Number]]:
    return zip_longest(bytes_of(a), bytes_of(b), fillvalue=0)


@lowest_bit.register
def _lowest_bit(number: Sliced) -> Number:
    *lower, byte = number.bytes
    start = BYTE * len(lower)
    for index, each in reversed(list(enumerate(lower))):
        byte, start = where(each != 0, (each, BYTE * index), (byte, start))
    return lowest_bit(byte) + start


@without_lowest_bit.register
def _without_lowest_bit(number: Sliced) -> Sliced:
    parts = []
    none_yet = True
    for each in number.bytes:
        parts.append(where(none_yet, without_lowest_bit(each), each))
        none_yet &= each == 0
    return Sliced(parts)
