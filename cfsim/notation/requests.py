"""A view as a request, in the form that `cfsim engine` takes. It has only what the seat knows."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from cfsim.game.events import Action, Event
from cfsim.game.openings import has_schedule, opening_doubles
from cfsim.game.position import known_facts
from cfsim.game.rules import SETS, Rules, sorted_by_cost
from cfsim.game.tiles import Move, Tile, full_set
from cfsim.game.view import View, numbers_lacked
from cfsim.notation.tiles import move_fields
from cfsim.words import spaced

# A program is asked millions of times, so every text is made only once.
_text_of = {tile: str(tile) for tile in full_set(max(SETS))}.__getitem__
_fields_of = cache(move_fields)


class RoundHistory:
    """A seat's round as a scoresheet. Given a later view of it, only the new lines are written."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.played: list[str] = []
        self.has_opening = False
        self._round: tuple[object, ...] = ()
        self._events: tuple[Event, ...] = ()
        self._hand: set[Tile] = set()

    def update(self, view: View) -> None:
        known = len(self._events)
        if self._round == (view.seat, view.totals) and view.events[:known] == self._events:
            self._add(view, view.events[known:])
            if self._hand == set(view.hand):
                return
        self._start(view)
        self._add(view, view.events)

    def _start(self, view: View) -> None:
        dealt = set(view.hand)
        for seat, action, tile, _, _ in reversed(view.events):
            if seat == view.seat and tile is not None:
                dealt = dealt | {tile} if action == "play" else dealt - {tile}
        self.lines = [
            _players_line(view.seat, view.players),
            "scores: " + spaced(view.totals),
            "hand: " + " ".join(map(_text_of, sorted_by_cost(view.rules, dealt))),
        ]
        self.played = []
        self.has_opening = False
        self._round = view.seat, view.totals
        self._hand = dealt

    def _add(self, view: View, events: Sequence[Event]) -> None:
        me = view.seat
        for seat, action, tile, on, _ in events:
            self.lines.append(_turn_line(me, seat, action, tile, on))
            if tile is not None and action == "play":
                self.played.append(_text_of(tile))
                self.has_opening |= on is None
                self._hand.discard(tile)
            elif tile is not None and seat == me:
                self._hand.add(tile)
        self._events = view.events


def request_of(view: View, history: RoundHistory | None = None) -> dict[str, Any]:
    """Describe a view, apart from its rules. A typed position has no history.

    Passing one `history` for all of a seat's turns saves time. A request lasts until the next.
    """
    seat = view.seat
    sizes = view.hand_sizes
    has_foot = view.toes_left > 0
    request: dict[str, Any] = {
        "legal": list(map(_fields_of, view.moves)),
        "can_keep": view.can_keep,
        "hand": list(map(_text_of, view.hand)),
        "ends": view.board.end_numbers,
        "foot": view.foot if has_foot else None,
        "toes": view.toes_left if has_foot else None,
        "opponents": [*sizes[seat + 1 :], *sizes[:seat]],
        "yard": view.yard_size,
        "scores": [*view.totals[seat:], *view.totals[:seat]],
        "round": view.round,
    }
    history = history or RoundHistory()
    history.update(view)
    if not history.has_opening:
        return request | _typed_facts(view)
    request["played"] = history.played
    request["history"] = history.lines
    if not has_schedule(view.rules):
        request["opened_before"] = _opened_before(view.rules, view.opening_doubles[:-1])
    return request


def _opened_before(rules: Rules, earlier: tuple[Tile, ...]) -> list[str]:
    """List the doubles that could not open this round, because they opened an earlier one."""
    free = opening_doubles(rules, earlier)
    return [_text_of(tile) for tile in rules.tiles if tile.is_double and tile not in free]


def _typed_facts(view: View) -> dict[str, Any]:
    lacked = numbers_lacked(view).still
    drew = {k: sorted(lacked[(view.seat + k) % view.players]) for k in range(1, view.players)}
    facts: dict[str, Any] = {
        "played": list(map(_text_of, view.played)),
        "drew": {str(k): numbers for k, numbers in drew.items() if numbers},
    }
    known = known_facts(view)
    if not known.has_scores:
        facts["scores"] = None
    if not known.has_round:
        facts["round"] = None
    return facts


def _name(me: int, seat: int) -> str:
    return "me" if seat == me else f"seat{seat}"


@cache
def _players_line(me: int, players: int) -> str:
    return "players: " + ", ".join(_name(me, seat) for seat in range(players))


@cache
def _turn_line(me: int, seat: int | None, action: Action, tile: Tile | None, on: int | None) -> str:
    if seat is None:
        return f"opening: {tile}"
    name = _name(me, seat)
    if action == "pass":
        return f"{name} passes"
    if action == "draw":
        return f"{name} draws" if tile is None else f"{name} draws {tile}"
    return f"{name} plays {tile}" if on is None else f"{name} plays {tile} on {on}"


def legal_move(view: View, tile: object, on: object) -> Move | None:
    """Find the move that is written exactly as in a request's `legal`."""
    wanted = {"tile": tile, "on": on}
    for move in view.moves:
        if _fields_of(move) == wanted:
            return move
    return None
