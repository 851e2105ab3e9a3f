"""The legal moves in the lanes of a block."""

from collections.abc import Iterator
from typing import Any

from cfsim.arrays import Array
from cfsim.engine.tileset import Rank, TileSet, numbers_on, tile_showing, tiles_showing
from cfsim.engine.turns import higher_of
from cfsim.simd.control import Variable, once_and_while
from cfsim.simd.lanes import Lanes, Number, in_any_lane, spread
from cfsim.simd.memory import Block


class LaneMoves:
    def __init__(self, block: Block, legal: TileSet) -> None:
        self._block = block
        self.tiles = legal
        self.playable = block.open
        self.highest = block.highest
        self.no_tile = block.no_tile

    def halves_and_cost(self, tile: Rank) -> tuple[Number, Number, Number]:
        return self._block.high[tile], self._block.low[tile], self._block.cost[tile]

    def rank_of(self, high: Number, low: Number) -> Rank:
        return tile_showing(self._block, high, low).dearest(self._block)

    def is_legal(self, tile: Rank, covers: Number) -> Number:
        rank = Lanes(spread(tile.sized(16), self._block.width), tile.range)
        return (self.tiles & TileSet.of(self._block, rank)).has_any & (
            self.playable & 1 << covers != 0
        )

    def each_move(self) -> Iterator[tuple[Rank, Number, Number]]:
        """A loop at run time, in greedy's order: the tile, whether it covers with its higher half,
        and the lanes that still have a move."""
        block = self._block
        start = self._start()
        to_come = Variable((*start[:2], block.tile), block.width)
        to_come.set(start)
        with once_and_while(lambda: in_any_lane(to_come.get()[0].has_any)):
            tile, on_high, rest = self._next(*to_come.get())
            to_come.set(rest)
            yield tile, on_high, tile != block.no_tile

    def first_moves(self, count: int) -> list[tuple[Rank, Number, Number]]:
        """The first passes of `each_move`, written out."""
        to_come = self._start()
        found = []
        for _ in range(count):
            tile, on_high, to_come = self._next(*to_come)
            found.append((tile, on_high, tile != self.no_tile))
        return found

    @property
    def count(self) -> Number:
        tiles, fit_twice, _ = self._start()
        return tiles.size + fit_twice.size

    def _start(self) -> tuple[TileSet, TileSet, Rank]:
        block = self._block
        closed = tiles_showing(block, block.open ^ block.all_numbers)
        return self.tiles, self.tiles - block.doubles - closed, block.no_tile

    def _next(self, remaining: TileSet, fit_twice: TileSet, previous: Rank) -> tuple[Any, ...]:
        block = self._block
        tile = remaining.dearest(block)
        on_high = (block.open & 1 << block.high[tile] != 0) & (tile != previous)
        # Done on the sets, and not through `tile`, so that the next pass need not wait.
        taken = remaining.only_dearest()
        return tile, on_high, (remaining - (taken - fit_twice), fit_twice - taken, tile)


def has_choice(block: Block, legal: TileSet) -> Number:
    """Whether there is more than one legal move."""
    fitting = numbers_on(block, legal.dearest(block)) & block.open
    return (legal.size > 1) | (fitting != higher_of(fitting))


LANE, COUNT, CHOSEN, FAULTED, MOVE = range(5)
"""The rows of packed ints. FAULTED lists positions; MOVE is by move, and the rest by position."""


def pack_rows(
    counts: Array,
    faults: Array,
    chosen: Array,
    moves: Array,
    values: Array,
    ints: Array,
    rows: Array,
) -> tuple[Array, Array, int, int]:
    """From passes by lane: the ints, the values by move, and how many positions and faults there
    are. It works in `ints` and `rows`."""
    positions = row = faulted = 0
    for lane in range(len(counts)):
        if not counts[lane]:
            continue
        ints[LANE, positions] = lane
        ints[COUNT, positions] = counts[lane]
        ints[CHOSEN, positions] = chosen[lane]
        ints[FAULTED, faulted] = positions
        positions = positions + 1
        faulted = faulted + (faults[lane] != 0)
        for place in range(counts[lane]):
            ints[MOVE, row] = moves[place, lane]
            for column in range(rows.shape[1]):
                rows[row, column] = values[place, column, lane]
            row += 1
    return ints[:, :row].copy(), rows[:row].copy(), positions, faulted
