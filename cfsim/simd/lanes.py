"""Numbers that hold one value for each lane, and behave like Python's."""

import operator
from collections.abc import Callable, Iterable
from functools import reduce, singledispatch
from typing import Any

import numpy as np
from llvmlite import ir

from cfsim.simd import bytewise
from cfsim.simd.emitter import NoExactForm, builder, call, constant_ints, narrowest_bits
from cfsim.simd.target import has_neon

Number = Any  # `Lanes`, or a Python number that is known while compiling
Range = tuple[int, int]
_Operator = Callable[["Lanes", Number], Number]

BOOL = ir.IntType(1)
I32 = ir.IntType(32)
REAL = ir.DoubleType()


def bits_for(least: int, most: int) -> int:
    """The narrowest machine integer that holds the range, or 0 if none does."""
    needed = most.bit_length() if least >= 0 else max(most, ~least).bit_length() + 1
    return next((bits for bits in (8, 16, 32, 64) if needed <= bits), 0)


def _binary(rule: Callable[["Lanes", "Lanes"], Number]) -> tuple[_Operator, _Operator]:
    """An operator and its reflected form."""
    return lambda a, b: rule(a, lift(b)), lambda a, b: rule(lift(b), a)


def _arithmetic(instruction: str, apply: Callable[[int, int], int]) -> tuple[_Operator, _Operator]:
    def rule(a: "Lanes", b: "Lanes") -> "Lanes":
        if a.is_real or b.is_real:
            return Lanes(getattr(builder(), f"f{instruction}")(*matched(a.real(), b.real())))
        corners = [apply(x, y) for x in a.range for y in b.range]
        return _modular(instruction, a, b, (min(corners), max(corners)))

    return _binary(rule)


def _bitwise(instruction: str) -> tuple[_Operator, _Operator]:
    def rule(a: "Lanes", b: "Lanes") -> "Lanes":
        if a.bits == b.bits == 1:
            return Lanes(getattr(builder(), instruction)(*matched(a.value, b.value)), (0, 1))
        limits = [x.most for x in (a, b) if x.least >= 0]
        if instruction == "and_" and limits:
            return _modular(instruction, a, b, (0, min(limits)))
        span = 1 << max(a.most, b.most, ~a.least, ~b.least).bit_length()
        return _modular(instruction, a, b, (0 if len(limits) == 2 else -span, span - 1))

    return _binary(rule)


def _modular(instruction: str, a: "Lanes", b: "Lanes", result: Range) -> "Lanes":
    """An operation whose low bits depend only on its operands' low bits."""
    bits = max(bits_for(*result) or 64, narrowest_bits())
    return Lanes(getattr(builder(), instruction)(*matched(a.sized(bits), b.sized(bits))), result)


def _shift_left(a: "Lanes", b: "Lanes") -> "Lanes":
    bits = _shift_width(b)
    corners = [x << y for x in a.range for y in b.range]
    bits = max(bits, bits_for(min(corners), max(corners)) or 64)
    if bits == 16 and b.width > 1 and bytewise.works_in_bytes() and not has_neon():
        shifted = builder().mul(*matched(a.sized(16), bytewise.power_of_two(b.sized(16))))
    else:
        shifted = builder().shl(*matched(a.sized(bits), b.sized(bits)))
    return Lanes(shifted, (min(corners), max(corners)))


def _shift_right(a: "Lanes", b: "Lanes") -> "Lanes":
    bits = max(_shift_width(b), a.exact().bits)
    shift = builder().ashr if a.least < 0 else builder().lshr
    corners = [x >> y for x in a.range for y in b.range]
    shifted = Lanes(shift(*matched(a.sized(bits), b.sized(bits))), a.range)
    return shifted.within(min(corners), max(corners))


def _shift_width(distance: "Lanes") -> int:
    if distance.least < 0 or distance.most > 63:
        raise NoExactForm("a shift that may be out of range")
    return max(narrowest_bits(), 1 << distance.most.bit_length())


def _divide(a: "Lanes", b: "Lanes") -> "Lanes":
    return Lanes(builder().fdiv(*matched(a.real(), b.real())))


def _floor_divide(a: "Lanes", b: "Lanes") -> Number:
    if b.least != b.most or b.least <= 0:
        return _floor_of_ratio(a, b)
    offset = min(a.least // b.least, 0)
    dividend = (a - offset * b.least).exact()
    bits = max(dividend.bits, b.bits)
    quotient = builder().udiv(*matched(dividend.sized(bits), b.sized(bits)))
    return Lanes(quotient, (0, dividend.most // b.least)) + offset


def _floor_of_ratio(a: "Lanes", b: "Lanes") -> "Lanes":
    """Divide small ints as floats, which is exact. No vector instruction divides ints."""
    size = max(a.most, -a.least)
    if size >= 2**31 - 1:
        raise NoExactForm("a large dividend")
    ratio = _divide(a, b)
    suffix = f"v{ratio.width}f64" if ratio.width > 1 else "f64"
    floor = Lanes(call(f"llvm.floor.{suffix}", ratio.value.type, ratio.value))
    return floor.whole(0 if min(a.least, b.least) >= 0 else -size, size)


def _comparison(symbol: str, apply: Callable[[int, int], bool]) -> _Operator:
    def rule(a: "Lanes", other: Number) -> Number:
        b = lift(other)
        if a.is_real or b.is_real:
            compare = builder().fcmp_unordered if symbol == "!=" else builder().fcmp_ordered
            return Lanes(compare(symbol, *matched(a.real(), b.real())), (0, 1))
        # The ranges alone may settle it: try both extremes of a - b, and what lies nearest to 0.
        lowest = a.least - b.most
        highest = a.most - b.least
        nearest_zero = min(max(0, lowest), highest)
        answers = {apply(difference, 0) for difference in (lowest, nearest_zero, highest)}
        if len(answers) == 1:
            return answers.pop()
        bits, (least, most) = _common(a, b)
        # Only AVX-512 compares unsigned numbers in one instruction.
        is_signed = least < 0 or (most < 2 ** (bits - 1) and bytewise.works_in_bytes())
        compare = builder().icmp_signed if is_signed else builder().icmp_unsigned
        return Lanes(compare(symbol, *matched(a.sized(bits), b.sized(bits))), (0, 1))

    return rule


def _common(a: "Lanes", b: "Lanes") -> tuple[int, Range]:
    """A width and range that hold both. The result is a byte only if both are bytes."""
    both = min(a.least, b.least), max(a.most, b.most)
    bits = bits_for(*both)
    if not bits:
        raise NoExactForm("an integer that may pass 64 bits")
    in_bytes = {x.bits for x in (a, b) if x.width > 1} == {8}
    return max(bits, 8 if in_bytes else narrowest_bits()), both


class Lanes:
    """A vector of floats, bools or ints; or one value that all lanes share.

    An int carries the range that it can take, and so gets the narrowest width at which its
    arithmetic is exact. Past 64 bits only the low bits are kept, and only `&` can bring it back.
    No lane may be divided by zero.
    """

    __slots__ = ("_range", "value")

    def __init__(self, value: ir.Value, limits: Range | None = None) -> None:
        self.value = value
        self._range = limits

    __add__, __radd__ = _arithmetic("add", operator.add)
    __sub__, __rsub__ = _arithmetic("sub", operator.sub)
    __mul__, __rmul__ = _arithmetic("mul", operator.mul)
    __and__, __rand__ = _bitwise("and_")
    __or__, __ror__ = _bitwise("or_")
    __xor__, __rxor__ = _bitwise("xor")
    __lshift__, __rlshift__ = _binary(_shift_left)
    __rshift__, __rrshift__ = _binary(_shift_right)
    __truediv__, __rtruediv__ = _binary(_divide)
    __floordiv__, __rfloordiv__ = _binary(_floor_divide)
    __eq__ = _comparison("==", operator.eq)
    __ne__ = _comparison("!=", operator.ne)
    __lt__ = _comparison("<", operator.lt)
    __le__ = _comparison("<=", operator.le)
    __gt__ = _comparison(">", operator.gt)
    __ge__ = _comparison(">=", operator.ge)
    __hash__ = None  # type: ignore[assignment]

    def __mod__(self, divisor: Number) -> "Lanes":
        remainder: Lanes = self - self // divisor * divisor
        least, most = lift(divisor).range
        return remainder.within(min(least + 1, 0), max(most - 1, 0))

    def __neg__(self) -> Number:
        return Lanes(builder().fneg(self.value)) if self.is_real else 0 - self

    def __pos__(self) -> Number:
        return self + 0

    def __abs__(self) -> Number:
        return where(self < 0, -self, self)

    def __invert__(self) -> Number:
        return -1 - self

    def __bool__(self) -> bool:
        raise TypeError("lanes cannot branch: use `where` or `when`")

    @property
    def is_real(self) -> bool:
        return self._range is None

    @property
    def range(self) -> Range:
        if self._range is None:
            raise NoExactForm("a float where an int is needed")
        return self._range

    @property
    def least(self) -> int:
        return self.range[0]

    @property
    def most(self) -> int:
        return self.range[1]

    @property
    def width(self) -> int:
        return int(getattr(self.value.type, "count", 1))

    @property
    def bits(self) -> int:
        return int(getattr(getattr(self.value.type, "element", self.value.type), "width", 64))

    def exact(self) -> "Lanes":
        if not self.is_real and not bits_for(*self.range):
            raise NoExactForm("an integer that may pass 64 bits")
        return self

    def within(self, least: int, most: int) -> "Lanes":
        """This value, which the caller guarantees to lie in the range wherever it matters."""
        return Lanes(self.sized(max(bits_for(least, most), narrowest_bits())), (least, most))

    def whole(self, least: int, most: int) -> "Lanes":
        """A float as an int. The caller guarantees that it is whole, and fits 32 bits."""
        converted = builder().fptosi(self.value, vector_of(I32, self.width))
        return Lanes(converted, (-(2**31), 2**31 - 1)).within(least, most)

    def sized(self, bits: int) -> ir.Value:
        """This int as LLVM's, extended or truncated to this many bits."""
        extend = builder().sext if self.least < 0 else builder().zext
        resize = builder().trunc if bits < self.bits else extend
        return resize(self.value, vector_of(ir.IntType(bits), self.width))

    def real(self) -> ir.Value:
        """This number as LLVM's float."""
        if self.is_real:
            return self.value
        bits = max(bits_for(-1 - max(self.exact().most, ~self.least), 0) or 64, 32)
        convert = builder().uitofp if self.most >= 2**63 else builder().sitofp
        return convert(self.sized(bits), vector_of(REAL, self.width))


class Composite:
    """A number that is made of several `Lanes`."""

    @classmethod
    def chosen(cls, condition: Lanes, yes: Number, no: Number) -> Number:
        """`where`, if either number is of this class."""
        raise NotImplementedError


def lift(number: Number) -> Lanes:
    """Make a Python number a `Lanes` that all lanes share. `Lanes` stay as they are."""
    if isinstance(number, Lanes):
        return number
    if isinstance(number, bool):
        return Lanes(BOOL(int(number)), (int(number), int(number)))
    if isinstance(number, int | np.int64):
        whole = int(number)
        bits = bits_for(whole, whole)
        if bits:
            return Lanes(ir.IntType(bits)(whole), (whole, whole))
    if isinstance(number, float):
        return Lanes(REAL(float(number)))
    raise NoExactForm(f"a {type(number).__name__} where a number is needed")


def vector_of(element: ir.Type, width: int) -> ir.Type:
    return ir.VectorType(element, width) if width > 1 else element


def spread(value: ir.Value, width: int) -> ir.Value:
    """`value` in every lane, if it is not a vector already."""
    if width == 1 or isinstance(value.type, ir.VectorType):
        return value
    if isinstance(value.type, ir.IntType) and isinstance(getattr(value, "constant", None), int):
        return constant_ints(value.type.width, (value.constant,) * width)
    blank = ir.VectorType(value.type, width)(ir.Undefined)
    first = builder().insert_element(blank, value, I32(0))
    return builder().shuffle_vector(first, blank, constant_ints(32, (0,) * width))


def matched(*values: ir.Value) -> list[ir.Value]:
    """The values, all spread to the width of the widest."""
    width = max(getattr(value.type, "count", 1) for value in values)
    return [spread(value, width) for value in values]


def where(condition: Number, yes: Any, no: Any) -> Any:
    """`yes if condition else no`, lane by lane. Tuples are chosen element by element."""
    if not isinstance(condition, Lanes):
        return yes if condition else no
    if yes is no:
        return yes
    if isinstance(yes, tuple) and type(yes) is type(no) and len(yes) == len(no):
        chosen = (where(condition, a, b) for a, b in zip(yes, no, strict=True))
        return tuple.__new__(type(yes), chosen)
    if condition.bits != 1:
        return where(condition != 0, yes, no)
    for each in yes, no:
        if isinstance(each, Composite):
            return each.chosen(condition, yes, no)
    a = lift(yes)
    b = lift(no)
    if a.is_real or b.is_real:
        return Lanes(builder().select(*matched(condition.value, a.real(), b.real())))
    bits, both = (1, (0, 1)) if a.bits == b.bits == 1 else _common(a, b)
    return Lanes(builder().select(*matched(condition.value, a.sized(bits), b.sized(bits))), both)


def negated(condition: Number) -> Number:
    return condition == 0


def has_bit(bits: Number, place: Number) -> Number:
    return (bits >> place) & 1 != 0


def smaller(a: Number, b: Number) -> Number:
    """`min(a, b)`, without a branch."""
    return _tightened(where(b < a, b, a), min, a, b)


def larger(a: Number, b: Number) -> Number:
    """`max(a, b)`, without a branch."""
    return _tightened(where(b > a, b, a), max, a, b)


def _tightened(chosen: Number, pick: Callable[[int, int], int], a: Number, b: Number) -> Number:
    if not isinstance(chosen, Lanes) or lift(a).is_real or lift(b).is_real:
        return chosen
    return chosen.within(*map(pick, lift(a).range, lift(b).range))


def count_bits(*words: Lanes) -> Lanes:
    """How many bits of some non-negative numbers are set."""
    if bytewise.works_in_bytes() and all(word.width > 1 and word.bits == 16 for word in words):
        most = sum(word.most.bit_length() for word in words)
        return Lanes(bytewise.count_bits([word.value for word in words]), (0, most))
    return reduce(operator.add, map(_count_bits, words))


def _count_bits(word: Lanes) -> Lanes:
    suffix = f"v{word.width}i{word.bits}" if word.width > 1 else f"i{word.bits}"
    count = call(f"llvm.ctpop.{suffix}", word.value.type, word.value)
    return Lanes(count, word.range).within(0, word.most.bit_length())


def sum_of_products(terms: Iterable[tuple[Number, Number]]) -> Number:
    """Sum the products of ints. Where the CPU gains by it, small ones go two at a time."""
    small = []
    rest = []
    reach = 0
    for a, b in ((lift(a), lift(b)) for a, b in terms):
        sizes = max(a.most, -a.least), max(b.most, -b.least)
        is_small = a.width > 1 and max(sizes) < 2**15 and reach + sizes[0] * sizes[1] < 2**31
        if is_small and bytewise.works_in_bytes() and not has_neon():  # which widens by itself
            small.append((a, b))
            reach += sizes[0] * sizes[1]
        else:
            rest.append((a, b))
    if len(small) % 2:
        rest.append(small.pop())
    words = [(a.sized(16), spread(b.sized(16), a.width)) for a, b in small]
    sum_of_small = Lanes(bytewise.dot(words), (-reach, reach)) if words else 0
    return sum((a * b for a, b in rest), sum_of_small)


@singledispatch
def without_lowest_bit(bits: Number) -> Number:
    return bits & (bits - 1).within(0, bits.most)


@singledispatch
def lowest_bit(word: Number) -> Number:
    """The place of the lowest set bit of a positive number."""
    if bytewise.works_in_bytes() and word.width > 1 and word.bits == 8:
        return Lanes(bytewise.lowest_bit_of_bytes(word.value), (0, 7))
    if bytewise.works_in_bytes() and word.width > 1 and word.bits == 16:
        place = bytewise.place_of_bit((word & -word).sized(16))
        return Lanes(place, (0, word.most.bit_length() - 1))
    below = (word - 1).within(0, word.most) & ~word
    return count_bits(below).within(0, word.most.bit_length() - 1)


def sum_of_lanes(number: Lanes) -> Lanes:
    """Add up all the lanes. The sum must fit the number's own width."""
    name = f"llvm.vector.reduce.add.v{number.width}i{number.bits}"
    limits = number.least * number.width, number.most * number.width
    return Lanes(call(name, ir.IntType(number.bits), number.value), limits)


def bits_in_any_lane(bits: Lanes) -> Lanes:
    name = f"llvm.vector.reduce.or.v{bits.width}i{bits.bits}"
    return Lanes(call(name, ir.IntType(bits.bits), bits.value), (bits | bits).range)


def lane_numbers(width: int) -> Lanes:
    return Lanes(ir.VectorType(ir.IntType(16), width)(list(range(width))), (0, width - 1))


def in_any_lane(condition: Number) -> Number:
    if not isinstance(condition, Lanes) or condition.width == 1:
        return condition
    packed = builder().bitcast(condition.sized(1), ir.IntType(condition.width))
    return Lanes(builder().icmp_unsigned("!=", packed, packed.type(0)), (0, 1))


def lanes_where(condition: Lanes) -> Lanes:
    """Return a bit for each lane in which the condition holds."""
    packed = builder().bitcast(condition.sized(1), ir.IntType(condition.width))
    return Lanes(builder().zext(packed, ir.IntType(64)), (0, 2**condition.width - 1))
