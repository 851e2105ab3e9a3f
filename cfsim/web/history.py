"""The practice history: positions to come back to, the answers given, and each game's figures."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

import fsrs
import msgspec

from cfsim.advice.resemblance import LevelEvidence
from cfsim.errors import CfsimError
from cfsim.files.documents import checksum
from cfsim.game.board import Board
from cfsim.game.earlier_rounds import ROUNDS_RECALLED, earlier_views
from cfsim.game.events import Action, Event, SeenRound
from cfsim.game.replay import board_after
from cfsim.game.rules import Rules, sorted_by_cost
from cfsim.game.view import View, earlier_rounds
from cfsim.notation.tiles import parse_tiles
from cfsim.search.evidence import slots_of
from cfsim.strategies.builtin.levels import HALVINGS

_AFTER_A_MISS = (timedelta(minutes=10),)
_SCHEDULER = fsrs.Scheduler(learning_steps=_AFTER_A_MISS, relearning_steps=_AFTER_A_MISS)

Time = Annotated[datetime, msgspec.Meta(tz=True)]


def now() -> datetime:
    return datetime.now(UTC)


StoredEvent = tuple[int | None, Action, str | None, int | None]
"""A seat, its action, its tile and the number that was covered."""


def _stored_events(events: Iterable[Event]) -> list[StoredEvent]:
    return [(e.seat, e.action, e.tile and str(e.tile), e.on) for e in events]


def _replayed(stored: Iterable[StoredEvent], rules: Rules) -> tuple[tuple[Event, ...], Board]:
    board = Board.empty(rules)
    events = []
    for seat, action, written, on in stored:
        tile = parse_tiles(written, rules.set)[0] if written else None
        events.append(Event(seat, action, tile, on, board.playable))
        board = board_after(rules, board, events[-1])
    return tuple(events), board


class StoredRound(msgspec.Struct):
    """An earlier round of the game, from which the judge reads the opponents' styles."""

    hand: list[str]
    openings: list[str]
    events: list[StoredEvent]

    @classmethod
    def of(cls, round_: SeenRound) -> "StoredRound":
        hand = list(map(str, sorted(round_.hand)))
        return cls(hand, list(map(str, round_.opening_doubles)), _stored_events(round_.events))

    def seen(self, rules: Rules) -> SeenRound:
        events, _ = _replayed(self.events, rules)
        hand = frozenset(parse_tiles(self.hand, rules.set))
        return SeenRound(hand, events, tuple(parse_tiles(self.openings, rules.set)))


class StoredView(msgspec.Struct):
    """What a player knew at a choice. It holds no hidden tile."""

    rules: dict[str, Any]
    seat: int
    hand: list[str]
    hand_sizes: list[int]
    yard: int
    totals: list[int]
    openings: list[str]
    events: list[StoredEvent]
    earlier: list[StoredRound] = []

    def __post_init__(self) -> None:
        seats = range(len(self.hand_sizes))
        movers = {self.seat, *(seat for seat, *_ in self.events if seat is not None)}
        if not self.openings or len(self.totals) != len(seats) or not movers <= set(seats):
            raise ValueError("a position does not fit its players")
        if len(self.hand) != self.hand_sizes[self.seat]:
            raise ValueError("a hand has the wrong size")

    @classmethod
    def of(cls, view: View) -> "StoredView":
        return cls(
            rules=msgspec.to_builtins(view.rules.changes(), str_keys=True),
            seat=view.seat,
            hand=list(map(str, view.hand)),
            hand_sizes=list(view.hand_sizes),
            yard=view.yard_size,
            totals=list(view.totals),
            openings=list(map(str, view.opening_doubles)),
            events=_stored_events(view.events),
            earlier=list(map(StoredRound.of, earlier_rounds(view)[-ROUNDS_RECALLED:])),
        )

    @property
    def key(self) -> str:
        return checksum(msgspec.to_builtins(self))

    def view(self) -> View:
        with suppress(CfsimError, LookupError, TypeError, ValueError):
            view = self._unchecked_view()
            views = [*earlier_views(view), view]
            hidden = sum(self.hand_sizes) - view.hand_size + self.yard
            if hidden == view.unseen_count and view.moves and all(map(_can_be_dealt, views)):
                return view
        raise CfsimError(
            "A position in practice.json is damaged. Restore the file from a copy, or move it away."
        )

    def _unchecked_view(self) -> View:
        rules = Rules().replace(**self.rules)
        events, board = _replayed(self.events, rules)
        return View(
            rules=rules,
            seat=self.seat,
            round=len(self.openings) - 1,
            hand=sorted_by_cost(rules, parse_tiles(self.hand, rules.set)),
            played=tuple(event.laid for event in events if event.laid is not None),
            board=board,
            yard_size=self.yard,
            events=events,
            hand_sizes=tuple(self.hand_sizes),
            totals=tuple(self.totals),
            mover=self.seat,
            opening_doubles=tuple(parse_tiles(self.openings, rules.set)),
            _earlier_rounds=tuple(each.seen(rules) for each in self.earlier),
        )


def _can_be_dealt(view: View) -> bool:
    return slots_of(view, {}).filling() is not None


class Exercise(msgspec.Struct):
    """A position that is waiting to be tried, or to come back."""

    position: StoredView
    due: Time
    game: int | None = None
    """The game in which it was a mistake. A fresh position has none."""
    attempts: int = 0
    card: dict[str, Any] | None = None
    """The scheduler's state, after the first attempt."""

    def __post_init__(self) -> None:
        try:
            self._card()
        except KeyError as key:
            raise ValueError(f"a schedule lacks {key}") from None

    def _card(self) -> fsrs.Card:
        return fsrs.Card.from_dict(self.card) if self.card else fsrs.Card(card_id=0)  # type: ignore[arg-type]

    def reschedule(self, *, was_right: bool) -> None:
        rating = fsrs.Rating.Good if was_right else fsrs.Rating.Again
        card, _ = _SCHEDULER.review_card(self._card(), rating, now())
        self.card = dict(card.to_dict())
        self.due = card.due
        self.attempts += 1


class Attempt(msgspec.Struct):
    time: Time
    was_right: bool
    points_lost: float


class PlayedGame(msgspec.Struct):
    """The figures of a game's review."""

    game: int
    time: Time
    points_lost: float
    evidence: LevelEvidence
    habits: dict[str, tuple[int, float]]
    """For each line of the pocket card that was broken: how often, and the points that it cost."""

    def __post_init__(self) -> None:
        choices, _, by_level = self.evidence
        if choices < 1 or list(map(len, by_level)) != [2] * len(HALVINGS):
            raise ValueError("a game's figures are incomplete")


class History(msgspec.Struct):
    exercises: dict[str, Exercise] = {}
    """By the position's key."""
    attempts: list[Attempt] = []
    games: dict[str, PlayedGame] = {}
    """By a checksum of the first deal, so that reviewing a game again replaces its figures."""
