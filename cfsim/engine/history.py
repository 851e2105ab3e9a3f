"""What happened in a round on the engine, kept so that a view can list its events."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.tileset import WORD
from cfsim.game.events import Event, SeenRound, up_to_last_tile
from cfsim.game.rules import Rules
from cfsim.game.tiles import Tile
from cfsim.simd.memory import LANES, Struct

_UNSEEN = 255


class _TurnStart(NamedTuple):
    """The state of each lane after the seat to move had drawn."""

    playable: Array
    drawn: Array
    """How many tiles had left the deck."""


class _Choice(NamedTuple):
    """What the seat to move laid in each lane."""

    rank: Array
    """Beyond the set's last rank if it played nothing."""
    may_cover: Array
    """Numbers, as bits. The tile went on its higher one if that is among them and playable."""


@dataclass(frozen=True)
class _Public:
    """What every seat has seen of the round. Arrays are by lane."""

    rules: Rules
    players: int
    lead_seat: int
    dealt: int
    """How many tiles went to the first hands."""
    opening: Array
    opened_by: Array
    first_draw: Array
    """How many tiles had left the deck when the opening double was laid."""
    first_seat: Array
    starts: list[_TurnStart]
    choices: list[_Choice]
    listed: dict[tuple[int, int], tuple[int, tuple[Event, ...]]]
    """A cache, by seat and lane: a turn's index, and the events that the seat saw before it."""


class History:
    """A round's turns so far, noted as the engine steps, with what each seat has drawn."""

    def __init__(self, state: Struct, rules: Rules) -> None:
        players = int(state["players"])
        lead_seat = int(state["lead_seat"])
        dealt = players * rules.tiles_dealt(players)
        self._public = _Public(
            rules=rules,
            players=players,
            lead_seat=lead_seat,
            dealt=dealt,
            opening=state["opening"].copy(),
            opened_by=state["opened_by"].copy(),
            first_draw=state["first_draw"].copy(),
            first_seat=state["first_seat"].copy(),
            starts=[],
            choices=[],
            listed={},
        )
        self.earlier: tuple[History, ...] = ()
        """The game's earlier rounds, if a policy needs them."""
        self._first_hands = state["dealt"][:players].copy()
        self._places = np.arange(len(rules.tiles), dtype=np.uint16)[:, None]
        self._drawn = self._public.first_draw
        # By seat: the deck, without the tiles that others drew or that nobody has drawn yet.
        self._known = [
            np.full((len(rules.tiles), LANES), _UNSEEN, np.uint8) for _ in range(players)
        ]
        is_drawn = (self._places >= dealt) & (self._places < self._drawn)
        drawer = (self._places.astype(int) - dealt + lead_seat) % players
        for seat in range(players):
            self._reveal(state, seat, is_drawn & (drawer == seat))

    def note_draws(self, state: Struct) -> None:
        drawn = state["drawn"].copy()
        is_new = (self._places >= self._drawn) & (self._places < drawn)
        self._reveal(state, state["seat"], is_new)
        self._public.starts.append(_TurnStart(state["open"].copy(), drawn))
        self._drawn = drawn

    def note_moves(self, state: Struct) -> None:
        ranks = np.where(state["passes_left"], state["tile"], _UNSEEN)  # a finished lane's is stale
        self._public.choices.append(_Choice(ranks, state["covers"].copy()))

    def _reveal(self, state: Struct, seat: int, places: Array) -> None:
        known = self._known[seat]
        np.copyto(known, state["deck"][: len(known)], where=places)

    def copy(self) -> "History":
        twin = copy.copy(self)
        public = self._public
        twin._public = replace(
            public,
            starts=list(public.starts),
            choices=list(public.choices),
            listed=dict(public.listed),
        )
        twin._known = [known.copy() for known in self._known]
        return twin

    def so_far(self, seat: int) -> "Past":
        return Past(self._public, len(self._public.starts), seat, self._known[seat])

    def earlier_rounds(self, seat: int, lane: int) -> Iterator[SeenRound]:
        openings: tuple[Tile, ...] = ()
        for round_ in self.earlier:
            events = round_.so_far(seat).to_the_last_tile(lane)
            opening = next(event for event in events if event.laid)
            assert opening.tile is not None
            openings += (opening.tile,)
            held = round_._held_at_first_turn(seat, lane)
            if opening.seat == seat:
                held.add(opening.tile)
            drawn = {event.tile for event in events if event.action == "draw"}
            yield SeenRound(frozenset(held - drawn), events, openings)

    def _held_at_first_turn(self, seat: int, lane: int) -> set[Tile]:
        words = self._first_hands[seat, :, lane].tolist()
        bits = (word >> place & 1 for word in words for place in range(WORD))
        return set(compress(self._public.rules.tiles, bits))


@dataclass(frozen=True)
class Past:
    """What one seat has seen, up to its choice."""

    public: _Public
    turns: int
    """How many have begun, this seat's included."""
    seat: int
    known: Array

    def events(self, lane: int) -> tuple[Event, ...]:
        listed = self.public.listed
        now = self.turns - 1
        first, events = listed.get((self.seat, lane), (self.turns, ()))
        if first > now:
            first = self.public.first_seat.item(lane)
            events = tuple(self._opening(lane))
        new: list[Event] = []
        for turn in range(first, now):
            new += self._turn(lane, turn)
        events += tuple(new)
        listed[self.seat, lane] = now, events
        return events + tuple(self._turn(lane, now))

    def to_the_last_tile(self, lane: int) -> tuple[Event, ...]:
        """List the events of a round that is over."""
        finished = replace(self, turns=self.turns + 1)  # so that its last choice counts
        turns = range(self.public.first_seat.item(lane), self.turns)
        events = [*self._opening(lane), *(e for k in turns for e in finished._turn(lane, k))]
        return up_to_last_tile(events)

    def _opening(self, lane: int) -> Iterator[Event]:
        public = self.public
        for place in range(public.dealt, public.first_draw.item(lane)):
            seat = (public.lead_seat + place - public.dealt) % public.players
            yield self._draw(lane, seat, place, frozenset())
        opener = public.opened_by.item(lane)
        double = public.opening.item(lane)
        yield Event(None if opener < 0 else opener, "play", Tile(double, double))

    def _turn(self, lane: int, turn: int) -> list[Event]:
        public = self.public
        seat = turn % public.players
        start = public.starts[turn]
        playable = numbers_in(start.playable.item(lane))
        drawn_before = public.starts[turn - 1].drawn if turn else public.first_draw
        events = []
        for place in range(drawn_before.item(lane), start.drawn.item(lane)):
            events.append(self._draw(lane, seat, place, playable))
        if turn == self.turns - 1:  # its choice is still to come
            return events
        choice = public.choices[turn]
        rank = choice.rank.item(lane)
        tiles = public.rules.tiles
        if rank < len(tiles):
            tile = tiles[rank]
            is_on_high = tile.high in playable and choice.may_cover.item(lane) >> tile.high & 1
            events.append(
                Event(seat, "play", tile, tile.high if is_on_high else tile.low, playable)
            )
        return events or [Event(seat, "pass", playable=playable)]

    def _draw(self, lane: int, seat: int, place: int, playable: frozenset[int]) -> Event:
        tile = self.public.rules.tiles[self.known[place, lane]] if seat == self.seat else None
        return Event(seat, "draw", tile, None, playable)


@lru_cache(maxsize=4096)
def numbers_in(bits: int) -> frozenset[int]:
    return frozenset(number for number in range(bits.bit_length()) if bits >> number & 1)
