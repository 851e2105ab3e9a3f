"""The calls of the Play screen. The player has seat 0."""

import secrets
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import msgspec

from cfsim.advice.advise import Advice, judgement_of
from cfsim.advice.grading import deserves_warning
from cfsim.errors import CfsimError
from cfsim.game.game import Game
from cfsim.game.record import YOU, Record
from cfsim.game.tiles import KEEP, Move
from cfsim.game.view import View
from cfsim.notation.tiles import move_fields
from cfsim.reports import narration
from cfsim.reports.answers import hint_of, warning_of
from cfsim.reports.arranging import arrangement_of
from cfsim.reports.scenes import Json, Onlooker, choice_in, score_rows
from cfsim.web.adviser import Adviser
from cfsim.web.offers import MOST_PLAYERS, Offers, RulesChoice, Text, check_table, details_of
from cfsim.web.refusals import OutOfDateError
from cfsim.web.rule_form import title_in_words
from cfsim.web.saved_games import OpenGame, PageNotes, SavedGames, read_game

Count = Annotated[int, msgspec.Meta(ge=0, lt=10**9)]

_SEED_BITS = 53  # too many to search for the seed that deals a known hand, yet exact in JSON
_KEYS_REMEMBERED = 100


class NewGame(msgspec.Struct):
    key: Text
    """Chosen by the page, so that a repeated request starts only one game."""
    opponents: Annotated[list[Text], msgspec.Meta(min_length=1, max_length=MOST_PLAYERS - 1)]
    rules: RulesChoice = msgspec.field(default_factory=RulesChoice)


class OfGame(msgspec.Struct):
    game: Count


class OfPosition(OfGame):
    version: Text


class Play(OfPosition):
    tile: Text
    """Or "keep"."""
    on: Count | None = None
    end: Count | None = None


class Branch(OfGame):
    key: Text
    round: Count
    step: Count
    """How many of the round's events to keep."""


class Playing:
    """`when_over` is called with the number of each game that ends."""

    def __init__(
        self,
        games: SavedGames,
        offers: Offers,
        adviser: Adviser,
        when_over: Callable[[int], object],
    ) -> None:
        self._games = games
        self._offers = offers
        self._adviser = adviser
        self._when_over = when_over
        self._started: dict[str, int] = {}
        self._starting = threading.Lock()

    def new(self, request: NewGame) -> Json:
        labels = [self._offers.opponent(label).label for label in request.opponents]
        players = len(labels) + 1
        rules = self._offers.rules(request.rules, players)
        check_table(labels, rules)
        self._adviser.prepare(rules, players)
        game = Game(players, seed=secrets.randbits(_SEED_BITS), rules=rules)
        record = replace(game.record([YOU, *labels]), seed=game.seed)
        return self._start(request.key, record, PageNotes())

    def branch(self, request: Branch) -> Json:
        """Start a new game from one of the player's choices in another."""
        record, notes = read_game(self._games.path(request.game))
        # Playing on to the end of an unfinished round would show its hands, and so would the
        # same seed show those of later rounds.
        if request.round >= len(score_rows(record)):
            raise CfsimError("You can play on only from a round that has ended. Finish it first.")
        round_ = record.rounds[request.round]
        cut = replace(round_, events=round_.events[: request.step], scores=(), ending=None)
        rounds = (*record.rounds[: request.round], cut)
        notes.forget_ends_from(request.round, sum(each.laid is not None for each in cut.events))
        branched = replace(record, rounds=rounds, seed=secrets.randbits(_SEED_BITS))
        return self._start(request.key, branched, PageNotes(ends=notes.ends, is_branch=True))

    def _start(self, key: str, record: Record, notes: PageNotes) -> Json:
        with self._starting:
            if key not in self._started:
                self._started[key] = self._games.add(record, notes)
                self._started = dict(list(self._started.items())[-_KEYS_REMEMBERED:])
            return {"game": self._started[key]}

    def state(self, request: OfGame) -> Json:
        with self._games.reading(request.game) as game:
            state = self._state(game)
            played = game.human.game
        self._adviser.prepare(played.rules, played.players)
        return state

    def move(self, request: Play) -> Json:
        with self._games.changing(request.game) as game:
            view = _view_at(game, request)
            move = move_named(view, request.tile, request.on)
            _note_end(game.notes, view, move, request.end)
            game.human.play(move)
            game.let_opponents_play()
        return self._after_change(request, game)

    def undo(self, request: OfPosition) -> Json:
        with self._games.changing(request.game) as game:
            _view_at(game, request)
            if not _can_undo(game):
                raise CfsimError("You have made no choice in this round to take back.")
            game.undo()
            view = game.human.game.view()
            game.notes.forget_ends_from(view.round, len(view.played))
        return self._after_change(request, game)

    def _after_change(self, request: OfGame, game: OpenGame) -> Json:
        if game.human.game.is_over:
            self._when_over(request.game)
        with self._games.reading(request.game) as current:
            return self._state(current)

    def hint(self, request: OfPosition) -> Json:
        with self._games.reading(request.game) as game:
            view = _view_at(game, request)
        return self._adviser.run(hint_of, self._adviser.advice(view), game.names)

    def tutor(self, request: Play) -> Json:
        """Give a warning, if a move would be a serious mistake."""
        with self._games.reading(request.game) as game:
            view = _view_at(game, request)
        move = move_named(view, request.tile, request.on)
        if len(view.moves) == 1 and not view.can_keep:
            return {"warning": None}
        advice = self._adviser.advice(view)
        return {"warning": self._adviser.run(_warning, advice, move, game.names)}

    def _state(self, game: OpenGame) -> Json:
        """Describe the game from the round of the player's last move onwards."""
        record = game.human.record()
        played = game.human.game
        onlooker = Onlooker(record.rules, game.names, 0, sees_final_hands=True)
        moved_in = [
            number
            for number, round_ in enumerate(record.rounds)
            if any(event.seat == 0 and event.on is not None for event in round_.events)
        ]
        shown = range(max(moved_in, default=0), len(record.rounds))
        choice = choice_in(played.view(0), game.notes.ends_in(played.round))
        return {
            "version": game.version,
            "seating": onlooker.seating(details_of(record)),
            "rules": title_in_words(record.rules),
            "rounds": record.rules.round_count,
            "scenes": [onlooker.round_scene(record, k, game.notes.ends_in(k)) for k in shown],
            "scores": score_rows(record),
            "choice": None if played.is_over else choice,
            "canUndo": _can_undo(game),
            "outcome": narration.outcome(record, game.names),
        }


def move_named(view: View, tile: str, on: int | None) -> Move:
    for move in [*view.moves, KEEP] if view.can_keep else view.moves:
        if move_fields(move) == {"tile": tile, "on": on}:
            return move
    raise CfsimError("That move is not legal here. Choose one of the tiles that fit.")


def _warning(advice: Advice, move: Move, names: list[str]) -> list[str] | None:
    judged = judgement_of(advice)
    assert judged is not None
    return warning_of(advice, move, names) if deserves_warning(judged, move) else None


def _view_at(game: OpenGame, request: OfPosition) -> View:
    if request.version != game.version:
        raise OutOfDateError("The game has moved on, perhaps in another tab. This is where it is.")
    if game.human.game.is_over:
        raise CfsimError("This game is over. Review it, or start another.")
    return game.human.game.view(0)


def _note_end(notes: PageNotes, view: View, move: Move, end: int | None) -> None:
    if move == KEEP or end is None:
        return
    table = arrangement_of(view.events, view.rules, notes.ends_in(view.round))
    if end not in table.ends_for(move.covers):
        raise CfsimError(f"{move.tile} does not fit that end. Choose one that is marked.")
    notes.ends.append((view.round, len(view.played), end))


def _can_undo(game: OpenGame) -> bool:
    """Say whether there is a choice to take back. Once a round's hands are shown, it stands."""
    played = game.human.game
    earlier = game.human.before_choices
    return bool(earlier) and not played.is_over and len(earlier[-1].rounds) == played.round + 1
