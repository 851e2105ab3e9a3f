"""CMA-ES over a strategy's parameters. All candidates of a generation play the same deals."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cfsim.experiments.spaces import Space
from cfsim.game.rules import Rules
from cfsim.runs.batches import Batch
from cfsim.runs.match import Match
from cfsim.runs.tally import SCORE, WINS
from cfsim.runs.workers import Workers
from cfsim.strategies.base import Strategy

OBJECTIVES = ("margin", "wins", "score")
_FIRST_DEAL = 2**40  # far past any run's deals, so that no later run meets the training ones
_SMALLEST_STEP = 0.05


@dataclass(frozen=True)
class Opponents:
    seats: Sequence[Strategy]
    games: int
    """For each candidate. More games also give these opponents more say."""


class Trainer:
    def __init__(
        self, space: Space, rules: Rules, seed: int, objective: str = "margin", step: float = 1.0
    ) -> None:
        self.space, self.generation = space, 0
        self._rules, self._seed, self._objective = rules, seed, objective
        self._size = len(space.start)
        generator = np.random.default_rng(seed)
        options = {
            "popsize": 8 + self._size // 2,
            "randn": lambda *shape: generator.standard_normal(shape),
            "seed": np.nan,
            "verbose": -9,
            "minstd": _SMALLEST_STEP,
        }
        with warnings.catch_warnings(action="ignore"):
            import cma

            start = np.resize(space.start, max(self._size, 2))  # CMA-ES needs two dimensions
            self._search = cma.CMAEvolutionStrategy(start, step, options)

    @property
    def best(self) -> Strategy:
        """The centre of the search. Under noise it beats the luckiest candidate."""
        return self.space.at(self._search.mean[: self._size])

    def step(self, league: Sequence[Opponents], workers: Workers) -> tuple[list[Any], list[float]]:
        """Run one generation; return its points and their fitness."""
        points = [point.tolist() for point in self._search.ask()]
        candidates = [self.space.at(np.array(point[: self._size])) for point in points]
        tasks = [self._task(candidate, rivals) for candidate in candidates for rivals in league]
        totals = [
            self._total(match, batch)
            for (match, _), batch in zip(tasks, workers.play_each(tasks), strict=True)
        ]
        games = sum(len(deals) * match.setup.players for match, deals in tasks[: len(league)])
        fitness = (np.reshape(totals, (len(points), -1)).sum(axis=1) / games).tolist()
        self._tell(points, fitness)
        return points, fitness

    def recall(self, points: list[Any], fitness: list[float]) -> bool:
        """Repeat a generation from its record, without playing it. False if it cannot be ours.

        Another CPU may draw the points in other directions, but not at other distances.
        """
        search, asked = self._search, self._search.ask()
        if np.shape(asked) != np.shape(points):
            return False
        ours, theirs = (
            [search.mahalanobis_norm(np.array(point) - search.mean) for point in each]
            for each in (asked, points)
        )
        self._tell(points, fitness)
        return bool(np.allclose(ours, theirs, rtol=0.01))

    def _tell(self, points: list[Any], fitness: list[float]) -> None:
        with warnings.catch_warnings(action="ignore"):  # equal fitness is usual with int parameters
            self._search.tell([np.array(point) for point in points], [-value for value in fitness])
        self.generation += 1

    def _task(self, candidate: Strategy, rivals: Opponents) -> tuple[Match, range]:
        match = Match.seat([candidate, *rivals.seats], self._rules, self._seed, apart=1)
        count = match.setup.deals_for(rivals.games)
        first = _FIRST_DEAL + self.generation * 2**24
        return match, range(first, first + count)

    def _total(self, match: Match, batch: Batch) -> float:
        scores = batch.tally.sums[:, SCORE]
        if self._objective == "wins":
            return float(100 * batch.tally.sums[0, WINS] / match.setup.win_unit)
        others = scores[1:].sum() / (match.setup.players - 1)
        return float((others if self._objective == "margin" else 0) - scores[0])
