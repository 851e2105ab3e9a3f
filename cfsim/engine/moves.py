"""The legal moves in the lanes of a block."""

from collections.abc import Iterator
from typing import NamedTuple

from cfsim.engine.tileset import Rank, TileSet, numbers_on, tile_showing, tiles_showing
from cfsim.engine.turns import higher_of
from cfsim.simd.control import Variable, once_and_while
from cfsim.simd.lanes import Lanes, Number, in_any_lane, spread
from cfsim.simd.memory import Block


class _ToCome(NamedTuple):
    """The moves that have not been listed yet."""

    tiles: TileSet
    fit_twice: TileSet
    """Those of the tiles that still have two moves to come."""
    previous: Rank
    """The tile of the move before."""


class LaneMoves:
    """`view.moves`, for the lanes of a block."""

    def __init__(self, block: Block, legal: TileSet) -> None:
        self._block = block
        self.tiles = legal
        self.playable = block.open
        self.highest = block.highest
        self.no_tile = block.no_tile

    def halves_and_cost(self, tile: Rank) -> tuple[Number, Number, Number]:
        return self._block.high[tile], self._block.low[tile], self._block.cost[tile]

    def rank_of(self, high: Number, low: Number) -> Rank:
        return tile_showing(self._block, high, low).highest_scoring(self._block)

    def is_legal(self, tile: Rank, covers: Number) -> Number:
        rank = Lanes(spread(tile.sized(16), self._block.width), tile.range)
        has_tile = (self.tiles & TileSet.of(self._block, rank)).has_any
        return has_tile & (self.playable & (1 << covers) != 0)

    def each_move(self) -> Iterator[tuple[Rank, Number, Number]]:
        """Loop over the moves at run time, in greedy's order.

        It yields the tile, whether it covers with its higher half, and the lanes that have a move.
        """
        block = self._block
        start = self._start()
        to_come = Variable(start._replace(previous=block.tile), block.width)
        to_come.set(start)
        with once_and_while(lambda: in_any_lane(to_come.get().tiles.has_any)):
            tile, on_high, rest = self._next(to_come.get())
            to_come.set(rest)
            yield tile, on_high, tile != block.no_tile

    def first_moves(self, count: int) -> list[tuple[Rank, Number, Number]]:
        """The first passes of `each_move`, unrolled."""
        to_come = self._start()
        found = []
        for _ in range(count):
            tile, on_high, to_come = self._next(to_come)
            found.append((tile, on_high, tile != self.no_tile))
        return found

    @property
    def count(self) -> Number:
        start = self._start()
        return start.tiles.size + start.fit_twice.size

    def _start(self) -> _ToCome:
        block = self._block
        closed = tiles_showing(block, block.open ^ block.all_numbers)
        return _ToCome(self.tiles, self.tiles - block.doubles - closed, block.no_tile)

    def _next(self, to_come: _ToCome) -> tuple[Rank, Number, _ToCome]:
        block = self._block
        remaining, fit_twice, previous = to_come
        tile = remaining.highest_scoring(block)
        on_high = (block.open & (1 << block.high[tile]) != 0) & (tile != previous)
        # Done on the sets, and not through `tile`, so that the next pass need not wait.
        taken = remaining.only_highest_scoring()
        return tile, on_high, _ToCome(remaining - (taken - fit_twice), fit_twice - taken, tile)


def has_choice(block: Block, legal: TileSet) -> Number:
    """Whether there is more than one legal move."""
    fitting = numbers_on(block, legal.highest_scoring(block)) & block.open
    return (legal.size > 1) | (fitting != higher_of(fitting))
