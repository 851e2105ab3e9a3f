"""What happened in a round."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from cfsim.game.tiles import Tile
from cfsim.words import spaced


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


def listed_ends(ends: Sequence[int]) -> str:
    """The number on each open end, from how many show each number."""
    return spaced(n for n in reversed(range(len(ends))) for _ in range(ends[n]))
