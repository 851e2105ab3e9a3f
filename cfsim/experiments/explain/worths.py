"""What each choice is worth, where B would have chosen otherwise than A.

A plays the game. After each such choice the round is played out, on the tiles as they really lie,
with B in A's seat. A choice's worth is how far that margin moved since the play-out before. So a
round's worths add up to A's margin less B's, unless a strategy remembers or reads the scores.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from cfsim.arrays import Array
from cfsim.compiler.measures import MoveMeasures
from cfsim.engine.forks import Fork
from cfsim.engine.stepping import Turn
from cfsim.experiments.explain.traits import COMPARED, OF_MOVE, OF_POSITION, TRAITS
from cfsim.runs.setup import Setup
from cfsim.runs.watching import Noter
from cfsim.strategies.ways import Way

_PLACE = {name: place for place, name in enumerate(TRAITS)}
SEEN = [
    *OF_POSITION,
    *(f"{side}_{name}" for side in "ab" for name in OF_MOVE),
    *(f"more_{name}" for name in COMPARED),
]


@dataclass(frozen=True)
class _Arrays:
    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


@dataclass(frozen=True)
class Choices(_Arrays):
    """Each array is by choice."""

    game: Array
    round: Array
    seat: Array
    worth: Array
    """In points times the other seats."""
    a: Array
    b: Array
    """The moves' numbers."""
    a_values: Array
    b_values: Array
    """The traits, and then any other columns."""

    def in_order(self, most: int | None = None) -> Self:
        """Of play."""
        order = np.argsort(self.game, kind="stable")[:most]
        return type(self)(*(getattr(self, each.name)[order] for each in fields(self)))

    def __len__(self) -> int:
        return len(self.game)

    def __getitem__(self, name: str) -> Array:
        """One of SEEN."""
        side, _, trait = ("a", "", name) if name in OF_POSITION else name.partition("_")
        a = self.a_values[:, _PLACE[trait]]
        b = self.b_values[:, _PLACE[trait]]
        return a if side == "a" else b if side == "b" else a - b


class _Weighing(Noter):
    """A has place 0, and B's way is the last."""

    stops_at = 1

    def __init__(self, setup: Setup, columns: MoveMeasures, ways: Sequence[Way]) -> None:
        super().__init__(setup, columns, ways)
        self._fork: Fork | None = None
        self._shadow = [way.answerer() for way in ways]
        self._round = (-1, -1, -1)
        self._may_remember = any(way.name == "python" for way in ways)
        self._seen: list[tuple[Any, ...]] = []

    def _new_answerers(self) -> list[Any]:
        return [way.answerer() for way in self.ways] if self._may_remember else self._shadow

    def _weigh(self, turn: Turn, look: Callable[[Turn, Array], Any]) -> tuple[Array, Array, Any]:
        """The lanes that differ, their worths, and what `look` makes of B's turn and them."""
        fork = self._fork = self._fork or Fork(turn, len(self.ways) - 1)
        if (this_round := (turn.first_deal, turn.rotation, turn.round)) != self._round:
            answerers = self._new_answerers()
            self._round = this_round
            self._margins = fork.margins(fork.ask(turn, answerers), answerers)
        twin = fork.ask(turn, self._shadow)
        found = look(twin, lanes := fork.differing())
        if not len(lanes):
            return lanes, lanes, found
        fork.follow(lanes)
        before = self._margins[lanes]
        self._margins[lanes] = after = fork.margins(twin, self._new_answerers())[lanes]
        return lanes, after - before, found


class WorthNoter(_Weighing):
    only_chosen = True

    def see(self, turn: Turn) -> None:
        lanes, worths, b = self._weigh(
            turn, lambda twin, lanes: self.columns.of_chosen(twin, lanes) if len(lanes) else None
        )
        if b is not None:
            a = self.columns.of_chosen(turn, lanes)
            self._seen.append(((*self._round, turn.seat), lanes, worths, *a, *b))

    def notes(self, deals: Array, entrants_at: Array, outcomes: Array) -> Choices:
        """In the order in which the engine met them."""
        none = np.empty(0, int)
        no_values = np.empty((len(self.columns), 0))
        blank = (0, 0, 0, 0), none, none, none, no_values, none, no_values
        places, *parts = zip(*self._seen, blank, strict=True)
        first, rotation, number, seat = np.repeat(places, list(map(len, parts[0])), axis=0).T
        lanes, worths, a, a_values, b, b_values = (np.concatenate(each, -1) for each in parts)
        games = deals[first + lanes] * self.setup.players + rotation
        return Choices(games, number, seat, worths, a, b, a_values.T, b_values.T)


@dataclass(frozen=True)
class Decisions(_Arrays):
    """Real choices of A's, whether or not B agrees, with all their moves."""

    counts: Array
    a: Array
    b: Array
    """The places of the two moves among their choice's."""
    worth: Array
    weight: Array
    """How many choices each stands for."""
    values: Array
    """By move and column."""

    def sample(self, most: int) -> Self:
        """A sample that is spread evenly over them."""
        is_kept = np.arange(len(self.counts)) % (len(self.counts) // most + 1) == 0
        by_choice = (getattr(self, each.name)[is_kept] for each in fields(self)[:-1])
        return type(self)(*by_choice, values=self.values[is_kept.repeat(self.counts)])  # type: ignore[misc]


class DecisionNoter(_Weighing):
    def see(self, turn: Turn) -> None:
        rows = self.columns.of(turn)
        lanes, worths, b = self._weigh(turn, lambda twin, _: twin.chosen(rows.lanes))
        worth = np.zeros(len(rows.lanes), int)
        worth[np.searchsorted(rows.lanes, lanes)] = worths
        self._seen.append((rows.counts, rows.chosen, b, worth, rows.moves, rows.values))

    def notes(self, deals: Array, entrants_at: Array, outcomes: Array) -> Decisions | None:
        """Where the two mostly agree, only some of those choices are kept."""
        if not self._seen:
            return None
        counts, a, b, worth, moves, values = map(np.concatenate, zip(*self._seen, strict=True))
        keeps = np.maximum(a, b) >= 2 * len(self.setup.rules.tiles)
        starts = np.cumsum(counts) - counts
        a[keeps] = b[keeps] = moves[starts[keeps]]  # keeping a drawn tile is none of the moves
        stride = min(max(len(a) // (2 * int((a != b).sum()) + 1), 1), 30)
        is_kept = (a != b) | (np.arange(len(a)) % stride == 0)
        a_place, b_place = (np.flatnonzero(moves == m.repeat(counts)) - starts for m in (a, b))
        by_choice = counts, a_place, b_place, worth, np.where(a != b, 1, stride)
        kept = [each[is_kept] for each in by_choice]
        return Decisions(*kept, values=values[is_kept.repeat(counts)])  # type: ignore[misc]
