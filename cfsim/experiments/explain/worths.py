"""What each choice is worth, where B would have chosen differently from A.

A plays the game. After each such choice the round is played out, on the tiles as they really lie,
with B in A's seat. A choice's worth is how far that margin moved since the previous play-out. So a
round's worths add up to A's margin minus B's, unless a strategy remembers or reads the scores.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from cfsim.arrays import Array
from cfsim.cards.lanes import OutlookReader
from cfsim.cards.outlook import fact_count
from cfsim.engine.forks import Fork
from cfsim.engine.stepping import Turn
from cfsim.runs.watching import Observer
from cfsim.strategies.interface.ways import Answerer


@dataclass(frozen=True)
class Choices:
    """The last axis of each array is the choice."""

    game: Array
    round: Array
    seat: Array
    worth: Array
    """In points, multiplied by the number of other seats to keep it an integer."""
    a: Array
    b: Array
    """The moves' numbers."""
    a_facts: Array
    b_facts: Array
    """The moves' outlooks."""
    columns: Array
    """Any extra columns that were requested, for A's move."""

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        arrays = ([getattr(part, each.name) for part in parts] for each in fields(cls))
        return cls(*(np.concatenate(each, axis=-1) for each in arrays))

    def taking(self, chosen: Array) -> Self:
        return type(self)(*(getattr(self, each.name)[..., chosen] for each in fields(self)))

    def in_order(self, most: int | None = None) -> Self:
        """Put them in the order of play."""
        return self.taking(np.argsort(self.game, kind="stable")[:most])

    def __len__(self) -> int:
        return len(self.game)


class WorthObserver(Observer):
    """Records the worth of each differing choice. A has place 0, and B is last in `ways`."""

    stops_at = 1
    only_chosen = True

    def __init__(self, *given: Any) -> None:
        super().__init__(*given)
        self._reader = OutlookReader(self.setup.rules.set, self.setup.players)
        self._fork: Fork | None = None
        self._shadow = [way.answerer() for way in self.ways]
        self._round = (-1, -1, -1)
        self._may_remember = any(way.name == "python" for way in self.ways)
        self._places: list[tuple[int, ...]] = []
        self._seen: list[tuple[Array, ...]] = []

    def see(self, turn: Turn) -> None:
        fork = self._fork = self._fork or Fork(turn, len(self.ways) - 1)
        this_round = turn.first_deal, turn.rotation, turn.round
        if this_round != self._round:
            answerers = self._new_answerers()
            self._round = this_round
            self._margins = fork.margins(fork.ask(turn, answerers), answerers)
        twin = fork.ask(turn, self._shadow)
        lanes = fork.differing()
        if not len(lanes):
            return
        moves = turn.chosen(lanes), twin.chosen(lanes)
        fork.follow(lanes)
        after = fork.margins(twin, self._new_answerers())[lanes]
        worths = after - self._margins[lanes]
        self._margins[lanes] = after
        facts = (self._reader.facts(turn, lanes, each) for each in moves)
        self._places.append((*this_round, turn.seat))
        self._seen.append((lanes, worths, *moves, *facts, self._columns_at(turn, lanes)))

    def _new_answerers(self) -> list[Answerer]:
        return [way.answerer() for way in self.ways] if self._may_remember else self._shadow

    def _columns_at(self, turn: Turn, lanes: Array) -> Array:
        if not len(self.columns):
            return np.empty((0, len(lanes)))
        _, values = self.columns.of_chosen(turn, lanes)
        return values

    def notes(self, deals: Array, entrants_at: Array, outcomes: Array) -> Choices:
        """Return the choices in the order in which the engine met them."""
        none = np.empty(0, int)
        no_facts = np.empty((fact_count(self.setup.rules.set), 0), np.uint16)
        blank = none, none, none, none, no_facts, no_facts, np.empty((len(self.columns), 0))
        lanes, *rest = (np.concatenate(each, -1) for each in zip(*self._seen, blank, strict=True))
        counts = [len(its_lanes) for its_lanes, *_ in self._seen]
        places = np.array(self._places, int).reshape(-1, 4)
        first, rotation, number, seat = places.repeat(counts, axis=0).T
        games = deals[first + lanes] * self.setup.players + rotation
        return Choices(games, number, seat, *rest)
