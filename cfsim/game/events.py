"""What happened in a round."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from cfsim.game.tiles import Move, Tile

Action = Literal["play", "draw", "pass"]
Ending = Literal["out", "blocked"]


class Event(NamedTuple):
    """One thing that a seat did."""

    seat: int | None
    """None for an opening double that was set aside."""
    action: Action
    tile: Tile | None = None
    """None for a pass and, in a view, for a tile that somebody else drew."""
    on: int | None = None
    """The number covered; None for the opening double."""
    playable: frozenset[int] = frozenset()
    """The numbers that could be played on just before."""

    @classmethod
    def of_move(cls, seat: int, move: Move, playable: frozenset[int]) -> "Event":
        return cls(seat, "play", move.tile, move.covers, playable)

    @property
    def laid(self) -> Tile | None:
        """The tile that it put on the table, if any."""
        return self.tile if self.action == "play" else None

    @property
    def is_draw_in_play(self) -> bool:
        """Whether it is a draw, and not one of those that look for the opening double."""
        return self.action == "draw" and bool(self.playable)

    def seen_by(self, seat: int) -> "Event":
        """Give the event as a seat saw it: without the tile, if somebody else drew."""
        if self.action == "draw" and self.seat != seat:
            return Event(self.seat, "draw", playable=self.playable)
        return self

    def to_dict(self) -> dict[str, int | str | None]:
        entry: dict[str, int | str | None] = {"seat": self.seat}
        entry[self.action] = True if self.tile is None else str(self.tile)
        if self.on is not None:
            entry["on"] = self.on
        return entry

    @property
    def description(self) -> str:
        """What was done, in words."""
        if self.action == "pass":
            return "passes"
        if self.action == "draw":
            return f"draws {self.tile or 'a tile'}"
        return f"opens with {self.tile}" if self.on is None else f"plays {self.tile} on {self.on}"

    def __repr__(self) -> str:
        who = "the table" if self.seat is None else f"seat {self.seat}"
        return f"{who} {self.description}"


def events_seen_by(events: Iterable[Event], seat: int) -> tuple[Event, ...]:
    return tuple([event.seen_by(seat) for event in events])


def is_from_the_start(events: Iterable[Event]) -> bool:
    """Say whether events include the opening double, as those after a typed position do not."""
    return any(event.laid and event.on is None for event in events)


def up_to_last_tile(events: Sequence[Event]) -> tuple[Event, ...]:
    last = max((index for index, event in enumerate(events) if event.laid), default=-1)
    return tuple(events[: last + 1])


class SeenRound(NamedTuple):
    """A finished round, as one player saw it."""

    hand: frozenset[Tile]
    """As dealt."""
    events: tuple[Event, ...]
    """Up to the last tile played, since a scoresheet may leave out what followed."""
    opening_doubles: tuple[Tile, ...]
    """Of the rounds up to this one."""

    @classmethod
    def of(
        cls, seat: int, hand: Iterable[Tile], events: Iterable[Event], openings: Iterable[Tile]
    ) -> "SeenRound":
        return cls(frozenset(hand), up_to_last_tile(events_seen_by(events, seat)), tuple(openings))


class Score(NamedTuple):
    """One seat's points for a round, by cause. `pips` includes any charge for blank halves."""

    pips: int
    double_blank: int
    double_finish: int


@dataclass(frozen=True)
class RoundRecord:
    """One round in full. `hands` and `yard` are as dealt, the yard in drawing order."""

    hands: tuple[tuple[Tile, ...], ...]
    yard: tuple[Tile, ...]
    events: tuple[Event, ...]
    scores: tuple[int, ...]
    """Empty while the round is unfinished."""
    ending: Ending | None
    """None while the round is unfinished."""

    @property
    def opening(self) -> Tile:
        """The double that opened it."""
        return next(event.laid for event in self.events if event.laid is not None)

    def to_dict(self) -> dict[str, object]:
        return {
            "hands": [[str(tile) for tile in hand] for hand in self.hands],
            "yard": [str(tile) for tile in self.yard],
            "scores": list(self.scores),
            "events": [event.to_dict() for event in self.events],
        }
