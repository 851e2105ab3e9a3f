"""Lookups and bit counts for ARM and x86 without AVX-512, which shuffle bytes but not words."""

from collections.abc import Sequence
from functools import reduce

from llvmlite import ir

from cfsim.simd.emitter import builder, call, constant_ints
from cfsim.simd.target import cpu_has, has_neon

_BYTE = ir.IntType(8)
_WORD = ir.IntType(16)
ROW = ir.VectorType(_BYTE, 16)  # as much of a table as one instruction can read
_POWERS = ROW([2**k for k in range(8)] + [0] * 8)
_DE_BRUIJN = 0b0000_1001_1010_1111
IN_BOTH_BYTES = 0x0101  # times a byte, it gives a word that holds the byte twice
_EIGHT_IN_HIGH_BYTE = 8 << 8  # a word's high byte has its bits from 8 on
_PAST_THE_ROW = 128 - 16  # added to an address of 16 or more, it sets the top bit


def works_in_bytes() -> bool:
    return has_neon() or (cpu_has("ssse3") and not cpu_has("avx512bw"))


def pick(rows: Sequence[ir.Value], addresses: ir.Value) -> ir.Value:
    """Each byte of `addresses` becomes that byte of the rows. Beyond them, it is undefined."""
    if len(rows) == 1:
        return _shuffle(rows[0], addresses)
    assert len(rows) <= 16
    places = _bytes(addresses)
    parts = []
    if has_neon():
        for first in range(0, len(rows), 4):
            within_rows = builder().xor(places, _all(places, 16 * first))
            parts.append(_table_look_up(rows[first : first + 4], within_rows))
        return reduce(builder().or_, parts)
    # A shuffle reads an address's low four bits, and gives 0 if its top bit is set.
    within_row = builder().and_(places, _all(places, 15)) if len(rows) > 8 else places
    parts = [_bytes(_shuffle(row, within_row)) for row in rows]
    bit = 4
    while len(parts) > 1:
        on_top = _bytes(builder().shl(addresses, _all(addresses, 7 - bit)))
        is_set = builder().icmp_signed("<", on_top, _all(on_top, 0))
        pairs = (parts[first : first + 2] for first in range(0, len(parts), 2))
        parts = [builder().select(is_set, pair[-1], pair[0]) for pair in pairs]
        bit += 1
    return builder().bitcast(parts[0], addresses.type)


def power_of_two(exponent: ir.Value) -> ir.Value:
    """`1 << exponent`, for exponents below 16."""
    places = builder().xor(_in_both_bytes(exponent), _all(exponent, _EIGHT_IN_HIGH_BYTE))
    return _shuffle(_POWERS, places)


def one_hot(index: ir.Value, words: int) -> list[ir.Value]:
    """The 16-bit words of `1 << index`, for an index below 256."""
    twice = _in_both_bytes(index)
    found = []
    for word in range(words):
        first_bits = 16 * word * IN_BOTH_BYTES + _EIGHT_IN_HIGH_BYTE
        places = _bytes(builder().xor(twice, _all(twice, first_bits)))
        if not has_neon():  # which gives 0 past the row by itself
            name = f"llvm.uadd.sat.v{places.type.count}i8"
            places = call(name, places.type, places, _all(places, _PAST_THE_ROW))
        found.append(_shuffle(_POWERS, places))
    return found


def place_of_bit(bit: ir.Value) -> ir.Value:
    """The place of each word's only set bit."""
    # The top four bits of the multiplier differ for each of its shifts.
    top = builder().lshr(builder().mul(bit, _all(bit, _DE_BRUIJN)), _all(bit, 12))
    shifts = sorted(range(16), key=lambda shift: (_DE_BRUIJN << shift >> 12) % 16)
    return _shuffle(ROW(shifts), top)


def look_up_bytes(rows: Sequence[ir.Value], addresses: ir.Value) -> ir.Value:
    """`pick`, for lanes that are bytes."""
    words = builder().bitcast(addresses, ir.VectorType(_WORD, addresses.type.count // 2))
    return _bytes(pick(rows, words))


def bit_of_bytes(place: ir.Value) -> ir.Value:
    """`1 << place`, for lanes that are bytes."""
    return look_up_bytes([_POWERS], place)


def lowest_bit_of_bytes(bits: ir.Value) -> ir.Value:
    """The place of each byte's lowest set bit: the lesser of what its two halves suggest."""
    low = builder().and_(bits, _all(bits, 15))
    high = builder().lshr(bits, _all(bits, 4))
    places = []
    for half, first in (low, 0), (high, 4):
        row = ROW([7, *(first + (n & -n).bit_length() - 1 for n in range(1, 16))])
        places.append(look_up_bytes([row], half))
    return call(f"llvm.umin.v{bits.type.count}i8", bits.type, *places)


def count_bits(words: Sequence[ir.Value]) -> ir.Value:
    """How many bits are set in all of up to 15 words, with one sum across bytes for them all."""
    name = f"llvm.ctpop.v{2 * words[0].type.count}i8"
    counts = reduce(builder().add, (call(name, part.type, part) for part in map(_bytes, words)))
    pairs = builder().bitcast(counts, words[0].type)
    return builder().lshr(_in_both_bytes(pairs), _all(pairs, 8))


def dot(terms: Sequence[tuple[ir.Value, ir.Value]]) -> ir.Value:
    """The 32-bit sum of products of signed words, two terms to an instruction."""
    width = terms[0][0].type.count
    sums = []
    size, name = (16, "avx2.pmadd.wd") if cpu_has("avx2") else (8, "sse2.pmadd.wd")
    # Interleaving is cheap only within groups of eight lanes, so the order is restored at the end.
    lanes = [
        k for half in (0, 4) for first in range(half, width, 8) for k in range(first, first + 4)
    ]
    order = [place for lane in lanes for place in (lane, lane + width)]
    for (a, a_weight), (b, b_weight) in zip(terms[::2], terms[1::2], strict=True):
        both = _arranged(a, b, order)
        weights = _arranged(a_weight, b_weight, order)
        kind = ir.VectorType(ir.IntType(32), size // 2)
        parts = zip(split(both, size), split(weights, size), strict=True)
        sums.append(joined([call(f"llvm.x86.{name}", kind, *part) for part in parts]))
    total = reduce(builder().add, sums)
    return _arranged(total, total, [lanes.index(lane) for lane in range(width)])


def split(vector: ir.Value, size: int) -> list[ir.Value]:
    starts = range(0, vector.type.count, size)
    return [_arranged(vector, vector, range(start, start + size)) for start in starts]


def joined(parts: list[ir.Value]) -> ir.Value:
    while len(parts) > 1:
        both = range(2 * parts[0].type.count)
        parts = [_arranged(a, b, both) for a, b in zip(parts[::2], parts[1::2], strict=True)]
    return parts[0]


def _table_look_up(rows: Sequence[ir.Value], addresses: ir.Value) -> ir.Value:
    """Read up to four rows at once with NEON, which gives 0 past them."""
    name = f"llvm.aarch64.neon.tbl{len(rows)}.v16i8"
    picked = joined([call(name, ROW, *rows, part) for part in split(_bytes(addresses), 16)])
    return builder().bitcast(picked, ir.VectorType(_WORD, picked.type.count // 2))


def _shuffle(row: ir.Value, addresses: ir.Value) -> ir.Value:
    if has_neon():
        return _table_look_up([row], addresses)
    size, name = (32, "avx2.pshuf.b") if cpu_has("avx2") else (16, "ssse3.pshuf.b.128")
    source = _arranged(row, row, [k % 16 for k in range(size)])
    places = split(_bytes(addresses), size)
    picked = joined([call(f"llvm.x86.{name}", source.type, source, part) for part in places])
    return builder().bitcast(picked, ir.VectorType(_WORD, picked.type.count // 2))


def _arranged(first: ir.Value, second: ir.Value, places: Sequence[int]) -> ir.Value:
    return builder().shuffle_vector(first, second, constant_ints(32, tuple(places)))


def _bytes(vector: ir.Value) -> ir.Value:
    count = vector.type.count * vector.type.element.width // 8
    return builder().bitcast(vector, ir.VectorType(_BYTE, count))


def _in_both_bytes(words: ir.Value) -> ir.Value:
    return builder().mul(words, _all(words, IN_BOTH_BYTES))


def _all(like: ir.Value, number: int) -> ir.Value:
    return constant_ints(like.type.element.width, (number,) * like.type.count)
