"""What one player knows. It is a copy: nothing in it leads back to the hidden tiles."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar

from cfsim.errors import CfsimError
from cfsim.game import chance
from cfsim.game.board import Board
from cfsim.game.clues import Lacked, NumbersBySeat, declined_in, lacked_in
from cfsim.game.events import Event
from cfsim.game.round import legal_moves
from cfsim.game.rules import Rules, finish_penalty
from cfsim.game.tiles import Move, Tile
from cfsim.game.turns import may_keep_drawn
from cfsim.reporting import from_reports
from cfsim.words import spaced

V = TypeVar("V", bound="View")


@dataclass
class RandomStream:
    """The numbers behind `view.random()` for one turn."""

    key: int = field(default=0, repr=False)
    call: int = 0

    def next(self) -> float:
        number = float(chance.uniform(self.key, self.call))
        self.call += 1
        return number


class _Prospect(NamedTuple):
    replies: int
    follow_ups: int


@dataclass(frozen=True, kw_only=True, repr=False)
class View:
    """The table from one seat. Methods that take `k` speak of the player k seats on: 0 is you."""

    rules: Rules
    seat: int
    round: int
    """Counted from 0."""
    hand: tuple[Tile, ...]
    """Dearest first."""
    played: tuple[Tile, ...]
    board: Board
    yard_size: int
    events: tuple[Event, ...]
    """This round so far. Tiles that others drew are left out, unless they were shown."""
    hand_sizes: tuple[int, ...]
    """By seat."""
    totals: tuple[int, ...]
    """By seat, the points from the rounds before this one."""
    mover: int | None
    """The seat to move, or None once the game is over."""
    opening_doubles: tuple[Tile, ...]
    """Those that opened the rounds so far."""
    _random: RandomStream = field(default_factory=RandomStream, compare=False)

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        """The legal moves, in the order that `greedy` prefers; none when it is another's turn."""
        if self.mover != self.seat:
            return ()
        return legal_moves(self.rules, self.hand, self.board.playable)

    @property
    def can_keep(self) -> bool:
        """Whether its tile was just drawn, and the rules let it play `cfsim.KEEP` instead."""
        return bool(self.moves) and may_keep_drawn(self.rules, self.events, self.seat)

    @cached_property
    def playable(self) -> tuple[int, ...]:
        """The numbers that can be played on, in rising order."""
        return tuple(sorted(self.board.playable))

    @property
    def foot(self) -> int:
        """The number of the double whose arms or toes are being filled, or -1."""
        return self.board.foot

    @property
    def toes_left(self) -> int:
        return self.board.toes_left

    def after(self, move: Move) -> "View":
        """Give this seat's view once it has made one of its `moves`, before anyone else acts."""
        if not isinstance(move, Move) or move not in self.moves:
            raise CfsimError(
                f"{move!r:.40} is not one of view.moves, so there is no view after it."
            )
        return self._after_legal(move)

    def _after_legal(self, move: Move) -> "View":
        laid = move.tile
        sizes = list(self.hand_sizes)
        sizes[self.seat] -= 1
        return replace(
            self,
            hand=tuple(tile for tile in self.hand if tile != laid),
            played=(*self.played, laid),
            board=self.board.after(move),
            events=(*self.events, Event.of_move(self.seat, move, self.board.playable)),
            hand_sizes=tuple(sizes),
            mover=self._seat_on(1),
        )

    @property
    def players(self) -> int:
        return len(self.hand_sizes)

    @property
    def highest(self) -> int:
        """The highest number in the set."""
        return self.rules.set

    @property
    def toes(self) -> int:
        """How many toes a new chicken foot has."""
        return self.rules.toes

    @property
    def finish_penalty(self) -> int:
        """What going out on a double costs."""
        return finish_penalty(self.rules)

    @property
    def rounds_left(self) -> int:
        """Rounds to come after this one."""
        return self.rules.round_count - self.round - 1

    def cost_of(self, a: int, b: int) -> int:
        return self.rules.cost(self._tile(a, b))

    @property
    def hand_size(self) -> int:
        return len(self.hand)

    @cached_property
    def hand_cost(self) -> int:
        return sum(map(self.rules.cost, self.hand))

    @cached_property
    def doubles_held(self) -> int:
        return sum(tile.is_double for tile in self.hand)

    def holds(self, a: int, b: int) -> bool:
        return self._tile(a, b) in self.hand

    def held(self, n: int) -> int:
        """Count the tiles in the hand that show n, the one being weighed included."""
        return self._held[_in_set(n, self.rules.set)]

    def open_ends(self, n: int) -> int:
        """Count the open ends that show n, those that wait for a foot to be filled included."""
        return self.board.ends[_in_set(n, self.rules.set)]

    @cached_property
    def unseen_tiles(self) -> frozenset[Tile]:
        """The tiles that are neither played nor in this hand."""
        return frozenset(self.rules.tiles).difference(self.hand, self.played)

    def is_unseen(self, a: int, b: int) -> bool:
        return self._tile(a, b) in self.unseen_tiles

    def unseen(self, n: int) -> int:
        """Count the tiles that show n and are neither played nor in this hand."""
        return self._unseen[_in_set(n, self.rules.set)]

    @property
    def unseen_count(self) -> int:
        return len(self.unseen_tiles)

    @cached_property
    def unseen_cost(self) -> int:
        return sum(map(self.rules.cost, self.unseen_tiles))

    def tiles_of(self, k: int) -> int:
        return self.hand_sizes[self._seat_on(k)]

    def score_of(self, k: int) -> int:
        """Give their total from the rounds before this one."""
        return self.totals[self._seat_on(k)]

    @cached_property
    def fewest_opponent_tiles(self) -> int:
        return min(self.tiles_of(k) for k in range(1, self.players))

    @cached_property
    def _numbers_lacked(self) -> Lacked:
        return lacked_in(self.events, self.rules, self.players, self.mover)

    def lacks(self, k: int, n: int) -> bool:
        """Say whether they drew or passed in this round while n was playable."""
        return _in_set(n, self.rules.set) in self._numbers_lacked.ever[self._seat_on(k)]

    def still_lacks(self, k: int, n: int) -> bool:
        """Say whether they lacked n, and have drawn no tile since that could show it."""
        return _in_set(n, self.rules.set) in self._numbers_lacked.still[self._seat_on(k)]

    def replies(self, covers: int, shows: int) -> int:
        """Count the unseen tiles that the next player may hold and could play after a move."""
        return self._prospect(covers, shows).replies

    def follow_ups(self, covers: int, shows: int) -> int:
        """Count the tiles left in the hand that fit an open end after a move."""
        return self._prospect(covers, shows).follow_ups

    def random(self) -> float:
        """Give a number uniform on [0, 1), the same whenever this game is played again."""
        return self._random.next()

    def _prospect(self, covers: int, shows: int) -> _Prospect:
        """Count replies and follow-ups once, because many features ask for them."""
        if (covers, shows) not in self._prospects:
            laid = self._tile(covers, shows)
            board = self.board.after_laying(covers, shows)
            ends = board.ends
            unplayable = sum(map(board.playable.isdisjoint, self._next_may_hold))
            fitting = [t for t in self.hand if (ends[t.high] or ends[t.low]) and t != laid]
            self._prospects[covers, shows] = _Prospect(
                replies=len(self._next_may_hold) - unplayable, follow_ups=len(fitting)
            )
        return self._prospects[covers, shows]

    @cached_property
    def _prospects(self) -> dict[tuple[int, int], _Prospect]:
        return {}

    @cached_property
    def _next_may_hold(self) -> list[Tile]:
        lacked = self._numbers_lacked.still[self._seat_on(1)]
        return [tile for tile in self.unseen_tiles if lacked.isdisjoint(tile)]

    @cached_property
    def _held(self) -> list[int]:
        return self._count_by_number(self.hand)

    @cached_property
    def _unseen(self) -> list[int]:
        return self._count_by_number(self.unseen_tiles)

    def _count_by_number(self, tiles: Iterable[Tile]) -> list[int]:
        counts = [0] * (self.rules.set + 1)
        for high, low in tiles:
            counts[high] += 1
            if low != high:
                counts[low] += 1
        return counts

    def _seat_on(self, k: int) -> int:
        return (self.seat + k) % len(self.hand_sizes)

    def _tile(self, a: int, b: int) -> Tile:
        return _tile_of(a, b, self.rules.set)

    def _repr_svg_(self) -> str:
        return svg_of(self)

    def __repr__(self) -> str:
        foot = f"; {self.toes_left} to fill on {self.foot}-{self.foot}" if self.toes_left else ""
        others = spaced(self.tiles_of(k) for k in range(1, self.players))
        return (
            f"round {self.round}, seat {self.seat}: hand {spaced(self.hand)}; "
            f"ends {self.board.listed_ends}{foot}; others hold {others}; yard {self.yard_size}"
        )


def numbers_lacked(view: View) -> Lacked:
    """Return, by seat, the numbers behind `view.lacks` and `view.still_lacks`."""
    return view._numbers_lacked


def numbers_declined(view: View) -> NumbersBySeat:
    """Return, by seat, the numbers that were playable when it played a non-double."""
    return declined_in(view.events, view.board, view.players)


def random_stream(view: View) -> RandomStream:
    return view._random


def with_random_key(view: V, key: int) -> V:
    """Return the same view, with another stream of numbers behind `random()`."""
    return replace(view, _random=RandomStream(key))


def svg_of(view: View) -> str:
    return str(from_reports("dominoes", "position_svg")(view))


@lru_cache(maxsize=2048, typed=True)
def _tile_of(a: int, b: int, highest: int) -> Tile:
    return Tile.of(_in_set(a, highest), _in_set(b, highest))


def _in_set(n: int, highest: int) -> int:
    if not 0 <= n <= highest:
        raise IndexError(f"there is no number {n} in a double-{highest} set")
    return n


def checked_view(view: object) -> View:
    if not isinstance(view, View):
        raise CfsimError(
            f"A view is needed, not {view!r:.40}. Give game.view() or cfsim.position(...)."
        )
    return view


def seed_from(view: View) -> int:
    """Make a seed of what a view shows, so that other positions roll other numbers."""
    tiles = spaced(sorted(view.hand)), spaced(sorted(view.played))
    return zlib.crc32(repr((tiles, view.board.ends, view.hand_sizes, view.totals)).encode())


def with_seed(view: View, seed: int) -> View:
    """Give the same view with other numbers behind `random()`. Seed 0 leaves them as they are."""
    if not seed:
        return view
    return with_random_key(view, chance.split(view._random.key, seed))
