"""The turns of a round, and its score. `game/round.py` says the same in plain Python.

Turn order is strictly cyclic, so all lanes advance in step with the same seat to move. A lane
whose first mover sits later waits. A blocked round ends after a circuit of passes, which changes
no score.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from cfsim.engine.dealing import seat_after
from cfsim.engine.events import log_draws_and_passes, log_opening, log_play
from cfsim.engine.layout import (
    CHOICES,
    DRAWS,
    FINISHED_ON_DOUBLE,
    HALF,
    HOLDS_DOUBLE_BLANK,
    OPENED,
    PASSES,
    TILES_LEFT,
    TO_KEEP_OR_LAY,
    TURNS,
    WENT_OUT,
)
from cfsim.engine.tileset import (
    Numbers,
    TileSet,
    double_of,
    numbers_on,
    tiles_showing,
    union,
)
from cfsim.engine.yard import DRAWS_IN_SIGHT, look_ahead, top_of_yard, yard_pages
from cfsim.game.rules import MOST_PLAYERS
from cfsim.simd.control import Variable, call_address, each_set_bit, loop, repeat_while, when
from cfsim.simd.lanes import (
    Number,
    has_bit,
    in_any_lane,
    negated,
    smaller,
    where,
    without_lowest_bit,
)
from cfsim.simd.memory import EVERY_BLOCK, Block

_Note = Callable[[Block, Number, TileSet, Numbers], None]


class LaneBoard(NamedTuple):
    """The table in each lane."""

    ends: Iterable[Numbers]
    """The open ends by number, as bit planes."""
    toes_left: Number
    open: Numbers


def busy_blocks(state: Block) -> Iterator[Block]:
    """A run-time loop over the blocks that have a round in play."""
    return state.blocks_among(state.busy)


def start_round(state: Block) -> None:
    """Start with the dealt hands, with the opening double on the table."""
    for block in state.blocks():
        block.passes_left = where(block.is_used, block.passes_to_block, 0)
        for seat in loop(0, block.players):
            hand = block.dealt[seat]
            block.hands[seat] = hand
            block.lacked[seat] = block.still_lacked[seat] = block.declined[seat] = 0
            block.passes_left = where(hand.is_empty, 0, block.passes_left)
        with when(block.keeps_counts):
            _start_counts(block)
        with when(block.keeps_events):
            log_opening(block)
        _lay_opening_double(block)
    state.busy = EVERY_BLOCK
    state.turns_in_sight = 0


def _lay_opening_double(block: Block) -> None:
    block.unplayed = block.all_tiles - double_of(block, block.opening)
    playable = 1 << block.opening
    arms = block.opening_arms
    block.open = playable
    block.toes_left = arms
    no_ends = [0] * len(block.ends)
    halves = block.opening * (HALF + 1)
    block.ends = no_ends
    block.latest[0] = halves
    drawn = block.first_draw
    opener = block.opened_by
    block.drawn = drawn
    block.last_double = opener


def _start_counts(block: Block) -> None:
    for seat in loop(0, block.players):
        opened = block.opened_by == seat
        block.counts[OPENED][seat] = opened
        block.counts[DRAWS][seat] = block.dealt[seat].size + opened - block.hand_sizes[seat]
        for count in PASSES, TURNS, CHOICES:
            block.counts[count][seat] = 0


def begin_turn(state: Block) -> None:
    """Draw or pass where nothing fits, and leave the tiles that can be played in `legal`.

    Each step has its own loop over the blocks, since short loops without branches run fastest.
    """
    with when(state.dead_table):
        for block, acts in _acting(state):
            is_dead = acts & (block.unplayed & tiles_showing(block, block.open)).is_empty
            block.passes_left = where(is_dead, 0, block.passes_left)
    with when(negated(state.has_extra_steps)):
        begin_plain_turn(state)
    with when(state.has_extra_steps):
        seat = state.seat
        _keep_yard_in_sight(state)
        for block, acts in _acting(state):
            block.just_lacked, block.just_drew = _draw_or_pass(block, seat, acts)
        with when(state.until_fits):
            for block in busy_blocks(state):
                _draw_until_fits(block, seat)
        with when(state.drawn_tile_waits):
            for block in busy_blocks(state):
                block.legal = where(block.just_lacked, TileSet.nothing(block), block.legal)
        with when(state.keeps_views):
            for block in busy_blocks(state):
                _note_lacks(block, seat)
        with when(state.keeps_events):
            for block in busy_blocks(state):
                log_draws_and_passes(block, seat)
        with when(state.keeps_counts):
            for block in busy_blocks(state):
                _count_turn(block, seat)


def begin_plain_turn(state: Block) -> None:
    """`begin_turn`, for a state that has no extra steps."""
    seat = state.seat
    _keep_yard_in_sight(state)
    for block, acts in _acting(state):
        _draw_or_pass(block, seat, acts)


def _acting(state: Block) -> Iterator[tuple[Block, Number]]:
    """Yield each busy block, and the lanes in which the round has begun and not ended."""
    step = smaller(state.step, MOST_PLAYERS)
    for block in busy_blocks(state):
        yield block, (block.passes_left != 0) & (block.first_seat <= step)


def _keep_yard_in_sight(state: Block) -> None:
    with when(state.turns_in_sight == 0):
        for page in yard_pages(state):
            for block in busy_blocks(state):
                look_ahead(block, page)
        state.turns_in_sight = where(state.until_fits, 1, DRAWS_IN_SIGHT)
    state.turns_in_sight -= 1


def _draw_or_pass(block: Block, seat: Number, acts: Number) -> tuple[Numbers, Number]:
    """Draw or pass where nothing fits, and return what the seat lacked and whether it drew."""
    playable = where(acts, block.open, 0)
    fits = tiles_showing(block, playable)
    stuck = acts & (block.hands[seat] & fits).is_empty
    can_draw = block.drawn < block.drawable
    passes_left = block.passes_left
    if_stuck = where(can_draw, block.passes_to_block, passes_left - 1)
    block.passes_left = where(stuck, if_stuck, where(acts, block.passes_to_block, passes_left))
    draws = stuck & can_draw
    block.legal = _draw(block, seat, draws) & fits
    return where(stuck, playable, 0), draws


def _draw(block: Block, seat: Number, draws: Number) -> TileSet:
    hand = block.hands[seat]
    hand = where(draws, hand | TileSet.of(block, top_of_yard(block)), hand)
    drawn = block.drawn + draws
    block.hands[seat] = hand
    block.drawn = drawn
    return TileSet(hand)


def _draw_until_fits(block: Block, seat: Number) -> None:
    def draws() -> Number:
        return (block.just_lacked != 0) & block.legal.is_empty & (block.drawn < block.drawable)

    with repeat_while(lambda: in_any_lane(draws())):
        for page in yard_pages(block):
            look_ahead(block, page)
        again = draws()
        block.just_drew += again
        block.legal |= _draw(block, seat, again) & tiles_showing(block, block.just_lacked)


def _count_turn(block: Block, seat: Number) -> None:
    passes = (block.just_lacked != 0) & (block.just_drew == 0)
    block.counts[DRAWS][seat] += block.just_drew
    # If nobody holds a fitting tile, the round is blocked already, and these are not real turns.
    passes &= _anybody_holds(block, tiles_showing(block, block.open))
    block.counts[PASSES][seat] += passes
    block.counts[TURNS][seat] += passes | (block.just_drew != 0) | block.legal.has_any
    block.counts[CHOICES][seat] += _has_a_choice(block)


def _has_a_choice(block: Block) -> Number:
    """Whether several tiles fit, or one fits in two ways, or a drawn tile may be kept."""
    fitting = numbers_on(block, block.legal.highest_scoring(block)) & block.open
    may_keep = (block.drawn_tile_optional != 0) & (block.just_lacked != 0) & block.legal.has_any
    return (block.legal.size > 1) | (higher_of(fitting) != fitting) | may_keep


def _anybody_holds(block: Block, tiles: TileSet) -> Number:
    found = Variable.holding(False, block.width)
    for seat in loop(0, block.players):
        found.set(found.get() | (block.hands[seat] & tiles).has_any)
    return found.get()


def _note_lacks(block: Block, seat: Number) -> None:
    lacked = block.just_lacked
    block.lacked[seat] |= lacked
    keeps_a_tile = block.just_drew > block.legal.has_any
    may_hide_a_fit = (block.drawn_tile_optional != 0) & block.legal.is_empty
    after_draw = where(may_hide_a_fit | (block.drawn_tile_waits != 0), 0, lacked)
    block.still_lacked[seat] = where(keeps_a_tile, after_draw, block.still_lacked[seat] | lacked)


def call_each_policy(state: Block) -> None:
    """Call each policy that has the seat to move in some lane."""
    for policy in each_set_bit(state.policies_at[state.place]):
        state.policy = policy
        call_address(state.policies[policy].value, state.base)


def ask_keepers(state: Block) -> None:
    """Ask Python wherever a policy that may keep a drawn tile has drawn one that fits."""
    for block in busy_blocks(state):
        is_keeper = has_bit(block.keepers, block.policy_at[block.place])
        asks = is_keeper & (block.just_lacked != 0) & block.legal.has_any & (block.asked == 0)
        block.asked = where(asks, TO_KEEP_OR_LAY, block.asked)
        block.any_asked |= in_any_lane(asks)


def finish_turn(state: Block) -> None:
    """Lay the chosen tiles, and pass the turn to the next seat."""
    seat = state.seat
    with when(state.keeps_events):
        for block in busy_blocks(state):
            log_play(block, seat, _covered_by(block, numbers_on(block, block.tile)))
    lay_tiles(state, _note_tile)


def lay_tiles(state: Block, note: _Note | None = None) -> None:
    """`finish_turn`, without the log. `note` is told of each tile, for any extra steps."""
    seat = state.seat
    busy = Variable(state.busy, 1)
    busy.set(0)
    for block in busy_blocks(state):
        passes_left = _lay_tile(block, seat, note)
        busy.set(busy.get() | (in_any_lane(passes_left != 0) << (block.first // block.width)))
    state.busy = busy.get()
    next_seat = seat_after(state, seat)
    next_place = seat_after(state, state.place)
    state.seat = next_seat
    state.place = next_place
    state.step += 1


def _covered_by(block: Block, halves: Numbers) -> Numbers:
    return higher_of(halves & block.open & block.covers)


def _lay_tile(block: Block, seat: Number, note: _Note | None) -> Number:
    tile = block.tile
    laid = TileSet.of(block, tile)
    hand = block.hands[seat] - laid
    halves = numbers_on(block, tile)
    covered = _covered_by(block, halves)
    declined = where(halves != covered, block.open, 0)
    after = board_after(block, block, covered, halves ^ covered)
    passes_left = where(hand.is_empty, 0, block.passes_left)

    laid_by = where(halves == covered, seat, -1)
    block.last_double = where(covered != 0, laid_by, block.last_double)
    block.ends, block.toes_left, block.open = after
    block.hands[seat] = hand
    block.passes_left = passes_left
    if note:
        note(block, seat, laid, declined)
    return passes_left


def _note_tile(block: Block, seat: Number, laid: TileSet, declined: Numbers) -> None:
    with when(block.has_extra_steps):
        block.unplayed -= laid
        block.declined[seat] |= declined
        with when(block.keeps_order):
            tile = block.tile
            _note_order(block, tile != block.no_tile, block.high[tile] * HALF + block.low[tile])


def _note_order(block: Block, plays: Number, halves: Number) -> None:
    newer = Variable(block.latest[0], block.width)
    newer.set(halves)
    for place in loop(0, block.tile_count):
        older = block.latest[place]
        block.latest[place] = where(plays, newer.get(), older)
        newer.set(older)


def board_after(
    block: Block, now: LaneBoard | Block, covered: Numbers, shown: Numbers
) -> LaneBoard:
    """The table once a tile is laid on it. A double shows nothing new."""
    plays = covered != 0
    toes_left = now.toes_left
    ends = _count_ends(block, now.ends, shown, where(toes_left == 0, covered, 0))
    makes_foot = plays & (shown == 0)
    toes_left = where(makes_foot, block.toes, toes_left - (plays & (toes_left != 0)))
    playable = where(toes_left == 0, union(ends), where(makes_foot, covered, now.open))
    return LaneBoard(ends, toes_left, playable)


def higher_of(numbers: Numbers) -> Numbers:
    """The higher of at most two numbers."""
    without_lowest = without_lowest_bit(numbers)
    return where(without_lowest != 0, without_lowest, numbers)


def _count_ends(block: Block, ends: Iterable[Numbers], up: Numbers, down: Numbers) -> list[Numbers]:
    """The bit planes of `ends` with one number counted up and another down."""
    planes = []
    for plane in ends:
        planes.append(plane ^ up ^ down)
        up = up & plane
        down = down & (plane ^ block.all_numbers)
    return planes


def score_round(state: Block) -> None:
    for block in state.blocks():
        for seat in loop(0, block.players):
            hand = block.hands[seat]
            pays = (hand.is_empty & (block.going_out_pays != 0)) | (block.last_tile_pays != 0)
            fined = (block.last_double == seat) & pays
            points = hand.cost(block) + fined * block.double_finish
            block.points[seat] = points
            block.flags[seat] = (
                (hand & double_of(block, 0)).has_any * HOLDS_DOUBLE_BLANK
                | fined * FINISHED_ON_DOUBLE
                | hand.is_empty * WENT_OUT
            )
            with when(block.keeps_counts):
                block.counts[TILES_LEFT][seat] = hand.size
            with when(block.keeps_views):
                totals = block.totals[block.rotation]
                totals[seat] = where(block.round == 0, 0, totals[seat]) + points
