"""Rounds as the web pages draw them. The pages know no rule, so all that follows from one is here.

`frontend/types.d.ts` describes each shape. What a seat could not see is left out, not just marked.
"""

import cmath
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from cfsim.game.clues import lacked_in
from cfsim.game.events import Event, RoundRecord
from cfsim.game.record import YOU, Record
from cfsim.game.replay import Holdings
from cfsim.game.rules import Rules
from cfsim.game.tiles import DOUBLE_BLANK, Tile
from cfsim.game.view import View
from cfsim.notation.tiles import move_fields
from cfsim.reports import narration
from cfsim.reports.arranging import Arrangement, Placed, arrangement_of

Json = dict[str, Any]
ChosenEnds = Mapping[int, int]
"""By a tile's index in its round, the end that the player put it on."""

_UNITS = 100  # to a tile's width, so that lengths are whole numbers


@dataclass(frozen=True)
class Onlooker:
    """Who is looking at a game, and what they may see."""

    rules: Rules
    names: Sequence[str]
    seat: int | None
    """None sees every hand, and the yard."""
    sees_final_hands: bool = False

    def seating(self, details: Sequence[str] = ()) -> Json:
        return {
            "names": [_capitalised_you(name) for name in self.names],
            "details": list(details),
            "seat": self.seat or 0,
            "highest": self.rules.set,
        }

    def round_scene(self, record: Record, number: int, chosen: ChosenEnds | None = None) -> Json:
        """Describe one round of a game, from the deal."""
        round_ = record.rounds[number]
        title = f"{record.round_doubles[number]} round"
        return self.scene_from(0, round_, title, chosen) | {"round": number}

    def scene_from(
        self, first: int, round_: RoundRecord, title: str, chosen: ChosenEnds | None = None
    ) -> Json:
        """Describe a round, starting after its `first` events."""
        events = round_.events
        holdings = [Holdings(round_.hands, round_.yard)]
        for event in events:
            holdings.append(holdings[-1].after(event))
        hands = [self._shown(hand, seat) for seat, hand in enumerate(holdings[first].hands)]
        yard = list(map(str, holdings[first].yard))
        return {
            "title": title,
            **_table(arrangement_of(events, self.rules, chosen)),
            "start": self._start(events[:first], hands, yard if self.seat is None else len(yard)),
            "steps": [self._step(events, index) for index in range(first, len(events))],
            "ending": self._ending(round_, holdings[-1]) if round_.ending else None,
        }

    def position_scene(self, view: View, title: str, chosen: ChosenEnds | None = None) -> Json:
        """Describe the moment of a view."""
        hands: list[list[str] | int] = list(view.hand_sizes)
        hands[view.seat] = _named(view.hand)
        return {
            "title": title,
            **_table(arrangement_of(view.events, self.rules, chosen)),
            "start": self._start(view.events, hands, view.yard_size),
            "steps": [],
            "seat": view.seat,
            "ending": None,
        }

    def _shown(self, hand: Collection[Tile], seat: int) -> list[str] | int:
        return _named(hand) if self.seat in (None, seat) else len(hand)

    def _start(self, events: Sequence[Event], hands: object, yard: object) -> Json:
        return {
            "laid": sum(event.laid is not None for event in events),
            "hands": hands,
            "yard": yard,
            "drewOn": [self._drew_on(events, seat, None) for seat in range(len(self.names))],
        }

    def _drew_on(self, events: Sequence[Event], seat: int, mover: int | None) -> list[list[int]]:
        lacked = lacked_in(events, self.rules, len(self.names), mover)
        return [sorted(lacked.ever[seat]), sorted(lacked.still[seat])]

    def _step(self, events: Sequence[Event], index: int) -> Json:
        event = events[index] if self.seat is None else events[index].seen_by(self.seat)
        text = _capitalised_you(narration.event_text(event, self.names))
        step: Json = {"seat": event.seat, "action": event.action, "text": text}
        if event.tile is not None:
            step["tile"] = str(event.tile)
        follows_own_draw = index > 0 and events[index - 1].seat == event.seat
        if event.seat is not None and (event.action != "play" or follows_own_draw):
            mover = events[index + 1].seat if index + 1 < len(events) else None
            step["drewOn"] = self._drew_on(events[: index + 1], event.seat, mover)
        return step

    def _ending(self, round_: RoundRecord, holdings: Holdings) -> Json:
        ending: Json = {
            "text": _capitalised_you(narration.how_it_ended(round_, self.names)),
            "points": round_.scores,
        }
        if self.seat is None or self.sees_final_hands:
            ending["hands"] = list(map(_named, holdings.hands))
            ending["notes"] = list(map(self._penalties, holdings.hands, round_.scores))
        return ending

    def _penalties(self, hand: Collection[Tile], points: int) -> str:
        notes = [f"{self.rules.double_blank} for 0-0"] if DOUBLE_BLANK in hand else []
        if extra := points - sum(map(self.rules.cost, hand)):
            notes.append(f"{extra} for ending on a double")
        return ", ".join(notes)


def choice_in(view: View, chosen: ChosenEnds | None = None) -> Json:
    """List the legal moves, each with the ends that it can go on and where it would lie."""
    table = arrangement_of(view.events, view.rules, chosen)
    moves = []
    for move in view.moves:
        places = [table.place(end, move.shows) for end in table.ends_for(move.covers)]
        places.sort(key=lambda place: place.awkwardness)
        described = [{"end": place.end, "tile": _tile(place)} for place in places]
        moves.append(move_fields(move) | {"places": described})
    return {"moves": moves, "canKeep": view.can_keep}


def score_rows(record: Record) -> list[Json]:
    """Give the score sheet's rows, which are the finished rounds."""
    rounds = zip(record.round_doubles, record.rounds, strict=True)
    return [{"title": str(double), "points": each.scores} for double, each in rounds if each.ending]


def _table(table: Arrangement) -> Json:
    covered_by = {tile.end: index for index, tile in enumerate(table.tiles)}
    ends = [
        [
            end.number,
            *_point(end.anchor),
            _degrees(end.outward),
            end.tile,
            covered_by.get(index, -1),
            int(end.is_toe),
        ]
        for index, end in enumerate(table.ends)
    ]
    return {"tiles": list(map(_tile, table.tiles)), "ends": ends}


def _tile(tile: Placed) -> list[int]:
    halves = tile.near, tile.far
    return list(chain(halves, _point(tile.centre), [_degrees(tile.axis)], _point(tile.anchor)))


def _point(point: complex) -> tuple[int, int]:
    return round(_UNITS * point.real), round(_UNITS * point.imag)


def _degrees(direction: complex) -> int:
    return round(math.degrees(cmath.phase(direction)))


def _named(hand: Collection[Tile]) -> list[str]:
    """Sort a hand, since the order in which it was dealt says something about the seed."""
    return list(map(str, sorted(hand, reverse=True)))


def _capitalised_you(text: str) -> str:
    first, space, rest = text.partition(" ")
    return f"You{space}{rest}" if first == YOU else text
