"""Training data: choices from a card's own games, with a teacher's rating of each move."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cfsim.arrays import Array
from cfsim.cards.lanes import OutlookReader
from cfsim.cards.outlook import Outlook, outlook_from
from cfsim.engine.forks import Fork
from cfsim.engine.stepping import Turn
from cfsim.game.rules import Rules
from cfsim.network.schemas import unit_of
from cfsim.runs.batches import Detail, in_parts, play_batch
from cfsim.runs.match import Match
from cfsim.runs.watching import Observer, WatchedBackend
from cfsim.simd.memory import LANES
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.kinds.networks import NetworkStrategy

TOP_RATING = 1023
_RATING_PER_UNIT = 100  # the network's unit is about 27 points in the standard game
_RATING_LOST_BY_DISAGREEING = 10  # for a teacher that picks a move without valuing the others
_CHOICES = 12_000
_MOST_DEALS = 16 * LANES
_MOST_SLOW_DEALS = 32
_TURNS_APART = 3  # consecutive choices are strongly correlated


@dataclass(frozen=True)
class LabelledChoices:
    """Each array but `counts` has an entry per move, grouped by choice and in greedy's order."""

    rules: Rules
    counts: Array
    """The number of legal moves in each choice."""
    facts: Array
    rating: Array
    """The teacher's rating, from 0 up to `TOP_RATING` for the move that it would play."""
    is_default: Array
    """Whether the move would be played if there were no card."""

    @cached_property
    def outlook(self) -> Outlook:
        return outlook_from(self.facts, self.rules)

    @cached_property
    def starts(self) -> Array:
        """The index of each choice's first move."""
        return np.asarray(self.counts.cumsum() - self.counts)

    @cached_property
    def choice(self) -> Array:
        """The index of the choice that each move belongs to."""
        return np.arange(len(self.counts)).repeat(self.counts)

    def best_in_choice(self, values: Array) -> Array:
        """For each move, return the highest value among the moves of the same choice."""
        return np.asarray(np.maximum.reduceat(values, self.starts)[self.choice])


def labelled_choices(
    match: Match, teacher: BaseStrategy, tie_breaker: BaseStrategy, most_games: int
) -> LabelledChoices | None:
    """Sample and label the first player's choices. Return None if it never has a choice."""
    backend = WatchedBackend(match, _ChoiceLabeller, [], [teacher, tie_breaker])
    most_deals = _MOST_SLOW_DEALS if {"python", "program"} & set(backend.ways) else _MOST_DEALS
    deals = range(min(match.setup.deals_for(most_games), most_deals))
    turns: list[Sequence[Array]] = []
    for part in in_parts(deals, backend.most_deals):
        batch = play_batch(backend, part, Detail.SUMS)
        turns += [turn for notes in batch.notes for turn in notes]
        if sum(len(counts) for counts, *_ in turns) >= _CHOICES:
            break
    if not turns:
        return None
    stride = max(sum(len(counts) for counts, *_ in turns) / _CHOICES, 1)
    chosen = [turns[int(place)] for place in np.arange(0, len(turns), stride)]
    arrays = (np.concatenate(each, axis=-1) for each in zip(*chosen, strict=True))
    return LabelledChoices(match.setup.rules, *arrays)


class _ChoiceLabeller(Observer):
    """Labels choices during play. Its last two strategies are the teacher and the tie-breaker."""

    stops_at = 1

    def __init__(self, *given: Any) -> None:
        super().__init__(*given)
        self._reader = OutlookReader(self.setup.rules.set, self.setup.players)
        self._answerers = [way.answerer() for way in self.ways]
        self._forks: dict[int, Fork] = {}
        self._turns_seen = 0
        self._notes: list[tuple[Array, ...]] = []

    def see(self, turn: Turn) -> None:
        self._turns_seen += 1
        if self._turns_seen % _TURNS_APART:
            return
        live = np.flatnonzero(turn.state["passes_left"])
        legal = turn.legal(live)
        is_choice = legal.sum(axis=1) > 1
        lanes = live[is_choice]
        legal = legal[is_choice]
        if not len(lanes):
            return
        choice, moves = np.nonzero(legal)
        counts = legal.sum(axis=1)
        rating = self._ratings(turn, lanes, legal)[choice, moves]
        is_default = moves == self._moves_of(len(self.ways) - 1, turn, lanes)[choice]
        self._notes.append((counts, self._facts(turn, lanes, counts, moves), rating, is_default))

    def _facts(self, turn: Turn, lanes: Array, counts: Array, moves: Array) -> Array:
        """Read the first move of every lane, then the second, and so on."""
        starts = counts.cumsum() - counts
        rows = [starts[counts > k] + k for k in range(counts.max())]
        parts = [
            self._reader.facts(turn, lanes[counts > k], moves[each]) for k, each in enumerate(rows)
        ]
        return np.concatenate(parts, axis=1)[:, np.concatenate(rows).argsort()]

    def _ratings(self, turn: Turn, lanes: Array, legal: Array) -> Array:
        rules = self.setup.rules
        teacher = self.strategies[-2]
        if isinstance(teacher, NetworkStrategy) and not teacher.searches:
            values = teacher.seated(rules, self.setup.players).values_at(turn, lanes)
            best = np.where(legal, values, -np.inf).max(axis=1, keepdims=True)
            loss = np.rint((best - values) * (_RATING_PER_UNIT / unit_of(rules)))
        else:
            own = self._moves_of(len(self.ways) - 2, turn, lanes)
            loss = _RATING_LOST_BY_DISAGREEING * (np.arange(legal.shape[1]) != own[:, None])
        return np.asarray(TOP_RATING - loss.clip(0, TOP_RATING), np.int32)

    def _moves_of(self, policy: int, turn: Turn, lanes: Array) -> Array:
        if policy not in self._forks:
            self._forks[policy] = Fork(turn, policy)
        return self._forks[policy].ask(turn, self._answerers).chosen(lanes)

    def notes(self, deals: Array, entrants_at: Array, outcomes: Array) -> list[tuple[Array, ...]]:
        return self._notes
