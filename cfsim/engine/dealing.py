"""Shuffling, dealing and the opening. This is done once for all rotations of a deal."""

from cfsim.engine.layout import YARD_PAGE
from cfsim.engine.tileset import NOT_A_RANK, Rank, TileSet, double_of
from cfsim.game import chance
from cfsim.simd.control import Variable, loop, repeat_while, when
from cfsim.simd.lanes import Number, in_any_lane, negated, smaller, where
from cfsim.simd.memory import BLOCK, Block
from cfsim.simd.phases import phase

_ROWS_AT_ONCE = 4


@phase
def shuffle(state: Block) -> None:
    """`chance.shuffled_set` in every lane."""
    count = state.tile_count
    for block in state.blocks():
        key = chance.split(block.deal_key, state.round)
        for group in loop(0, (count + 3) // 4):
            for offset, digit in enumerate(chance.four_digits(key, group)):
                block.deck[4 * group + offset] = digit
        for spare in range(count, len(block.deck)):
            block.deck[spare] = NOT_A_RANK  # digits past the end must match nothing
    for block in state.blocks(2 * BLOCK):
        _digits_to_permutation(block)
    for block in state.blocks():
        for k in loop(0, count):
            block.deck[k] = block.rank_of[block.deck[k]]


def _digits_to_permutation(block: Block) -> None:
    """Each place follows its value through the later digits, which it alone can do in a register.

    That is quadratic, but no lane indexes memory by itself, and a vector holds 64 bytes.
    """
    for first in loop(0, block.tile_count, _ROWS_AT_ONCE):
        values = [block.deck[first + row] for row in range(_ROWS_AT_ONCE)]
        for row in range(_ROWS_AT_ONCE):
            values[:row] = _after_digit(values[:row], values[row], first + row)
        held = Variable.holding(tuple(values), block.width, narrowest=8)
        for k in loop(first + _ROWS_AT_ONCE, block.tile_count):
            held.set(_after_digit(held.get(), block.deck[k], k))
        for row, value in enumerate(held.get()):
            block.deck[first + row] = value


def _after_digit(values: list[Number], digit: Number, k: Number) -> list[Number]:
    return [where(value == digit, k, value) for value in values]


@phase
def deal(state: Block) -> None:
    """Deal the deck and lay the opening double."""
    for block in state.blocks():
        with when(block.set_aside):
            _set_double_aside(block)
        deal_hands(block)
        _open(block)


def deal_hands(block: Block) -> None:
    taken = Variable.holding(block.first_dealt, 1)
    for seat in loop(0, block.players):
        hand = Variable(block.all_tiles, block.width)
        hand.set(TileSet.nothing(block))
        end = taken.get() + block.hand_sizes[seat]
        for k in loop(taken.get(), end):
            hand.set(hand.get() | TileSet.of(block, block.deck[k]))
        block.dealt[seat] = hand.get()
        taken.set(end)
    block.first_draw = block.yard_start = taken.get()
    block.yard_pages = pages = (block.tile_count + YARD_PAGE - 1 - taken.get()) // YARD_PAGE
    for page in loop(0, pages):
        for pair in range(YARD_PAGE // 2):
            k = smaller(taken.get() + page * YARD_PAGE + 2 * pair, block.tile_count)
            block.yard_pairs[page][pair] = block.deck[k] | block.deck[k + 1] << 8


def top_of_yard(block: Block) -> Rank:
    """`deck[drawn]`. Choosing among the yard's rows is quicker than a gather."""
    place = block.drawn - block.yard_start

    def pair_on(page: Number) -> Number:
        pairs, bit = list(block.yard_pairs[page]), 2
        while len(pairs) > 1:
            pairs = [where(place & bit, b, a) for a, b in zip(pairs[::2], pairs[1::2], strict=True)]
            bit *= 2
        return pairs[0]

    pair = Variable.holding(pair_on(0), block.width)
    for page in loop(1, block.yard_pages):
        pair.set(where(place >= page * YARD_PAGE, pair_on(page), pair.get()))
    return where(place & 1, pair.get() >> 8, pair.get() & 255)


def seat_after(block: Block, seat: Number) -> Number:
    return where(seat + 1 < block.players, seat + 1, 0).within(0, len(block.hands) - 1)


def _scheduled_double(block: Block) -> Number:
    return abs(block.highest - block.round).within(0, block.highest)


def _set_double_aside(block: Block) -> None:
    double = double_of(block, _scheduled_double(block)).dearest(block)
    passed = Variable.holding(False, block.width)
    for k in loop(0, block.deck_size):
        passed.set(passed.get() | (block.deck[k] == double))
        block.deck[k] = where(passed.get(), block.deck[k + 1], block.deck[k])


def _open(block: Block) -> None:
    scheduled = _scheduled_double(block)
    afresh = (block.round == 0) | (block.round == block.highest + 1)
    used = where(afresh, 0, block.opened_before)
    wanted = where(block.highest_held, block.all_numbers ^ used, 1 << scheduled)
    block.opening, block.opened_by = scheduled, -1
    block.first_seat = block.lead_seat
    with when(negated(block.set_aside)):
        _find_double_in_hands(block, wanted)
        _draw_for_double(block, wanted)
        block.first_seat = seat_after(block, block.opened_by)
    block.opened_before = used | 1 << block.opening
    double = double_of(block, block.opening)
    for seat in loop(0, block.players):
        block.dealt[seat] -= double


def _find_double_in_hands(block: Block, wanted: Number) -> None:
    scheduled = _scheduled_double(block)
    lowest, highest = where(block.highest_held, (0, block.highest), (scheduled, scheduled))
    for number in loop(lowest, highest + 1):
        for seat in loop(0, block.players):
            holds = (block.dealt[seat] & double_of(block, number)).has_any
            found = holds & (wanted >> number & 1 != 0)
            block.opening = where(found, number, block.opening)
            block.opened_by = where(found, seat, block.opened_by)


def _draw_for_double(block: Block, wanted: Number) -> None:
    drawing = Variable.holding(block.opened_by < 0, block.width)
    cursor = Variable.holding((block.lead_seat, block.players * block.hand_sizes[0]), 1)
    with repeat_while(lambda: in_any_lane(drawing.get())):
        draws, (seat, k) = drawing.get(), cursor.get()
        tile = block.deck[k]
        block.dealt[seat] |= TileSet.of(block, where(draws, tile, NOT_A_RANK))
        block.first_draw += draws
        number = block.high[tile]
        found = draws & (number == block.low[tile]) & (wanted >> number & 1 != 0)
        block.opening = where(found, number, block.opening)
        block.opened_by = where(found, seat, block.opened_by)
        following = seat_after(block, seat)
        mid_circuit = (following != block.lead_seat) & (k + 1 < block.drawable)
        finishes_circuit = (block.draw_together != 0) & mid_circuit
        drawing.set(draws & ((block.opened_by < 0) | finishes_circuit))
        cursor.set((following, k + 1))
