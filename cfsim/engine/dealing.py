"""Shuffling, dealing and the opening. This is done once for all rotations of a deal."""

from cfsim.engine.tileset import NOT_A_RANK, TileSet, double_of
from cfsim.engine.yard import lay_out_yard
from cfsim.game import chance
from cfsim.simd.control import Variable, loop, repeat_while, when
from cfsim.simd.lanes import Number, has_bit, in_any_lane, negated, where
from cfsim.simd.memory import BLOCK, Block

_ROWS_AT_ONCE = 4


def shuffle(state: Block) -> None:
    """`chance.shuffled_set` in every lane. The first hand is not shuffled: it is what is left."""
    count = state.tile_count
    first_group = where(state.set_aside, 0, state.hand_sizes[0] // 4)
    for block in state.blocks():
        key = chance.split(block.deal_key, state.round)
        for group in loop(first_group, (count + 3) // 4):
            for offset, digit in enumerate(chance.four_digits(key, group)):
                block.deck[4 * group + offset] = digit
        for spare in range(count, len(block.deck)):
            block.deck[spare] = NOT_A_RANK  # digits past the end must match nothing
    for block in state.blocks(2 * BLOCK):
        _digits_to_permutation(block, 4 * first_group)
    for block in state.blocks():
        for k in loop(4 * first_group, count):
            block.deck[k] = block.rank_of[block.deck[k]]


def _digits_to_permutation(block: Block, start: Number) -> None:
    """Turn the shuffle's digits into the order of the tiles, from place `start` on.

    Each place follows its value through the later digits, which it alone can do in a register.
    That is quadratic, but no lane indexes memory by itself, and a vector holds 64 bytes.
    """
    for first in loop(start, block.tile_count, _ROWS_AT_ONCE):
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


def deal(state: Block) -> None:
    """Deal the deck and lay the opening double."""
    for block in state.blocks():
        deal_first_hands(block)
        _open(block)


def deal_first_hands(block: Block) -> None:
    """Fill `dealt` from the shuffled deck."""
    with when(block.set_aside):
        _set_double_aside(block)
    yard_start = deal_hands(block, 1, block.hand_sizes[0])
    block.dealt[0] = block.all_tiles - tiles_in_deck(block, yard_start, block.tile_count)
    for seat in loop(1, block.players):
        block.dealt[0] -= block.dealt[seat]
    with when(block.set_aside):  # it has left the deck, and so would seem to be left over
        block.dealt[0] -= double_of(block, _scheduled_double(block))


def tiles_in_deck(block: Block, start: Number, end: Number) -> TileSet:
    tiles = Variable(block.all_tiles, block.width)
    tiles.set(TileSet.nothing(block))
    for k in loop(start, end):
        tiles.set(tiles.get() | TileSet.of(block, block.deck[k]))
    return TileSet(tiles.get())


def deal_hands(block: Block, first_seat: int, first_tile: Number) -> Number:
    """Deal, starting at this seat and this place in the deck. Return where the yard starts."""
    taken = Variable.holding(first_tile, 1)
    for seat in loop(first_seat, block.players):
        end = taken.get() + block.hand_sizes[seat]
        block.dealt[seat] = tiles_in_deck(block, taken.get(), end)
        taken.set(end)
    lay_out_yard(block, taken.get())
    return taken.get()


def seat_after(block: Block, seat: Number) -> Number:
    return where(seat + 1 < block.players, seat + 1, 0).within(0, len(block.hands) - 1)


def _scheduled_double(block: Block) -> Number:
    return abs(block.highest - block.round).within(0, block.highest)


def _set_double_aside(block: Block) -> None:
    double = double_of(block, _scheduled_double(block)).highest_scoring(block)
    passed = Variable.holding(False, block.width)
    for k in loop(0, block.deck_size):
        passed.set(passed.get() | (block.deck[k] == double))
        block.deck[k] = where(passed.get(), block.deck[k + 1], block.deck[k])


def _open(block: Block) -> None:
    scheduled = _scheduled_double(block)
    afresh = (block.round == 0) | (block.round == block.highest + 1)
    used = where(afresh, 0, block.opened_before)
    wanted = where(block.next_lower, block.all_numbers, 1 << scheduled)
    wanted = where(block.highest_held, block.all_numbers ^ used, wanted)
    block.opening = scheduled
    block.opened_by = -1
    block.first_seat = block.lead_seat
    with when(negated(block.set_aside)):
        _find_double_in_hands(block, wanted)
        _draw_for_double(block, wanted)
        block.first_seat = seat_after(block, block.opened_by)
    block.opened_before = used | (1 << block.opening)
    double = double_of(block, block.opening)
    for seat in loop(0, block.players):
        block.dealt[seat] -= double


def _find_double_in_hands(block: Block, wanted: Number) -> None:
    """Go through the doubles that may open, ending with the one that comes first."""
    count = block.highest + 1
    first = where(block.highest_held, block.highest, _scheduled_double(block))
    candidates = where(block.highest_held | block.next_lower, count, 1)
    for unwrapped in loop(first + 1 - candidates, first + 1):
        number = where(unwrapped < 0, unwrapped + count, unwrapped).within(0, block.highest)
        for seat in loop(0, block.players):
            holds = (block.dealt[seat] & double_of(block, number)).has_any
            found = holds & has_bit(wanted, number)
            block.opening = where(found, number, block.opening)
            block.opened_by = where(found, seat, block.opened_by)


def _draw_for_double(block: Block, wanted: Number) -> None:
    drawing = Variable.holding(block.opened_by < 0, block.width)
    cursor = Variable.holding((block.lead_seat, block.players * block.hand_sizes[0]), 1)
    with repeat_while(lambda: in_any_lane(drawing.get())):
        draws = drawing.get()
        seat, k = cursor.get()
        tile = block.deck[k]
        block.dealt[seat] |= TileSet.of(block, where(draws, tile, NOT_A_RANK))
        block.first_draw += draws
        number = block.high[tile]
        found = draws & (number == block.low[tile]) & has_bit(wanted, number)
        block.opening = where(found, number, block.opening)
        block.opened_by = where(found, seat, block.opened_by)
        following = seat_after(block, seat)
        mid_circuit = (following != block.lead_seat) & (k + 1 < block.drawable)
        finishes_circuit = (block.draw_together != 0) & mid_circuit
        drawing.set(draws & ((block.opened_by < 0) | finishes_circuit))
        cursor.set((following, k + 1))
