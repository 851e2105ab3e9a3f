"""What happened in a game, in full."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from cfsim.game.rules import Rules
from cfsim.game.tiles import Tile


class Event(NamedTuple):
    """One thing that a seat did."""

    seat: int | None
    """None for an opening double that was set aside."""
    action: str
    """"play", "draw" or "pass"."""
    tile: Tile | None = None
    """None for a pass and, in a view, for a tile that somebody else drew."""
    on: int | None = None
    """The number covered; None for the opening double."""
    playable: frozenset[int] = frozenset()
    """The numbers that could be played on just before."""

    def to_dict(self) -> dict[str, Any]:
        entry = {"seat": self.seat, self.action: True if self.tile is None else str(self.tile)}
        return entry if self.on is None else entry | {"on": self.on}

    def __repr__(self) -> str:
        who = "the table" if self.seat is None else f"seat {self.seat}"
        if self.action == "pass":
            return f"{who} passes"
        if self.action == "draw":
            return f"{who} draws {self.tile or 'a tile'}"
        if self.on is None:
            return f"{who} opens with {self.tile}"
        return f"{who} plays {self.tile} on {self.on}"


class Score(NamedTuple):
    """One seat's points for a round, by cause. `pips` includes any charge for blank halves."""

    pips: int
    double_blank: int
    double_finish: int


@dataclass(frozen=True)
class RoundRecord:
    """`hands` and `yard` are as dealt, the yard in drawing order."""

    hands: tuple[tuple[Tile, ...], ...]
    yard: tuple[Tile, ...]
    events: tuple[Event, ...]
    scores: tuple[int, ...]
    """Empty while the round is unfinished."""
    ending: str | None
    """"out", "blocked", or None while the round is unfinished."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "hands": [[str(tile) for tile in hand] for hand in self.hands],
            "yard": [str(tile) for tile in self.yard],
            "scores": list(self.scores),
            "events": [event.to_dict() for event in self.events],
        }


@dataclass(frozen=True, repr=False)
class Record:
    """A whole game. Printing it gives every move."""

    seats: tuple[str, ...]
    rules: Rules
    rounds: tuple[RoundRecord, ...]

    @property
    def totals(self) -> tuple[int, ...]:
        finished = [round_.scores for round_ in self.rounds if round_.ending]
        return tuple(sum(scores[seat] for scores in finished) for seat in range(len(self.seats)))

    def to_dict(self) -> dict[str, Any]:
        return {
            "seats": list(self.seats),
            "totals": list(self.totals),
            "rounds": [round_.to_dict() for round_ in self.rounds],
        }

    def __repr__(self) -> str:
        totals = ", ".join(f"{s} {total}" for s, total in zip(self.seats, self.totals, strict=True))
        return f"<Record of {len(self.rounds)} rounds: {totals}>"

    def __str__(self) -> str:
        lines = [f"seat {seat}: {name}" for seat, name in enumerate(self.seats)]
        for number, round_ in enumerate(self.rounds):
            lines.append(f"round {number}")
            lines += [f"  seat {s} holds {spaced(hand)}" for s, hand in enumerate(round_.hands)]
            lines.append(f"  the yard holds {spaced(round_.yard)}")
            lines += [f"  {event}" for event in round_.events]
            lines.append(f"  {round_.ending or 'unfinished'}: {spaced(round_.scores)}")
        return "\n".join([*lines, f"totals: {spaced(self.totals)}"])


def spaced(items: Any) -> str:
    return " ".join(map(str, items)) or "none"
