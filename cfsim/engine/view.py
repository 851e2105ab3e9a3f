"""`game.view.View` for the lanes of a block: the same names, with the same answers."""

from collections.abc import Callable
from functools import reduce
from typing import Any

from cfsim.engine.tileset import TileSet, double_of, suit, tiles_showing, union
from cfsim.engine.turns import ends_after
from cfsim.game import chance
from cfsim.simd.emitter import emitter
from cfsim.simd.lanes import Lanes, Number, lift, smaller, where
from cfsim.simd.memory import Block


class LaneView:
    """`next_call` counts off the calls to `random`."""

    def __init__(self, block: Block, players: int, next_call: Callable[[], Number]) -> None:
        self._block, self._next_call = block, next_call
        self._players = players
        self._hand: TileSet = block.hands[self.seat]
        self._unseen: TileSet = block.unplayed - self._hand

    players = property(lambda self: self._players)
    highest = property(lambda self: self._block.highest)
    seat = property(lambda self: self._block.seat)
    round = property(lambda self: self._block.round)
    toes = property(lambda self: self._block.toes)
    finish_penalty = property(lambda self: self._block.double_finish)

    @property
    def rounds_left(self) -> Number:
        return self._block.round_count - self.round - 1

    @property
    def toes_left(self) -> Number:
        return self._block.toes_left

    @property
    def foot(self) -> Number:
        numbers = range(self.highest + 1)
        number = sum(where(self._block.open == 1 << n, n, 0) for n in numbers)
        return where(self.toes_left != 0, lift(number).within(0, self.highest), -1)

    @property
    def yard_size(self) -> Number:
        return (self._block.deck_size - self._block.drawn).within(0, self._block.tile_count)

    def cost_of(self, a: Number, b: Number) -> Number:
        if a is b:
            return self._block.double_cost[self._number(a)]
        return self._block.cost[self._tile(a, b).dearest(self._block)]

    @property
    def hand_size(self) -> Number:
        return self._hand.size

    @property
    def hand_cost(self) -> Number:
        return self._hand.cost(self._block)

    @property
    def doubles_held(self) -> Number:
        return (self._hand & self._block.doubles).size

    def holds(self, a: Number, b: Number) -> Number:
        return (self._hand & self._tile(a, b)).has_any

    def held(self, n: Number) -> Number:
        return self._showing(self._hand, n)

    def open_ends(self, n: Number) -> Number:
        bit = 1 << self._number(n)
        return union((plane & bit != 0) * 2**k for k, plane in enumerate(self._block.ends))

    def is_unseen(self, a: Number, b: Number) -> Number:
        return (self._unseen & self._tile(a, b)).has_any

    def unseen(self, n: Number) -> Number:
        return self._showing(self._unseen, n)

    @property
    def unseen_count(self) -> Number:
        return self._unseen.size

    @property
    def unseen_cost(self) -> Number:
        return self._unseen.cost(self._block)

    def tiles_of(self, k: Number) -> Number:
        return self._of_player(k, lambda seat: self._block.hands[seat].size)

    def score_of(self, k: Number) -> Number:
        totals = self._block.totals[self._block.rotation]
        return where(self.round == 0, 0, self._of_player(k, totals.__getitem__))

    @property
    def fewest_opponent_tiles(self) -> Number:
        return reduce(smaller, map(self.tiles_of, range(1, self.players)))

    def lacks(self, k: Number, n: Number) -> Number:
        return self._of_player(k, self._block.lacked.__getitem__) & 1 << self._number(n) != 0

    def still_lacks(self, k: Number, n: Number) -> Number:
        return self._of_player(k, self._block.still_lacked.__getitem__) & 1 << self._number(n) != 0

    def replies(self, covers: Number, shows: Number) -> Number:
        block, (_, _, playable) = self._block, self._after(covers, shows)
        ruled_out = tiles_showing(block, self._of_player(1, block.still_lacked.__getitem__))
        return (self._unseen - ruled_out & tiles_showing(block, playable)).size

    def follow_ups(self, covers: Number, shows: Number) -> Number:
        ends, _, _ = self._after(covers, shows)
        kept = self._hand - self._tile(covers, shows)
        return (kept & tiles_showing(self._block, union(ends))).size

    def _after(self, covers: Number, shows: Number) -> Any:
        covered, shown = 1 << self._number(covers), 1 << self._number(shows)
        return ends_after(self._block, covered, where(shown == covered, 0, shown))

    def random(self) -> Number:
        block = self._block
        played = (block.tile_count - block.unplayed.size).within(0, block.tile_count)
        key = chance.luck_key(block.deal_key, block.rotation, self.round, played)
        return chance.uniform(key, self._next_call())

    def _showing(self, tiles: TileSet, n: Number) -> Number:
        return (tiles & suit(self._block, self._number(n))).size.within(0, self.highest + 1)

    def _of_player(self, k: Number, read: Callable[[Number], Any]) -> Number:
        ahead = lift(k) % self.players
        if ahead.width == 1:
            return read((self.seat + ahead) % self.players)
        answers = [self._of_player(each, read) for each in range(self.players)]
        return reduce(lambda rest, n: where(ahead == n, answers[n], rest), range(self.players), 0)

    def _number(self, n: Number) -> Lanes:
        number = lift(n)
        outside = (number < 0) | (number > self.highest)
        if outside is not False:
            emitter().fail(outside)
        return lift(where(outside, 0, number)).within(0, self.highest)

    def _tile(self, a: Number, b: Number) -> TileSet:
        block = self._block
        if a is b:
            return double_of(block, self._number(a))
        a, b = self._number(a), self._number(b)
        return where(a == b, double_of(block, a), suit(block, a) & suit(block, b))  # type: ignore[no-any-return]
