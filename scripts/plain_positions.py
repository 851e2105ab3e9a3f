"""Made-up positions in which one move is better than another for one plain reason.

Each gives the whole table, so that only the listed tiles are unseen. The numbers, the other tiles
and the sizes of the hands are random.
"""

import random
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import cfsim
from cfsim import Move, Tile, View

TILES = cfsim.Rules().tiles


class Puzzle(NamedTuple):
    view: View
    better: list[Move]
    """The moves for which the reason holds."""
    worse: Move | None
    """None if every other move is worse for the same reason."""


class Maker:
    def __init__(self, players: int, rng: random.Random) -> None:
        self._players = players
        self._rng = rng

    def going_out(self) -> Puzzle:
        """One end lets the last tile follow. The other covers the only end that it fits."""
        a, b, c, *others = self._numbers()
        hand = [Tile.of(a, b), Tile.of(b, c)]
        view = self._view(hand, [a, a, b, *others[:5]], _plain_tiles(without=[b, c]))
        worse = _move(view, b, a)
        return Puzzle(view, [move for move in view.moves if move != worse], worse)

    def shedding_double_blank(self) -> Puzzle:
        """There is one blank end, and an opponent is about to go out."""
        hand = [Tile(0, 0), *self._rng.sample(_plain_tiles(without=[0]), 3)]
        ends = [0, hand[1].high, *self._numbers()[:6]]
        sizes = self._sizes(2, 4)
        sizes[self._rng.randrange(len(sizes))] = 1
        view = self._view(hand, ends, _plain_tiles(), sizes)
        return Puzzle(view, [_move(view, 0, 0)], None)

    def last_double(self) -> Puzzle:
        """Both tiles can be played in either order, and one of them is a double."""
        a, b, *others = self._numbers()
        hand = [Tile(a, a), Tile.of(a, b)]
        view = self._view(hand, [a, a, a, b, b, *others[:4]], _plain_tiles())
        return Puzzle(view, [_move(view, a, a)], _move(view, b, a))

    def sure_block(self) -> Puzzle:
        """No tile is left to fill the double's foot, and the rest of the hand is light."""
        a = self._rng.randint(1, 6)
        light = self._rng.sample([t for t in _plain_tiles(without=[a]) if sum(t) <= 5], 2)
        ends = [a, light[0].high, 9, 9, 8, 8, 7, 7]
        heavy = [tile for tile in _plain_tiles(without=[a]) if sum(tile) > 5]
        view = self._view([Tile(a, a), *light], ends, heavy, yard=self._rng.randint(0, 2))
        return Puzzle(view, [_move(view, a, a)], _move(view, *light[0]))

    def keeping_a_toe(self) -> Puzzle:
        """One tile is the last of a number whose double is unseen, and whose ends are open."""
        a = self._rng.randint(2, 8)
        b, c, d = self._rng.sample([n for n in range(1, 10) if abs(n - a) > 1], 3)
        near = a + self._rng.choice([-1, 1])
        hand = [Tile.of(a, b), Tile.of(near, b), Tile.of(c, d), Tile.of(b, c)]
        toes = self._rng.sample([t for t in _plain_tiles() if a in t and t not in hand], 3)
        ends = [a, a, a, b, b, near, near, c, d]
        unseen = _plain_tiles(without=[a])
        view = self._view(hand, ends, unseen, yard=6, surely_unseen=[Tile(a, a), *toes])
        return Puzzle(view, [move for move in view.moves if a not in move.tile], _move(view, b, a))

    def making_the_next_player_draw(self) -> Puzzle:
        """One end of a tile leaves only a number that the next player is known to lack."""
        a, b, c, d = self._numbers()[:4]
        hand = [Tile.of(a, b), Tile.of(a, c), Tile.of(c, d)]
        fitting = [t for t in _plain_tiles(without=[a]) if b in t]
        sizes = [4, *self._sizes(3, 4)[1:]]
        view = self._view(
            hand, [a, a, a, b], _plain_tiles(), sizes, 5, surely_unseen=fitting, drew={1: [a]}
        )
        return Puzzle(view, [_move(view, b, a)], _move(view, a, b))

    def _numbers(self) -> list[int]:
        return self._rng.sample(range(1, 10), 9)

    def _sizes(self, least: int, most: int) -> list[int]:
        return [self._rng.randint(least, most) for _ in range(self._players - 1)]

    def _view(
        self,
        hand: Sequence[Tile],
        ends: list[int],
        may_be_unseen: Iterable[Tile],
        sizes: list[int] | None = None,
        yard: int = 3,
        surely_unseen: Sequence[Tile] = (),
        **facts: Any,
    ) -> View:
        sizes = sizes or self._sizes(3, 4)
        others = [tile for tile in may_be_unseen if tile not in (*hand, *surely_unseen)]
        self._rng.shuffle(others)
        unseen = [*surely_unseen, *others][: sum(sizes) + yard]
        played = [tile for tile in TILES if tile not in (*hand, *unseen)]
        return cfsim.position(hand=hand, ends=ends, opponents=sizes, played=played, **facts)


class Kind(NamedTuple):
    make: Callable[[Maker], Puzzle]
    words: str
    """A regular expression for a sentence that names it."""


KINDS = {
    "going out": Kind(Maker.going_out, "(lets|helps) you go out"),
    "shedding 0-0": Kind(Maker.shedding_double_blank, "rid of the double blank"),
    "the last-double penalty": Kind(Maker.last_double, "pay the penalty for ending on a double"),
    "a sure block": Kind(Maker.sure_block, "blocks? the round"),
    "keeping a toe": Kind(Maker.keeping_a_toe, "as a toe"),
    "making the next player draw": Kind(
        Maker.making_the_next_player_draw, "makes (the next player|your opponent) draw"
    ),
}


def _plain_tiles(without: Sequence[int] = ()) -> list[Tile]:
    return [tile for tile in TILES if not tile.is_double and set(without).isdisjoint(tile)]


def _move(view: View, covers: int, shows: int) -> Move:
    return next(move for move in view.moves if (move.covers, move.shows) == (covers, shows))
