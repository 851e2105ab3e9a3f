"""The calls of the screen for a real game: advice on a position, and the score pad."""

from dataclasses import replace
from typing import Annotated, Literal

import msgspec

from cfsim.advice.chances import chances_from
from cfsim.errors import CfsimError
from cfsim.game.board import NO_FOOT, Board
from cfsim.game.clues import lacked_in
from cfsim.game.events import Event
from cfsim.game.openings import has_schedule, scheduled_doubles
from cfsim.game.round import legal_moves, next_seat
from cfsim.game.rules import SETS, Rules
from cfsim.game.tiles import Tile, full_set
from cfsim.game.turns import (
    has_playable_tile,
    is_drawn_tile_optional,
    may_draw_several,
    may_play_drawn,
)
from cfsim.game.view import View
from cfsim.notation.positions import position_from
from cfsim.notation.tiles import move_fields, parse_tiles
from cfsim.reports.answers import hint_of
from cfsim.reports.grids import odds
from cfsim.reports.scenes import Json
from cfsim.web.adviser import Adviser
from cfsim.web.documents import Document
from cfsim.web.offers import MOST_PLAYERS, Offers, RulesChoice, Text
from cfsim.web.refusals import OutOfDateError

_MOST_TILES = len(full_set(max(SETS)))
_MOST_ROUNDS = 2 * max(SETS) + 1

Number = Annotated[int, msgspec.Meta(ge=0, le=max(SETS))]
Size = Annotated[int, msgspec.Meta(ge=0, le=_MOST_TILES)]
Seat = Annotated[int, msgspec.Meta(ge=0, lt=MOST_PLAYERS)]
Points = Annotated[int, msgspec.Meta(ge=0, le=99_999)]
Name = Annotated[str, msgspec.Meta(max_length=30)]
Tiles = Annotated[list[Name], msgspec.Meta(max_length=_MOST_TILES)]
Numbers = Annotated[list[Number], msgspec.Meta(max_length=_MOST_TILES)]
Action = Literal["play", "draw", "pass"]


class Facts(msgspec.Struct):
    """What the player has tapped in. Seat 0 is theirs."""

    hand: Tiles = []
    ends: Numbers = []
    played: Tiles = []
    foot: Number | None = None
    toes: Size = 0
    yard: Size | None = None
    others: Annotated[list[Size | None], msgspec.Meta(max_length=MOST_PLAYERS - 1)] = []
    """The opponents' tile counts. None is as many as the player has."""
    turn: Seat = 0
    history: Annotated[list[tuple[Seat, Action, Numbers]], msgspec.Meta(max_length=1000)] = []
    """The turns that were followed, each with the numbers that were playable."""


class Sitting(msgspec.Struct, rename="camel"):
    """A real game, as far as it has been entered."""

    revision: int = 0
    rules: RulesChoice = msgspec.field(default_factory=RulesChoice)
    names: Annotated[list[Name], msgspec.Meta(min_length=2, max_length=MOST_PLAYERS)] = (
        msgspec.field(default_factory=lambda: ["", ""])
    )
    scores: Annotated[list[list[Points]], msgspec.Meta(max_length=_MOST_ROUNDS)] = []
    uses_scores: bool = True
    facts: Facts = msgspec.field(default_factory=Facts)

    def __post_init__(self) -> None:
        players = len(self.names)
        facts = self.facts
        seats = [facts.turn, len(facts.others), *(seat for seat, _, _ in facts.history)]
        if max(seats) >= players or any(len(row) != players for row in self.scores):
            raise ValueError(f"the entries are not for {players} players")


class Turn(msgspec.Struct):
    sitting: Sitting
    action: Action
    tile: Text = ""
    on: Number | None = None


class RealTable:
    def __init__(self, document: Document[Sitting], offers: Offers, adviser: Adviser) -> None:
        self._document = document
        self._offers = offers
        self._adviser = adviser

    def load(self) -> Sitting:
        return self._document.read()

    def save(self, request: Sitting) -> Json:
        with self._document.editing() as stored:
            if request.revision != stored.revision:
                raise OutOfDateError("The table was changed in another tab. This is how it stands.")
            for name in Sitting.__struct_fields__:
                setattr(stored, name, getattr(request, name))
            stored.revision += 1
        return {"revision": stored.revision}

    def advice(self, request: Sitting) -> Json:
        view = self._adviser.run(_view_of, request, self._rules(request))
        self._adviser.prepare(view.rules, view.players)
        advice = self._adviser.advice(view)
        hint = self._adviser.run(hint_of, advice, _names(request))
        return hint | {"action": advice.action, "assumptions": advice.assumptions}

    def options(self, request: Sitting) -> Json:
        """Say what the player whose turn it is might do."""
        rules = self._rules(request)
        facts = request.facts
        has_drawn = _has_drawn(facts)
        may_play = not has_drawn or may_play_drawn(rules)
        moves = legal_moves(rules, _may_hold(facts, rules), _board(facts, rules).playable)
        return {
            "moves": list(map(move_fields, moves)) if may_play else [],
            "hasDrawn": has_drawn,
            "mayDraw": not has_drawn or may_draw_several(rules),
            "mayKeep": has_drawn and is_drawn_tile_optional(rules),
        }

    def turn(self, request: Turn) -> Facts:
        """Give the facts after one play, draw or pass. After a draw, a pass only ends the turn."""
        sitting = request.sitting
        rules = self._rules(sitting)
        facts = sitting.facts
        seat = facts.turn
        board = _board(facts, rules)
        sizes = _sizes(sitting)
        is_turn_over = True
        if request.action == "play":
            if {"tile": request.tile, "on": request.on} not in self.options(sitting)["moves"]:
                raise CfsimError("That tile does not fit the open ends. Correct them first.")
            assert request.on is not None
            (tile,) = parse_tiles(request.tile, rules.set)
            _lay(facts, tile, board.after_laying(request.on, tile.other_half(request.on)))
        elif request.action == "draw":
            is_turn_over = not _draw(facts, request.tile, rules)
        elif _has_drawn(facts):
            facts.turn = next_seat(seat, len(sizes))
            return facts
        elif facts.yard is None:
            facts.yard = rules.yard_reserve  # nobody passes who could draw
        facts.history.append((seat, request.action, sorted(board.playable)))
        sizes[seat] += {"play": -1, "draw": 1, "pass": 0}[request.action]
        facts.others = [max(size, 0) for size in sizes[1:]]
        facts.turn = next_seat(seat, len(sizes)) if is_turn_over else seat
        return facts

    def chances(self, request: Sitting) -> Json:
        rules = self._rules(request)
        left = max(rules.round_count - len(request.scores), 0)
        found = self._adviser.run(chances_from, _totals(request), left, rules, "master")
        return {
            "chances": [each.value for each in found.by_seat],
            "intervals": list(map(odds, found.by_seat)),
        }

    def round_titles(self, request: Sitting) -> list[str]:
        rules = self._rules(request)
        if has_schedule(rules):
            return list(map(str, scheduled_doubles(rules, rules.round_count)))
        return [str(number + 1) for number in range(rules.round_count)]

    def _rules(self, sitting: Sitting) -> Rules:
        return self._offers.rules(sitting.rules, len(sitting.names))


def _names(sitting: Sitting) -> list[str]:
    others = enumerate(sitting.names[1:], 2)
    return ["you", *(name.strip() or f"Player {number}" for number, name in others)]


def _totals(sitting: Sitting) -> list[int]:
    return [sum(row[seat] for row in sitting.scores) for seat in range(len(sitting.names))]


def _sizes(sitting: Sitting) -> list[int]:
    own = len(sitting.facts.hand)
    others = [*sitting.facts.others, *[None] * len(sitting.names)][: len(sitting.names) - 1]
    return [own, *(own if size is None else size for size in others)]


def _board(facts: Facts, rules: Rules) -> Board:
    if max([*facts.ends, facts.foot or 0]) > rules.set:
        raise CfsimError(f"A double-{rules.set} set has no such number. Check the open ends.")
    ends = tuple(map(facts.ends.count, range(rules.set + 1)))
    if facts.foot is None or not facts.toes:
        return Board(ends, NO_FOOT, 0, rules.toes)
    return Board(ends, facts.foot, facts.toes, rules.toes)


def _may_hold(facts: Facts, rules: Rules) -> list[Tile]:
    hand = parse_tiles(facts.hand, rules.set)
    seen = {*hand, *parse_tiles(facts.played, rules.set)}
    return hand if facts.turn == 0 else [tile for tile in rules.tiles if tile not in seen]


def _has_drawn(facts: Facts) -> bool:
    return bool(facts.history) and facts.history[-1][:2] == (facts.turn, "draw")


def _draw(facts: Facts, written: str, rules: Rules) -> bool:
    """Take a tile from the yard, and say whether the turn may go on. Only seat 0's is known."""
    facts.yard = facts.yard - 1 if facts.yard else None
    if facts.turn:
        return may_play_drawn(rules) or may_draw_several(rules)
    drawn = parse_tiles(written, rules.set)
    if len(drawn) != 1 or str(drawn[0]) in facts.hand + facts.played:
        raise CfsimError("Tap the tile that you drew. It cannot be in your hand or on the table.")
    facts.hand.append(str(drawn[0]))
    fits = has_playable_tile(_board(facts, rules), drawn)
    return may_play_drawn(rules) if fits else may_draw_several(rules)


def _lay(facts: Facts, tile: Tile, board: Board) -> None:
    facts.hand = [each for each in facts.hand if each != str(tile)]
    facts.played.append(str(tile))
    facts.ends = [number for number, count in enumerate(board.ends) for _ in range(count)]
    facts.foot = board.foot if board.toes_left else None
    facts.toes = board.toes_left


def _view_of(sitting: Sitting, rules: Rules) -> View:
    facts = sitting.facts
    board = _board(facts, rules)
    if not facts.hand or not board.places:
        raise CfsimError("Tap in your hand and the open ends first.")
    sizes = _sizes(sitting)
    if 0 in sizes:
        raise CfsimError("Somebody has no tiles, so the round is over. Check the tile counts.")
    events = [Event(seat, action, playable=frozenset(on)) for seat, action, on in facts.history]
    lacked = lacked_in(events, rules, len(sizes), 0).still
    given: dict[str, object] = {
        "hand": facts.hand,
        "ends": facts.ends,
        "played": facts.played,
        "opponents": sizes[1:],
        "yard": facts.yard,
        "drew": {seat: sorted(numbers) for seat, numbers in enumerate(lacked) if seat and numbers},
    }
    if board.toes_left:
        given |= {"foot": board.foot, "toes": board.toes_left}
    if sitting.uses_scores and 0 < len(sitting.scores) < rules.round_count:
        given |= {"scores": _totals(sitting), "round": len(sitting.scores)}
    view = position_from(given, rules, 0)
    fitting = {move.tile for move in view.moves}
    if _has_drawn(facts) and is_drawn_tile_optional(rules) and len(fitting) == 1:
        # The judge weighs keeping a tile only if the view ends with its draw.
        draw = Event(0, "draw", fitting.pop(), playable=board.playable)
        return replace(view, events=(*view.events, draw))
    return view
