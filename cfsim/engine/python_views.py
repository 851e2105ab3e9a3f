"""Ordinary `View`s of a turn's lanes. Most of a view is worked out only if it is looked at."""

from dataclasses import FrozenInstanceError, replace
from functools import cached_property
from itertools import compress, pairwise
from typing import Any, Self

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.history import Past, numbers_in
from cfsim.engine.layout import HALF
from cfsim.engine.stepping import Turn, numbered_moves, tile_bits
from cfsim.game import chance
from cfsim.game.board import NO_FOOT, Board
from cfsim.game.clues import Lacked, NumbersBySeat
from cfsim.game.events import Event
from cfsim.game.openings import has_schedule, scheduled_doubles
from cfsim.game.round import next_seat
from cfsim.game.tiles import Move, Tile
from cfsim.game.view import RandomStream, View

_COPIED = (
    "unplayed",
    "open",
    "ends",
    "toes_left",
    "lacked",
    "still_lacked",
    "just_lacked",
    "opening",
    "opened_before",
)
_TILE_SETS = ("hand", "unplayed")


class MissingHistoryError(BaseException):
    """Python needs a history that the compiled code did not record. Users must not catch it."""


def views_in(turn: Turn, lanes: Array) -> list[View]:
    """Make the view of the seat to move in each of these lanes."""
    rows, numbers = np.nonzero(turn.legal(lanes))
    moves = numbered_moves(turn.rules)[numbers].tolist()
    stops = np.cumsum(np.bincount(rows, minlength=len(lanes))).tolist()
    seen = _Seen(turn, lanes)
    return [
        LazyView.of_lane(seen, index, tuple(moves[start:stop]))
        for index, (start, stop) in enumerate(pairwise([0, *stops]))
    ]


class _Seen:
    """A copy of what the seat to move knows, in some lanes. It holds no hidden tile."""

    def __init__(self, turn: Turn, lanes: Array) -> None:
        self.rules = turn.rules
        self.seat = turn.seat
        self.round = turn.round
        self.lanes = lanes
        self.past: Past | None = turn.history.so_far(turn.seat) if turn.history else None
        self._arrays = _copy_of_known(turn, lanes)
        self._lists: dict[str, list[Any]] = {}

    def __getitem__(self, name: str) -> list[Any]:
        """Return one of the copied arrays as a list by lane, of ints or of lists of them."""
        if name not in self._lists:
            if name not in self._arrays:
                raise MissingHistoryError
            array = self._arrays[name]
            if name == "ends":
                array = _counts_in(array, self.rules.set)
            by_lane = tile_bits(array, self.rules) if name in _TILE_SETS else array.T
            self._lists[name] = by_lane.tolist()
        return self._lists[name]


def _counts_in(planes: Array, highest: int) -> Array:
    """Turn bit planes, by lane, into counts by number and lane."""
    bits = planes[:, None].astype(np.int32) >> np.arange(highest + 1)[:, None] & 1
    return np.asarray((bits << np.arange(len(planes))[:, None, None]).sum(axis=0))


def _copy_of_known(turn: Turn, lanes: Array) -> dict[str, Array]:
    """Copy out of the engine's state what the seat to move may know. The last axis is the lane."""
    state = turn.state
    players = int(state["players"])
    known = {name: state[name].take(lanes, axis=-1) for name in _COPIED}
    hands = state["hands"][:players].take(lanes, axis=-1)
    known["hand"] = hands[turn.seat].copy()
    known["hand_sizes"] = np.bitwise_count(hands).sum(axis=1, dtype=int)
    known["totals"] = turn.totals(lanes)
    known["yard_size"] = state["deck_size"] - state["drawn"].take(lanes)
    unplayed = np.bitwise_count(known["unplayed"]).sum(axis=0, dtype=np.uint64)
    laid = len(turn.rules.tiles) - unplayed
    known["luck"] = chance.luck_key(state["deal_key"].take(lanes), turn.rotation, turn.round, laid)
    if state["keeps_order"]:
        known["latest"] = state["latest"].take(lanes, axis=-1)
    return known


class LazyView(View):
    """A view of one lane, whose attributes are worked out when they are first read."""

    _seen: _Seen
    _index: int

    @classmethod
    def of_lane(cls, seen: _Seen, index: int, moves: tuple[Move, ...]) -> Self:
        view = object.__new__(cls)
        vars(view).update(
            rules=seen.rules,
            seat=seen.seat,
            round=seen.round,
            moves=moves,
            _seen=seen,
            _index=index,
        )
        return view

    def __new__(cls, **attributes: Any) -> Any:
        """Make a plain view if every attribute is given, as by `dataclasses.replace`."""
        return View(**attributes) if attributes else object.__new__(cls)

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    def __eq__(self, other: object) -> bool:
        return replace(self) == other

    def __hash__(self) -> int:
        return hash(replace(self))

    def _own(self, name: str) -> Any:
        return self._seen[name][self._index]

    @property
    def mover(self) -> int:
        return self.seat

    @cached_property
    def hand(self) -> tuple[Tile, ...]:
        return tuple(compress(self.rules.tiles, self._own("hand")))

    @cached_property
    def played(self) -> tuple[Tile, ...]:
        count = self._own("unplayed").count(False)
        latest_first = self._own("latest")[:count]
        return tuple(Tile(*divmod(halves, HALF)) for halves in reversed(latest_first))

    @cached_property
    def board(self) -> Board:
        return Board(tuple(self._own("ends")), self.foot, self.toes_left, self.rules.toes)

    @cached_property
    def toes_left(self) -> int:
        return int(self._own("toes_left"))

    @cached_property
    def foot(self) -> int:
        if not self.toes_left:
            return NO_FOOT
        (only_playable,) = numbers_in(self._own("open"))
        return only_playable

    @cached_property
    def yard_size(self) -> int:
        return int(self._own("yard_size"))

    @cached_property
    def events(self) -> tuple[Event, ...]:
        if self._seen.past is None:
            raise MissingHistoryError
        return self._seen.past.events(self._seen.lanes.item(self._index))

    @cached_property
    def hand_sizes(self) -> tuple[int, ...]:
        return tuple(self._own("hand_sizes"))

    @cached_property
    def totals(self) -> tuple[int, ...]:
        return tuple(self._own("totals"))

    @cached_property
    def opening_doubles(self) -> tuple[Tile, ...]:
        """The doubles that opened the rounds so far, as far as the rules look back at them."""
        opening = self._own("opening")
        if has_schedule(self.rules):
            return (*scheduled_doubles(self.rules, self.round), Tile(opening, opening))
        way_down = range(self.rules.set + 1) if self.round > self.rules.set else []
        earlier = numbers_in(self._own("opened_before")) - {opening}
        return tuple(Tile(number, number) for number in (*way_down, *earlier, opening))

    @cached_property
    def _random(self) -> RandomStream:
        return RandomStream(self._own("luck"))

    # The engine keeps what the next three need, so they work without the round's history.

    @property
    def can_keep(self) -> bool:
        return self.rules.drawn_tile == "optional" and bool(self._own("just_lacked"))

    @cached_property
    def unseen_tiles(self) -> frozenset[Tile]:
        unplayed = compress(self.rules.tiles, self._own("unplayed"))
        return frozenset(unplayed).difference(self.hand)

    @cached_property
    def _numbers_lacked(self) -> Lacked:
        still = list(self._by_seat("still_lacked"))
        just_lacked = self._own("just_lacked")
        if just_lacked:
            still[self.seat] = numbers_in(just_lacked)
        return Lacked(self._by_seat("lacked"), tuple(still))

    def _by_seat(self, name: str) -> NumbersBySeat:
        return tuple(map(numbers_in, self._own(name)[: self.players]))

    def _after_legal(self, move: Move) -> View:
        view = _LazyViewAfter.of_lane(self._seen, self._index, moves=())
        vars(view).update(_before=self, _move=move)
        return view


class _LazyViewAfter(LazyView):
    """A lane's view once its seat has made a move."""

    _before: LazyView
    _move: Move

    @property
    def mover(self) -> int:
        return next_seat(self.seat, self.players)

    @cached_property
    def hand(self) -> tuple[Tile, ...]:
        laid = self._move.tile
        return tuple([tile for tile in self._before.hand if tile != laid])

    @cached_property
    def played(self) -> tuple[Tile, ...]:
        return (*self._before.played, self._move.tile)

    @cached_property
    def board(self) -> Board:
        return self._before.board.after(self._move)

    @cached_property
    def toes_left(self) -> int:
        return self.board.toes_left

    @cached_property
    def foot(self) -> int:
        return self.board.foot

    @cached_property
    def events(self) -> tuple[Event, ...]:
        play = Event.of_move(self.seat, self._move, self._before.board.playable)
        return (*self._before.events, play)

    @cached_property
    def hand_sizes(self) -> tuple[int, ...]:
        sizes = list(self._before.hand_sizes)
        sizes[self.seat] -= 1
        return tuple(sizes)

    @cached_property
    def _random(self) -> RandomStream:
        return self._before._random

    @property
    def can_keep(self) -> bool:
        return False

    @cached_property
    def unseen_tiles(self) -> frozenset[Tile]:
        return self._before.unseen_tiles

    @cached_property
    def _numbers_lacked(self) -> Lacked:
        return Lacked(self._by_seat("lacked"), self._by_seat("still_lacked"))


# A strategy that misspells a name is told of the class that the docs describe.
LazyView.__name__ = _LazyViewAfter.__name__ = View.__name__
