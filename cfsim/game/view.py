"""What one player knows. It is a copy: nothing in it leads back to the hidden tiles."""

# The compiler reads the methods' return types, so annotations are not postponed here.

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar

from cfsim.errors import CfsimError, described
from cfsim.game import chance
from cfsim.game.board import Board
from cfsim.game.clues import Lacked, NumbersBySeat, declined_in, lacked_in
from cfsim.game.events import Event, SeenRound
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
    """What one player knows at one moment. A strategy chooses its move from this.

    Get one from `Game.view`, `Record.view` or `position`. It is a read-only copy, and holds no
    hidden tile. In a notebook it draws itself.

    A tile is *unseen* if it is neither on the table nor in this player's hand. Methods that take
    `k` count seats from this player: 0 is the player, 1 is the next to play, and so on.

    Attributes
    ----------
    moves : tuple of Move
        The legal moves: highest-scoring tile first, and then on the higher number. It is empty
        when it is another player's turn.
    can_keep : bool
        Whether the player has just drawn a tile that fits, and may play `KEEP` instead.
    hand : tuple of Tile
        The player's tiles, highest-scoring first.
    hand_size : int
        The number of tiles in the hand.
    hand_cost : int
        The points that the hand would score now.
    doubles_held : int
        The number of doubles in the hand.
    playable : tuple of int
        The numbers that can be played on now, in rising order.
    played : tuple of Tile
        The tiles on the table, in the order of play.
    foot : int
        The number of the double whose arms or toes are being filled, or -1 if there is none.
    toes_left : int
        How many tiles that double still needs, or 0.
    yard_size : int
        The number of tiles in the yard, which is the pile to draw from.
    unseen_count : int
        The number of unseen tiles.
    unseen_cost : int
        The total points of the unseen tiles.
    fewest_opponent_tiles : int
        The size of the smallest opposing hand.
    events : tuple
        This round's plays, draws and passes so far. Each has a ``seat``; an ``action`` ("play",
        "draw" or "pass"); a ``tile`` (None for a pass or a hidden draw); ``on``, the number that
        was covered; and ``playable``, the numbers that could be played on just before.
    players : int
        The number of players.
    seat : int
        This player's seat, counted from 0.
    round : int
        The current round, counted from 0.
    rounds_left : int
        The number of rounds after this one.
    rules : Rules
        The rules of the game.
    highest : int
        The highest number in the set.
    toes : int
        How many toes a new chicken foot has.
    finish_penalty : int
        The points for going out on a double, or 0 if that rule is off.
    unseen_tiles : frozenset of Tile
        The unseen tiles.
    hand_sizes : tuple of int
        The size of each hand, by seat.
    totals : tuple of int
        The points from earlier rounds, by seat.
    mover : int or None
        The seat to move, or None once the game is over.
    opening_doubles : tuple of Tile
        The doubles that have opened rounds, ending with this round's.
    board : object
        The open ends: ``board.ends[n]`` counts those that show n.
    assumptions : tuple of str
        How missing facts were filled in. Only a view made by `position` has this.

    Notes
    -----
    A strategy that reads `unseen_tiles`, `hand_sizes`, `totals`, `mover`, `opening_doubles` or
    `board` cannot be compiled, so it plays far more slowly. Use `is_unseen`, `tiles_of`, `score_of`
    and `open_ends` instead.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 3-1", ends="6 4 4 0", opponents=[3, 5])
    >>> view.moves
    (9-4 on 4, 6-6 on 6, 6-3 on 6)
    >>> view.hand_cost, view.playable, view.fewest_opponent_tiles
    (38, (0, 4, 6), 3)
    """

    rules: Rules
    seat: int
    round: int
    hand: tuple[Tile, ...]
    played: tuple[Tile, ...]
    board: Board
    yard_size: int
    events: tuple[Event, ...]
    hand_sizes: tuple[int, ...]
    totals: tuple[int, ...]
    mover: int | None
    opening_doubles: tuple[Tile, ...]
    _random: RandomStream = field(default_factory=RandomStream, compare=False)
    _earlier_rounds: tuple[SeenRound, ...] = field(default=(), compare=False)

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        """The legal moves, highest-scoring tile first. Empty when it is another player's turn."""
        if self.mover != self.seat:
            return ()
        return legal_moves(self.rules, self.hand, self.board.playable)

    @property
    def can_keep(self) -> bool:
        """Whether the player has just drawn a tile that fits, and may play `KEEP` instead."""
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
        """How many tiles the double that is being filled still needs, or 0."""
        return self.board.toes_left

    def after(self, move: Move) -> "View":
        """Return this player's view just after a move, before anybody else acts.

        Parameters
        ----------
        move : Move
            One of `moves`.

        Returns
        -------
        View
            A new view. It has no `moves`, since the turn has passed.

        Examples
        --------
        >>> view = cfsim.position(hand="9-4 6-6 6-3 3-1", ends="6 4 4 0")
        >>> view.after(view.moves[0]).playable
        (0, 4, 6, 9)
        """
        if not isinstance(move, Move) or move not in self.moves:
            raise CfsimError(
                f"{described(move)} is not one of view.moves, so there is no view after it."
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
            mover=self._seat_after(1),
        )

    @property
    def players(self) -> int:
        """The number of players."""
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
        """The points for going out on a double, or 0 if that rule is off."""
        return finish_penalty(self.rules)

    @property
    def rounds_left(self) -> int:
        """The number of rounds after this one."""
        return self.rules.round_count - self.round - 1

    def cost_of(self, a: int, b: int) -> int:
        """Return the points that a tile scores if it is left in a hand.

        Parameters
        ----------
        a, b : int
            The tile's two numbers, in either order.

        Returns
        -------
        int
            The points under this game's rules.

        Examples
        --------
        >>> view = cfsim.position(hand="9-4 6-6 6-3 3-1", ends="6 4 4 0")
        >>> view.cost_of(9, 4), view.cost_of(0, 0)
        (13, 50)
        """
        return self.rules.cost(self._tile(a, b))

    @property
    def hand_size(self) -> int:
        """The number of tiles in the hand."""
        return len(self.hand)

    @cached_property
    def hand_cost(self) -> int:
        """The points that the hand would score now."""
        return sum(map(self.rules.cost, self.hand))

    @cached_property
    def doubles_held(self) -> int:
        """The number of doubles in the hand."""
        return sum(tile.is_double for tile in self.hand)

    def holds(self, a: int, b: int) -> bool:
        """Say whether a tile is in the hand.

        Parameters
        ----------
        a, b : int
            The tile's two numbers, in either order.

        Returns
        -------
        bool
            True if the player holds it.

        Examples
        --------
        >>> view = cfsim.position(hand="9-4 6-6 6-3 3-1", ends="6 4 4 0")
        >>> view.holds(4, 9)
        True
        """
        return self._tile(a, b) in self.hand

    def held(self, n: int) -> int:
        """Count the tiles in the hand that show a number.

        Parameters
        ----------
        n : int
            A number, from 0 to `highest`.

        Returns
        -------
        int
            The count. It includes the tile of the move being considered, and a double counts once.

        Examples
        --------
        >>> view = cfsim.position(hand="9-4 6-6 6-3 3-1", ends="6 4 4 0")
        >>> view.held(6)
        2
        """
        return self._held[_in_set(n, self.rules.set)]

    def open_ends(self, n: int) -> int:
        """Count the open ends that show a number.

        Parameters
        ----------
        n : int
            A number, from 0 to `highest`.

        Returns
        -------
        int
            The count. It includes ends that cannot be played on until a foot is filled.

        Examples
        --------
        >>> view = cfsim.position(hand="9-4 6-6 6-3 3-1", ends="6 4 4 0")
        >>> view.open_ends(4)
        2
        """
        return self.board.ends[_in_set(n, self.rules.set)]

    @cached_property
    def unseen_tiles(self) -> frozenset[Tile]:
        """The tiles that are neither played nor in this hand."""
        return frozenset(self.rules.tiles).difference(self.hand, self.played)

    def is_unseen(self, a: int, b: int) -> bool:
        """Say whether a tile is neither on the table nor in the hand.

        Parameters
        ----------
        a, b : int
            The tile's two numbers, in either order.

        Returns
        -------
        bool
            True if it may be in an opponent's hand or in the yard.

        Examples
        --------
        >>> view = cfsim.position(hand="9-4 6-6 6-3 3-1", ends="6 4 4 0")
        >>> view.is_unseen(5, 5), view.is_unseen(6, 6)
        (True, False)
        """
        return self._tile(a, b) in self.unseen_tiles

    def unseen(self, n: int) -> int:
        """Count the tiles that show a number, and are neither on the table nor in the hand.

        Parameters
        ----------
        n : int
            A number, from 0 to `highest`.

        Returns
        -------
        int
            The count. A double counts once.

        Examples
        --------
        >>> view = cfsim.position(hand="9-4 6-6 6-3 3-1", ends="6 4 4 0")
        >>> view.unseen(6)
        8
        """
        return self._unseen[_in_set(n, self.rules.set)]

    @property
    def unseen_count(self) -> int:
        """The number of tiles that are neither played nor in this hand."""
        return len(self.unseen_tiles)

    @cached_property
    def unseen_cost(self) -> int:
        """The total points of the tiles that are neither played nor in this hand."""
        return sum(map(self.rules.cost, self.unseen_tiles))

    def tiles_of(self, k: int) -> int:
        """Return the size of a player's hand.

        Parameters
        ----------
        k : int
            The player, counted from this one: 0 is this player, and 1 is the next to play.

        Returns
        -------
        int
            The number of tiles that they hold.

        Examples
        --------
        >>> view = cfsim.position(hand="9-4 6-6 6-3 3-1", ends="6 4 4 0", opponents=[3, 5])
        >>> view.tiles_of(0), view.tiles_of(1)
        (4, 3)
        """
        return self.hand_sizes[self._seat_after(k)]

    def score_of(self, k: int) -> int:
        """Return a player's total from the earlier rounds.

        Parameters
        ----------
        k : int
            The player, counted from this one: 0 is this player, and 1 is the next to play.

        Returns
        -------
        int
            Their points so far. The lowest total wins.

        Examples
        --------
        >>> view = cfsim.position(hand="9-4 6-6 6-3 3-1", ends="6 4 4 0", scores=[10, 25])
        >>> view.score_of(1)
        25
        """
        return self.totals[self._seat_after(k)]

    @cached_property
    def fewest_opponent_tiles(self) -> int:
        """The size of the smallest opposing hand."""
        return min(self.tiles_of(k) for k in range(1, self.players))

    @cached_property
    def _numbers_lacked(self) -> Lacked:
        return lacked_in(self.events, self.rules, self.players, self.mover)

    def lacks(self, k: int, n: int) -> bool:
        """Say whether a player drew or passed in this round while a number was playable.

        Parameters
        ----------
        k : int
            The player, counted from this one: 0 is this player, and 1 is the next to play.
        n : int
            A number, from 0 to `highest`.

        Returns
        -------
        bool
            True if they did. They may have drawn that number since: see `still_lacks`.

        Examples
        --------
        >>> view = cfsim.position(hand="9-4 6-6 6-3 3-1", ends="6 4 4 0", drew={1: [6]})
        >>> view.lacks(1, 6), view.lacks(1, 4)
        (True, False)
        """
        return _in_set(n, self.rules.set) in self._numbers_lacked.ever[self._seat_after(k)]

    def still_lacks(self, k: int, n: int) -> bool:
        """Say whether a player is known to hold no tile that shows a number.

        Parameters
        ----------
        k : int
            The player, counted from this one: 0 is this player, and 1 is the next to play.
        n : int
            A number, from 0 to `highest`.

        Returns
        -------
        bool
            True if they drew or passed on it, and no tile that they drew since could show it.

        Examples
        --------
        >>> view = cfsim.position(hand="9-4 6-6 6-3 3-1", ends="6 4 4 0", drew={1: [6]})
        >>> view.still_lacks(1, 6)
        True
        """
        return _in_set(n, self.rules.set) in self._numbers_lacked.still[self._seat_after(k)]

    def replies(self, covers: int, shows: int) -> int:
        """Count the tiles with which the next player might answer a move.

        Parameters
        ----------
        covers, shows : int
            The number that the move covers, and the number that it leaves open.

        Returns
        -------
        int
            The unseen tiles that would be playable, except those that the player is known to lack.

        Examples
        --------
        >>> view = cfsim.position(hand="9-4 6-6 6-3 3-1", ends="6 4 4 0")
        >>> view.replies(6, 6)  # 6-6 makes a foot, so only sixes could be played
        8
        """
        return self._prospect(covers, shows).replies

    def follow_ups(self, covers: int, shows: int) -> int:
        """Count the tiles left in the hand that would fit an open end after a move.

        Parameters
        ----------
        covers, shows : int
            The number that the move covers, and the number that it leaves open.

        Returns
        -------
        int
            The count. It includes tiles that would have to wait until a foot is filled.

        Examples
        --------
        >>> view = cfsim.position(hand="9-4 6-6 6-3 3-1", ends="6 4 4 0")
        >>> view.follow_ups(6, 3)  # after 6-3, both 9-4 and 3-1 fit
        2
        """
        return self._prospect(covers, shows).follow_ups

    def random(self) -> float:
        """Return a random number. Strategies must use only this for randomness.

        Returns
        -------
        float
            A number from 0 up to 1. The same numbers come up whenever the game is replayed.

        Examples
        --------
        >>> view = cfsim.position(hand="9-4 6-6 6-3 3-1", ends="6 4 4 0")
        >>> 0 <= view.random() < 1
        True
        """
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
        lacked = self._numbers_lacked.still[self._seat_after(1)]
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

    def _seat_after(self, k: int) -> int:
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


def earlier_rounds(view: View) -> tuple[SeenRound, ...]:
    """Give the player's memory of the game, which only the judge reads."""
    return view._earlier_rounds


def with_earlier_rounds(view: V, rounds: Iterable[SeenRound]) -> V:
    return replace(view, _earlier_rounds=tuple(rounds))


def random_stream(view: View) -> RandomStream:
    return view._random


def with_random_key(view: V, key: int) -> V:
    """Return the same view, with another stream of numbers behind `random()`."""
    return replace(view, _random=RandomStream(key))


def svg_of(view: View) -> str:
    return str(from_reports("dominoes", "view_svg")(view))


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
            f"A view is needed, not {described(view)}. Give game.view() or cfsim.position(...)."
        )
    return view


def seed_from(view: View) -> int:
    """Derive a seed from a view, so that different positions get different random numbers."""
    tiles = spaced(sorted(view.hand)), spaced(sorted(view.played))
    return zlib.crc32(repr((tiles, view.board.ends, view.hand_sizes, view.totals)).encode())


def with_seed(view: View, seed: int) -> View:
    """Give the same view with other numbers behind `random()`. Seed 0 leaves them as they are."""
    if not seed:
        return view
    return with_random_key(view, chance.split(view._random.key, seed))
