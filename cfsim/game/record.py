"""What happened in a game, in full."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from cfsim.game.rules import Rules
from cfsim.game.tiles import Tile
from cfsim.reading import FilePath
from cfsim.writing import writable, write_whole

if TYPE_CHECKING:
    from cfsim.game.view import View

FORMAT, FORMAT_VERSION = "cfsim-game", 1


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

    @property
    def deed(self) -> str:
        """What was done, in words."""
        if self.action == "pass":
            return "passes"
        if self.action == "draw":
            return f"draws {self.tile or 'a tile'}"
        return f"opens with {self.tile}" if self.on is None else f"plays {self.tile} on {self.on}"

    def __repr__(self) -> str:
        return f"{'the table' if self.seat is None else f'seat {self.seat}'} {self.deed}"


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

    def view(self, move: int) -> "View":
        """What the player knew before a move. Moves are the tiles laid after the opening doubles,
        counted from 1 through the whole game."""
        from cfsim.game.reenacting import view_before

        return view_before(self, move)

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write it as JSON, with its rules, for `cfsim.load`."""
        header = {"format": FORMAT, "version": FORMAT_VERSION, "rules": self.rules.to_dict()}
        write_whole(writable(path, overwrite=overwrite), json.dumps(header | self.to_dict()) + "\n")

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


def listed_ends(ends: Sequence[int]) -> str:
    """The number on each open end, from how many show each number."""
    return spaced(n for n in reversed(range(len(ends))) for _ in range(ends[n]))


def spaced(items: Any) -> str:
    return " ".join(map(str, items)) or "none"
