"""Looking up a small table in every lane at once, with the best instruction that the CPU has."""

from llvmlite import ir

from cfsim.simd import bytewise
from cfsim.simd.bytewise import joined, split, works_in_bytes
from cfsim.simd.emitter import POINTER, builder, call, is_in_bytes
from cfsim.simd.lanes import BOOL, I32, Lanes, Number, spread, where
from cfsim.simd.sliced import BYTE, FULL_BYTE, Sliced
from cfsim.simd.target import cpu_has

I8 = ir.IntType(8)
I16 = ir.IntType(16)
I64 = ir.IntType(64)
TABLE_PADDING = 64  # entries; a lookup may read this far, so tables are rounded up to it
BYTE_INDEX_BITS = 4
_PAGE_BYTES = 256  # as much of a table as a byte can address
_BYTE = (0, FULL_BYTE)
_WORD = (0, 2**16 - 1)


def cheap_index_bits() -> int:
    """The size of index up to which a lookup of words is a single instruction."""
    if is_in_bytes():
        return BYTE_INDEX_BITS
    return 3 if works_in_bytes() else 5


def look_up(table: ir.Value, index: Lanes, size: int) -> Lanes:
    """Entry `index` of the table at a pointer, whose entries have `size` bytes: 1 or 2."""
    if is_in_bytes():
        return Lanes(bytewise.look_up_bytes(_rows(table, index.most + 1), index.sized(8)), _BYTE)
    if cpu_has("avx512bw") and index.width == 32:
        entries = 32 if index.most < 32 else 64
        read = _permute_words
    elif works_in_bytes():
        entries = _PAGE_BYTES // size
        read = _shuffle_page
    else:
        return gather(table, index * 2).within(*_WORD)
    found: Number = None
    for start in range(0, index.most + 1, entries):
        page = past(table, I64(size * start))
        part = Lanes(read(page, index, start, entries), _WORD)
        found = where(index >= start, part, found) if start else part
    return Lanes(found.value, _WORD)


def one_hot(index: Lanes, words: int) -> list[Number]:
    """The 16-bit words of `1 << index`."""
    if is_in_bytes():
        bit = Lanes(bytewise.bit_of_bytes((index & 7).sized(8)), _BYTE)
        first = index & (FULL_BYTE - 7)
        parts = [where(first == BYTE * each, bit, 0) for each in range(2 * words)]
        return [Sliced(parts[2 * each : 2 * each + 2]) for each in range(words)]
    if works_in_bytes() and index.width > 1:
        return [Lanes(word, _WORD) for word in bytewise.one_hot(index.sized(16), words)]
    if not (cpu_has("avx512bw") and index.width == 32):
        bit = 1 << (index & 15)
        word = index >> 4
        return [where(word == each, bit, 0) for each in range(words)]
    one = spread(I16(1), 32)
    name = "llvm.x86.avx512.psllv.w.512"  # 0 for a shift out of range
    shifts = ((index - 16 * each).sized(16) for each in range(words))
    return [Lanes(call(name, one.type, one, shift), _WORD) for shift in shifts]


def gather(base: ir.Value, offset: Lanes) -> Lanes:
    """The 32 bits at a byte offset from a pointer."""
    width = offset.width
    if cpu_has("avx512f") and width % 16 == 0:
        vector = ir.VectorType(I32, 16)
        everywhere = spread(BOOL(1), 16)
        name = "llvm.x86.avx512.mask.gather.dpi.512"
        parts = [
            call(name, vector, vector(None), base, part, everywhere, I32(1))
            for part in split(offset.sized(32), 16)
        ]
    elif cpu_has("avx2") and width % 8 == 0:
        vector = ir.VectorType(I32, 8)
        everywhere = spread(I32(-1), 8)
        name = "llvm.x86.avx2.gather.d.d.256"
        parts = [
            call(name, vector, vector(None), base, part, everywhere, I8(1))
            for part in split(offset.sized(32), 8)
        ]
    else:
        offsets = offset.sized(64)
        words = ir.VectorType(I32, width)(None)
        for lane in map(I32, range(width)):
            address = past(base, builder().extract_element(offsets, lane))
            words = builder().insert_element(words, load(address, I32), lane)
        parts = [words]
    return Lanes(joined(parts), (0, 2**32 - 1))


def load(address: ir.Value, kind: ir.Type) -> ir.Value:
    return builder().load(address, align=1, typ=kind)


def past(address: ir.Value, size: ir.Value) -> ir.Value:
    """The address that lies `size` bytes on."""
    moved = builder().gep(address, [size], inbounds=True, source_etype=I8)
    moved.type = POINTER  # numba's own pointers still say what they point to
    return moved


def _permute_words(table: ir.Value, index: Lanes, start: int, entries: int) -> ir.Value:
    vector = ir.VectorType(I16, 32)
    first = load(table, vector)
    if entries == 32:
        return call("llvm.x86.avx512.permvar.hi.512", vector, first, index.sized(16))
    second = load(past(table, I64(64)), vector)
    return call("llvm.x86.avx512.vpermi2var.hi.512", vector, first, index.sized(16), second)


def _rows(table: ir.Value, size: int) -> list[ir.Value]:
    return [load(past(table, I64(k)), bytewise.ROW) for k in range(0, size, 16)]


def _shuffle_page(table: ir.Value, index: Lanes, start: int, entries: int) -> ir.Value:
    is_of_bytes = entries == _PAGE_BYTES
    place = index & (entries - 1) if index.most >= entries else index
    # A word's low byte lies at twice its place, and its high byte one further on.
    addresses = place if is_of_bytes else place * (2 * bytewise.IN_BOTH_BYTES) + (1 << 8)
    length = min(index.most + 1 - start, entries) * _PAGE_BYTES // entries
    picked = Lanes(bytewise.pick(_rows(table, length), addresses.sized(16)), _WORD)
    return (picked & 255 if is_of_bytes else picked).value
