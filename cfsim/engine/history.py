"""What happened in a round on the engine, kept so that a view can list its events."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cfsim.arrays import Array
from cfsim.game.events import Event
from cfsim.game.rules import Rules
from cfsim.game.tiles import Tile
from cfsim.simd.memory import LANES, Struct

_UNSEEN = 255


class _Step(NamedTuple):
    """By lane."""

    open: Array
    drawn: Array
    """How many tiles have left the deck, once this turn's are drawn."""


class History:
    """Only `known` depends on who is looking."""

    def __init__(self, state: Struct, rules: Rules) -> None:
        players = int(state["players"])
        names = "opening", "opened_by", "first_draw", "first_seat"
        dealt = players * rules.tiles_dealt(players)
        start = {n: state[n].copy() for n in names}
        self._public = _Public(rules, players, int(state["lead_seat"]), dealt, [], [], **start)
        self._places = np.arange(len(rules.tiles), dtype=np.uint16)[:, None]
        self._drawn = self._public.first_draw
        # By seat: the deck, without the tiles that others drew or that nobody has drawn yet.
        self._known = [
            np.full((len(rules.tiles), LANES), _UNSEEN, np.uint8) for _ in range(players)
        ]
        drawer = (self._places.astype(int) - dealt + self._public.lead_seat) % players
        for seat, known in enumerate(self._known):
            self._reveal(
                state,
                known,
                (self._places >= dealt) & (self._places < self._drawn) & (drawer == seat),
            )

    def note_draws(self, state: Struct) -> None:
        drawn = state["drawn"].copy()
        self._reveal(
            state,
            self._known[state["seat"]],
            (self._places >= self._drawn) & (self._places < drawn),
        )
        self._public.steps.append(_Step(state["open"].copy(), drawn))
        self._drawn = drawn

    def note_moves(self, state: Struct) -> None:
        self._public.moves.append((state["tile"].copy(), state["covers"].copy()))

    def _reveal(self, state: Struct, known: Array, places: Array) -> None:
        np.copyto(known, state["deck"][: len(known)], where=places)

    def copy(self) -> "History":
        twin = copy.copy(self)
        public = self._public
        twin._public = replace(public, steps=list(public.steps), moves=list(public.moves))
        twin._known = [known.copy() for known in self._known]
        return twin

    def so_far(self, seat: int) -> "Past":
        return Past(self._public, len(self._public.steps), seat, self._known[seat])


@dataclass(frozen=True)
class _Public:
    rules: Rules
    players: int
    lead_seat: int
    dealt: int
    steps: list[_Step]
    moves: list[tuple[Array, Array]]
    opening: Array
    opened_by: Array
    first_draw: Array
    first_seat: Array


@dataclass(frozen=True)
class Past:
    """What one seat has seen, up to its choice."""

    public: _Public
    steps: int
    seat: int
    known: Array

    def events(self, lane: int) -> tuple[Event, ...]:
        return tuple(self._events(lane))

    def _events(self, lane: int) -> Iterator[Event]:
        public = self.public
        tiles = self.public.rules.tiles

        def draw(seat: int, place: int, playable: frozenset[int]) -> Event:
            return Event(
                seat,
                "draw",
                tiles[self.known[place, lane]] if seat == self.seat else None,
                None,
                playable,
            )

        taken = public.first_draw.item(lane)
        opener = public.opened_by.item(lane)
        double = public.opening.item(lane)
        for place in range(public.dealt, taken):
            yield draw(
                (public.lead_seat + place - public.dealt) % public.players, place, frozenset()
            )
        yield Event(None if opener < 0 else opener, "play", Tile(double, double))
        for step in range(public.first_seat.item(lane), self.steps):
            seat = step % public.players
            before = taken
            playable = numbers_in(public.steps[step].open.item(lane))
            taken = public.steps[step].drawn.item(lane)
            for place in range(before, taken):
                yield draw(seat, place, playable)
            if step == self.steps - 1:
                return
            rank = public.moves[step][0].item(lane)
            allowed = public.moves[step][1].item(lane)
            if rank < len(tiles):
                high, low = tile = tiles[rank]
                yield Event(
                    seat,
                    "play",
                    tile,
                    high if high in playable and allowed >> high & 1 else low,
                    playable,
                )
            elif taken == before:
                yield Event(seat, "pass", playable=playable)


@lru_cache(maxsize=4096)
def numbers_in(bits: int) -> frozenset[int]:
    return frozenset(number for number in range(bits.bit_length()) if bits >> number & 1)
