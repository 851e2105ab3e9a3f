"""What the network is told: the table after a move, as the mover knows it.

There is a row for each number and one for the whole. No input names a number, so the numbers share
their weights, and one network serves every set. Stored networks depend on every line of this.
"""

import numpy as np

from cfsim.engine.tileset import WORD
from cfsim.game.board import effect_of_laying
from cfsim.network.schemas import LOW_HALF, MINE, UNSEEN
from cfsim.network.weights import ONE
from cfsim.simd.control import loop
from cfsim.simd.lanes import Number, count_bits, smaller, sum_of_lanes, where
from cfsim.simd.memory import Block, KernelStruct
from cfsim.simd.phases import phase
from cfsim.simd.scalars import bit_count, lowest_place, unchecked

_LARGEST = 40 * ONE
_HALF = ONE // 2
_THIRD = ONE // 3
_FIFTH = ONE // 5
_TENTH = ONE // 10
_effect_of_laying = unchecked(effect_of_laying)


@unchecked
def take_in(position: KernelStruct, table: KernelStruct) -> None:
    """Work out what is the same for every move."""
    for side in range(2):
        links = position.links[side]
        prices = position.prices[side]
        for n in range(len(links)):
            links[n] = prices[n] = 0
        doubles = total = count = 0
        for word in range(len(position.tiles[side])):
            bits = np.int64(position.tiles[side, word])
            while bits:
                rank = WORD * word + lowest_place(bits)
                bits &= bits - 1
                high = table.high[rank]
                low = table.low[rank]
                price = table.price[rank]
                total += price
                count += 1
                is_plain = high != low
                doubles |= (not is_plain) << high
                links[high] |= is_plain << low
                links[low] |= is_plain << high
                prices[high] += price * is_plain
                prices[low] += price * is_plain
        position.doubles[side] = doubles
        position.total_price[side] = total
        position.tile_count[side] = count
    for n in range(len(position.bit)):
        position.bit[n] = (n <= table.highest) << n
        position.double_price[n] = table.double_price[n]
        position.height[n] = table.height[n]
    position.players = table.players
    position.one_opponent = table.one_opponent
    position.toes = table.toes
    position.next_share = ONE * position.sizes[1] // max(position.tile_count[UNSEEN], 1)
    _share_out(position)


@phase
def _share_out(position: Block) -> None:
    """Work out, for each number, the shares of opponents that have declined it and that lack it."""
    numbers = _by_number(position)
    numbers.share_declining = numbers.share_lacking = 0
    for k in loop(1, position.players):
        declined = (position.declined[k] | position.lacked[k]) & numbers.bit != 0
        numbers.share_declining += declined * position.one_opponent
        lacks = position.still_lacked[k] & numbers.bit != 0
        numbers.share_lacking += lacks * position.one_opponent


@unchecked
def describe(position: KernelStruct, table: KernelStruct, move: int) -> None:
    """Fill `rows` and `overall` with the inputs after a move, which is given by its number."""
    high = table.high[move >> 1]
    low = table.low[move >> 1]
    price = table.price[move >> 1]
    covers, shows = (low, high) if move & 1 else (high, low)
    closed, opened, foot, toes_left = _effect_of_laying(
        table.toes, position.foot, position.toes_left, covers, shows
    )
    position.covered = 1 << covers
    position.shown = 1 << shows
    position.price = price
    position.closed = closed << covers
    position.opened = opened << shows
    position.foot_after = 1 << max(foot, 0)
    position.toes_after = toes_left
    _describe_numbers(position)
    _describe_whole(position, table, covers == shows)


def _by_number(position: Block) -> Block:
    return Block(position.schema, position.base, 0, position.lanes)


@phase
def _describe_numbers(position: Block) -> None:
    """Fill `rows`, with a lane for each number.

    A number's links are a bit for the other half of each of its tiles.
    """
    numbers = _by_number(position)
    bit = numbers.bit
    covered = position.covered
    shown = position.shown
    toes_left = position.toes_after

    def among(bits: Number) -> Number:
        return bit & bits != 0

    def those(condition: Number) -> Number:
        return sum_of_lanes(where(condition, bit, 0)).within(0, position.all_numbers)

    def leading(links: Number, to: Number) -> Number:
        return _HALF * count_bits(links & to)

    def tiles_on(links: Number, doubles: Number, ends: Number) -> Number:
        halves = 2 * count_bits(links) - count_bits(links & ends) + 2 * among(doubles)
        return sum_of_lanes(where(among(ends), halves, 0)) >> 1

    laid = where(among(covered), shown, 0) ^ where(among(shown), covered, 0)
    mine = numbers.links[MINE] ^ laid
    theirs = numbers.links[UNSEEN]
    my_doubles = position.doubles[MINE] ^ (covered & shown)
    their_doubles = position.doubles[UNSEEN]
    ends = (numbers.ends - among(position.closed) + among(position.opened)).within(0, 31)
    open_ = those(ends > 0)
    single = those(ends == 1)
    playable = where(toes_left > 0, position.foot_after, open_)
    held = count_bits(mine)
    hidden = count_bits(theirs)
    own = among(my_doubles)
    other = among(their_doubles)
    spare_toes = where(own | other, held + hidden - position.toes, 99)
    barred = position.still_lacked[1]
    may_hold = where(among(barred), 0, theirs & ~barred)
    may_double = their_doubles & ~barred
    own_price = where(own, numbers.double_price, 0)
    other_price = where(other, numbers.double_price, 0)
    row = [
        # The table.
        ONE * (ends > 0),
        ONE * (ends == 1),
        _THIRD * ends,
        ONE * among(playable),
        ONE * (among(playable) & (toes_left > 0)),
        _THIRD * among(playable) * toes_left,
        numbers.height,
        # The number's tiles.
        *(_THIRD * held, ONE * (held == 0), ONE * (held == 1), ONE * (held == 2)),
        *(_THIRD * hidden, ONE * (hidden == 0), ONE * (hidden == 1), ONE * (hidden == 2)),
        smaller(numbers.prices[MINE] - where(laid != 0, position.price, 0), _LARGEST),
        smaller(numbers.prices[UNSEEN], _LARGEST),
        # Its double.
        *(ONE * own, ONE * other, own_price, other_price),
        *(ONE * (spare_toes < 0), ONE * (spare_toes == 0), ONE * (spare_toes == 1)),
        # What the others have shown of it.
        ONE * among(barred),
        ONE * among(position.lacked[1]),
        ONE * among(position.still_lacked[position.players - 1]),
        numbers.share_lacking,
        (count_bits(may_hold) + among(may_double)) * position.next_share >> 1,
        ONE * (other & among(position.declined[1] | position.lacked[1])),
        other * numbers.share_declining,
        other_price * (ONE - numbers.share_declining) // ONE,
        # Where its tiles lead.
        *(leading(links, to) for to in (open_, single) for links in (mine, theirs)),
        *(leading(links, my_doubles & ~open_) for links in (mine, theirs)),
        *(leading(links, their_doubles & ~open_) for links in (mine, theirs)),
        leading(mine, their_doubles & open_),
        leading(theirs, my_doubles & open_),
        leading(mine, those(theirs == 0)),
        leading(theirs, those(mine == 0)),
    ]
    numbers.rows = [
        (a & LOW_HALF) | ((b & LOW_HALF) << 16) for a, b in zip(row[::2], row[1::2], strict=True)
    ]
    position.replies = tiles_on(may_hold, may_double, playable)
    position.next_pool = tiles_on(may_hold, may_double, position.all_numbers)
    position.follow_ups = tiles_on(mine, my_doubles, open_)
    position.own_fitting = tiles_on(mine, my_doubles, playable)
    position.unseen_fitting = tiles_on(theirs, their_doubles, playable)


@unchecked
def _chance_of_none(fitting: int, pool: int, drawn: int) -> int:
    """The chance, in 1/ONE, that none of so many tiles drawn from the pool fits."""
    chance = ONE * ONE
    for k in range(drawn if fitting else 0):
        chance = chance * max(pool - fitting - k, 0) // max(pool - k, 1)
        if chance < ONE:
            break
    return chance // ONE


@unchecked
def _describe_whole(position: KernelStruct, table: KernelStruct, is_double: bool) -> None:
    size = position.tile_count[MINE] - 1
    unseen = position.tile_count[UNSEEN]
    next_size = position.sizes[1]
    toes_left = np.int64(position.toes_after)
    opponents = table.players - 1
    fewest = 999
    in_hands = 0
    for k in range(1, table.players):
        fewest = min(fewest, position.sizes[k])
        in_hands += position.sizes[k]
    own_price = position.total_price[MINE] - position.price
    unseen_price = position.total_price[UNSEEN]
    their_price = unseen_price * in_hands // max(unseen * opponents, 1)
    yard = max(position.yard - table.yard_reserve, 0)
    penalty = table.finish_price
    is_dead = position.own_fitting + position.unseen_fitting < toes_left
    doubles = bit_count(position.doubles[MINE]) - is_double
    their_doubles = bit_count(position.doubles[UNSEEN])
    sizes = (
        _TENTH * size,
        ONE // (1 + size),
        ONE * (size == 0),
        ONE * (size == 1),
        _TENTH * next_size,
        ONE // max(next_size, 1),
        ONE // max(fewest, 1),
        ONE // max(position.sizes[opponents], 1),
        in_hands * table.one_opponent // 10,
        _THIRD * max(-6, min(size - fewest, 6)),
        _TENTH * min(yard, 40),
        ONE * (yard == 0),
        ONE // (1 + yard),
        ONE * in_hands // max(unseen, 1),
    )
    prices = (
        own_price // 2,
        unseen_price // 8,
        their_price // 2,
        their_price - own_price,
        (their_price - own_price) // (1 + min(size, fewest)),
    )
    on_table = (
        ONE * (toes_left > 0),
        _THIRD * toes_left,
        ONE * is_dead,
        is_dead * (unseen_price // opponents - own_price),
        _chance_of_none(position.replies, position.next_pool, next_size),
        _FIFTH * min(position.replies, 20),
        _FIFTH * position.follow_ups,
        ONE * (position.own_fitting == 0),
    )
    last_doubles = (
        _THIRD * doubles,
        _THIRD * their_doubles,
        penalty * (is_double and size == 0),
        penalty * (is_double and table.last_tile_pays),
        penalty * (size > 0 and doubles == size),
        penalty * doubles // max(size, 1),
        penalty * their_doubles // max(unseen, 1),
    )
    row = sizes + prices + on_table + last_doubles
    for pair in range(len(row) // 2):
        low_half = _clipped(row[2 * pair]) & LOW_HALF
        position.overall[pair] = low_half | (_clipped(row[2 * pair + 1]) << 16)
    for pair in range(len(table.rules)):
        position.overall[len(row) // 2 + pair] = table.rules[pair]


@unchecked
def _clipped(value: int) -> int:
    return max(-_LARGEST, min(value, _LARGEST))
