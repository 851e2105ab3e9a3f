"""A view as a request, in the form that `cfsim engine` takes. It has only what the seat knows."""

from functools import cache
from typing import Any

from cfsim.game.events import Action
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


def request_of(view: View) -> dict[str, Any]:
    """Describe a view, apart from its rules. A typed position has no history."""
    seat = view.seat
    sizes = view.hand_sizes
    has_foot = view.toes_left > 0
    request = {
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
    has_opening = any(event.on is None and event.action == "play" for event in view.events)
    request |= _whole_round(view) if has_opening else _typed_facts(view)
    return request


def _whole_round(view: View) -> dict[str, Any]:
    me = view.seat
    dealt = set(view.hand)
    played = []
    turns = []
    for seat, action, tile, on, _ in reversed(view.events):
        turns.append(_turn_line(me, seat, action, tile, on))
        if tile is None:
            continue
        if action == "play":
            played.append(_text_of(tile))
            if seat == me:
                dealt.add(tile)
        else:
            dealt.discard(tile)
    history = [
        _players_line(me, view.players),
        "scores: " + spaced(view.totals),
        "hand: " + " ".join(map(_text_of, sorted_by_cost(view.rules, dealt))),
        *reversed(turns),
    ]
    facts = {"played": played[::-1], "history": history}
    if not has_schedule(view.rules):
        facts["opened_before"] = _opened_before(view.rules, view.opening_doubles[:-1])
    return facts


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
