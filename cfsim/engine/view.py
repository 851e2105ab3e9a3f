"""`game.view.View` for the lanes of a block: the same names, with the same answers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce

from cfsim.engine.layout import HALF
from cfsim.engine.moves import LaneMoves
from cfsim.engine.tileset import (
    Numbers,
    Rank,
    TileSet,
    suit,
    tile_showing,
    tiles_showing,
    union,
)
from cfsim.engine.turns import LaneBoard, board_after
from cfsim.game import chance
from cfsim.simd.control import Variable, loop, repeat_while, when
from cfsim.simd.lanes import Number, in_any_lane, lift, smaller, where
from cfsim.simd.memory import Block


@dataclass(frozen=True)
class _Now:
    """What a seat's own move can change."""

    hand: TileSet
    unplayed: TileSet
    board: LaneBoard
    just_lacked: Numbers
    laid: tuple[Number, ...] = ()
    """Its move's tile, as in `latest`, if it has made one."""


class LaneView:
    """What the seat to move knows, in each lane.

    A number that it is asked about must be in the set. Tiles and numbers come as bit sets.
    """

    def __init__(self, block: Block, players: int, now: _Now, moves: LaneMoves | None) -> None:
        self._block = block
        self._players = players
        self._now = now
        self._moves = moves
        self._unseen = now.unplayed - now.hand

    players = property(lambda self: self._players)
    highest = property(lambda self: self._block.highest)
    seat = property(lambda self: self._block.seat)
    round = property(lambda self: self._block.round)
    toes = property(lambda self: self._block.toes)
    finish_penalty = property(lambda self: self._block.double_finish)
    hand = property(lambda self: self._now.hand)
    played = property(lambda self: self._block.all_tiles - self._now.unplayed)
    playable = property(lambda self: self._now.board.open)
    moves = property(lambda self: self._moves)

    def after(self, move: tuple[Rank, Number]) -> "LaneView":
        """The view after a legal move, which is given as its tile and the number that it covers."""
        block = self._block
        now = self._now
        tile, covers = move
        high, low, _ = self.moves.halves_and_cost(tile)
        laid = tile_showing(block, high, low)
        shows = (high + low - covers).within(0, self.highest)
        board = self._board_after(covers, shows)
        hand = now.hand - laid
        unplayed = now.unplayed - laid
        later = _Now(hand, unplayed, board, just_lacked=0, laid=(high * HALF + low,))
        return LaneView(block, self._players, later, None)

    @property
    def rounds_left(self) -> Number:
        return self._block.round_count - self.round - 1

    @property
    def can_keep(self) -> Number:
        return (self._block.drawn_tile_optional != 0) & (self._now.just_lacked != 0)

    @property
    def toes_left(self) -> Number:
        return self._now.board.toes_left

    @property
    def foot(self) -> Number:
        numbers = range(self.highest + 1)
        number = sum(where(self._now.board.open == 1 << n, n, 0) for n in numbers)
        return where(self.toes_left != 0, lift(number).within(0, self.highest), -1)

    @property
    def yard_size(self) -> Number:
        return (self._block.deck_size - self._block.drawn).within(0, self._block.tile_count)

    def cost_of(self, a: Number, b: Number) -> Number:
        if a is b:
            return self._block.double_cost[a]
        return self._block.cost[tile_showing(self._block, a, b).highest_scoring(self._block)]

    @property
    def hand_size(self) -> Number:
        return self.hand.size

    @property
    def hand_cost(self) -> Number:
        return self.hand.cost(self._block)

    @property
    def doubles_held(self) -> Number:
        return (self.hand & self._block.doubles).size

    def holds(self, a: Number, b: Number) -> Number:
        return (self.hand & tile_showing(self._block, a, b)).has_any

    def held(self, n: Number) -> Number:
        return self._showing(self.hand, n)

    def open_ends(self, n: Number) -> Number:
        bit = 1 << n
        return union((plane & bit != 0) * 2**k for k, plane in enumerate(self._now.board.ends))

    def is_unseen(self, a: Number, b: Number) -> Number:
        return (self._unseen & tile_showing(self._block, a, b)).has_any

    def unseen(self, n: Number) -> Number:
        return self._showing(self._unseen, n)

    @property
    def unseen_count(self) -> Number:
        return self._unseen.size

    @property
    def unseen_cost(self) -> Number:
        return self._unseen.cost(self._block)

    def tiles_of(self, k: Number) -> Number:
        size = self._of_player(k, lambda seat: self._block.hands[seat].size)
        size -= (k % self.players == 0) * len(self._now.laid)
        return lift(size).within(0, self._block.tile_count)

    def score_of(self, k: Number) -> Number:
        totals = self._block.totals[self._block.rotation]
        return where(self.round == 0, 0, self._of_player(k, totals.__getitem__))

    @property
    def fewest_opponent_tiles(self) -> Number:
        return reduce(smaller, map(self.tiles_of, range(1, self.players)))

    def lacks(self, k: Number, n: Number) -> Number:
        return self._of_player(k, self._block.lacked.__getitem__) & (1 << n) != 0

    def still_lacks(self, k: Number, n: Number) -> Number:
        lacked = self._of_player(k, self._block.still_lacked.__getitem__)
        # Until the drawn tile is laid, it may show anything else.
        has_drawn = (k % self.players == 0) & (self._now.just_lacked != 0)
        return where(has_drawn, self._now.just_lacked, lacked) & (1 << n) != 0

    def replies(self, covers: Number, shows: Number) -> Number:
        block = self._block
        playable = self._board_after(covers, shows).open
        ruled_out = tiles_showing(block, self._of_player(1, block.still_lacked.__getitem__))
        return ((self._unseen - ruled_out) & tiles_showing(block, playable)).size

    def follow_ups(self, covers: Number, shows: Number) -> Number:
        ends = self._board_after(covers, shows).ends
        kept = self.hand - tile_showing(self._block, covers, shows)
        return (kept & tiles_showing(self._block, union(ends))).size

    def _board_after(self, covers: Number, shows: Number) -> LaneBoard:
        covered = 1 << covers
        shown = 1 << shows
        return board_after(self._block, self._now.board, covered, where(shown == covered, 0, shown))

    def random(self, call: Number) -> Number:
        """What `View.random` gives after this many earlier calls."""
        return random_in(self._block, call)

    def _showing(self, tiles: TileSet, n: Number) -> Number:
        return (tiles & suit(self._block, n)).size.within(0, self.highest + 1)

    def _of_player(self, k: Number, read: Callable[[Number], Number]) -> Number:
        """`read(seat)`, for the player who sits `k` places on."""
        ahead = lift(k) % self.players
        if ahead.width == 1:
            return read((self.seat + ahead) % self.players)
        answers = [self._of_player(each, read) for each in range(self.players)]
        found = 0
        for each, answer in enumerate(answers):
            found = where(ahead == each, answer, found)
        return found


def random_in(block: Block, call: Number) -> Number:
    played = (block.tile_count - block.unplayed.size).within(0, block.tile_count)
    key = chance.luck_key(block.deal_key, block.rotation, block.round, played)
    return chance.uniform(key, call)


def view_of_lanes(block: Block, players: int, legal: TileSet) -> LaneView:
    hand = block.hands[block.seat]
    unplayed = block.unplayed
    board = LaneBoard(list(block.ends), block.toes_left, block.open)
    now = _Now(hand, unplayed, board, block.just_lacked)
    return LaneView(block, players, now, LaneMoves(block, legal))


def ends_of(view: LaneView) -> list[Numbers]:
    """The open ends by number, as bit planes."""
    return list(view._now.board.ends)


def latest_first(view: LaneView) -> list[tuple[Number, Number]]:
    """The halves of the tiles played. Entries after a lane's last one are undefined."""
    packed = [*view._now.laid, *view._block.latest][: view._block.tile_count]
    return [_halves_of(view, each) for each in packed]


def _halves_of(view: LaneView, packed: Number) -> tuple[Number, Number]:
    return smaller(packed // HALF, view.highest), smaller(packed % HALF, view.highest)


def each_tile_in(view: LaneView, tiles: TileSet) -> Iterator[tuple[Number, Number, Number]]:
    """Loop over each lane's tiles, highest-scoring first. Yield the lanes and the halves."""
    block = view._block
    left = Variable.holding(tiles, block.width)
    with repeat_while(lambda: in_any_lane(left.get().has_any)):
        rank = left.get().highest_scoring(block)
        left.set(left.get() - left.get().only_highest_scoring())
        yield rank != block.no_tile, block.high[rank], block.low[rank]


def each_played(view: LaneView) -> Iterator[tuple[Number, Number, Number]]:
    """Loop over the tiles played, oldest first, as `each_tile_in` does."""
    block = view._block
    size = view.played.size - len(view._now.laid)
    for step in loop(0, block.tile_count):
        back = (block.tile_count - 1 - step).within(0, block.tile_count - 1)
        with when(in_any_lane(size > back)):
            yield size > back, *_halves_of(view, block.latest[back])
    for packed in view._now.laid:
        yield True, *_halves_of(view, packed)


def each_event(view: LaneView) -> Iterator[tuple[Number, Number, Numbers]]:
    """Loop over the round's events. It yields the lanes, an event's word, and the playable."""
    block = view._block
    count = smaller(block.event_count, block.most_events)
    row = Variable.holding(lift(0).within(0, block.most_events), 1)
    with repeat_while(lambda: in_any_lane(count > row.get())):
        yield count > row.get(), block.events[row.get()], block.playable_at_events[row.get()]
        row.add(1)


def event_count(view: LaneView) -> Number:
    """The number of events. It exceeds `most_events` if the log has overflowed."""
    return view._block.event_count


def most_events(view: LaneView) -> int:
    return int(view._block.most_events)
