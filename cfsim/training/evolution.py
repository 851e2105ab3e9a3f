"""CMA-ES over a strategy's parameters. All candidates of a generation play the same deals."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cfsim.arrays import Array
from cfsim.game.rules import Rules
from cfsim.runs.batches import Batch, Detail, play_batch
from cfsim.runs.choosing import backend_for
from cfsim.runs.executors import Task
from cfsim.runs.match import Match
from cfsim.runs.measures import SCORE, WINS
from cfsim.runs.setup import Setup
from cfsim.runs.workers import Workers
from cfsim.storage.checkpoints import Generation
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.spaces import Space

OBJECTIVES = ("margin", "wins", "score")
_FIRST_DEAL = 2**40  # far beyond any run's deals, so that no test reuses a training deal
_DEALS_BETWEEN_GENERATIONS = 2**24
_SMALLEST_STEP = 0.05
_GAMES_IN_SAMPLE = 16


@dataclass(frozen=True)
class Opponents:
    seats: Sequence[BaseStrategy]
    games: int
    """Games for each candidate. More games also give these opponents more weight."""


class Tuner:
    """Runs CMA-ES on one strategy's parameters, a generation at a time."""

    def __init__(
        self,
        strategy: BaseStrategy,
        space: Space,
        rules: Rules,
        seed: int,
        objective: str = "margin",
    ) -> None:
        self._strategy = strategy
        self.space = space
        self.generation = 0
        self.candidates_played = 0
        self.means = [space.start]
        """Where the search was centred at the start, and after each generation."""
        self._rules = rules
        self._seed = seed
        self.objective = objective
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
            self._search = cma.CMAEvolutionStrategy(start, 1.0, options)

    @property
    def best(self) -> BaseStrategy:
        """The mean of the search distribution. With noisy fitness it beats the top candidate."""
        return self.at(self._search.mean)

    def at(self, point: Sequence[float] | Array) -> BaseStrategy:
        return self._strategy.with_params(**self.space.at(np.array(point[: self._size])))

    def paths(self) -> dict[str, list[float]]:
        """Give each number's value at the start, and after each generation."""
        by_number = zip(*map(self.space.numbers, self.means), strict=True)
        return dict(zip(self.space.number_names, map(list, by_number), strict=True))

    def step(self, league: Sequence[Opponents], workers: Workers) -> Generation:
        """Play one generation, and update the optimiser."""
        points = [point.tolist() for point in self._search.ask()]
        fitness = self._fitness(points, league, self.generation, workers)
        first_task = self._task(self.at(points[0]), league[0], self.generation)
        self._tell(points, fitness)
        return Generation(points, fitness, sample=_sample(first_task))

    def _fitness(
        self, points: list[list[float]], league: Sequence[Opponents], number: int, workers: Workers
    ) -> list[float]:
        candidates = map(self.at, points)
        tasks = [self._task(each, rivals, number) for each in candidates for rivals in league]
        batches = zip(tasks, workers.play_each(tasks), strict=True)
        totals = [self._total(task.backend.setup, batch) for task, batch in batches]
        games = sum(map(_games_in, tasks[: len(league)]))
        return list((np.reshape(totals, (len(points), -1)).sum(axis=1) / games).tolist())

    def has_same_fitness(
        self, past: Generation, number: int, rivals: Opponents, workers: Workers
    ) -> bool:
        """Play all of a generation's games again."""
        fitness = self._fitness(past.points, [rivals], number, workers)
        return bool(np.allclose(fitness, past.fitness, rtol=0, atol=1e-9))

    def plays_the_same(self, past: Generation, number: int, rivals: Opponents) -> bool:
        """Play a generation's first candidate again: on all its deals, if that is quick."""
        task = self._task(self.at(past.points[0]), rivals, number)
        if past.sample is not None and not task.backend.is_quick:
            return _sample(task) == past.sample
        fitness = self._total(task.backend.setup, task.play()) / _games_in(task)
        return math.isclose(fitness, past.fitness[0], abs_tol=1e-9)

    def restore(self, points: list[list[float]], fitness: list[float]) -> bool:
        """Feed a stored generation to the optimiser, and return whether it drew the same points.

        Only their distances from the mean are compared, since directions can vary between CPUs.
        """
        search = self._search
        asked = self._search.ask()
        if np.shape(asked) != np.shape(points):
            return False
        ours, theirs = (
            [search.mahalanobis_norm(np.array(point) - search.mean) for point in each]
            for each in (asked, points)
        )
        self._tell(points, fitness)
        return bool(np.allclose(ours, theirs, rtol=0.01))

    def _tell(self, points: list[list[float]], fitness: list[float]) -> None:
        with warnings.catch_warnings(action="ignore"):  # equal fitness is usual with int parameters
            self._search.tell([np.array(point) for point in points], [-value for value in fitness])
        self.generation += 1
        self.candidates_played += len(points)
        self.means.append(np.array(self._search.mean[: self._size]))

    def _task(self, candidate: BaseStrategy, rivals: Opponents, generation: int) -> Task:
        match = Match.seat([candidate, *rivals.seats], self._rules, self._seed, apart=1)
        count = match.setup.deals_for(rivals.games)
        first = _FIRST_DEAL + generation * _DEALS_BETWEEN_GENERATIONS
        return Task(backend_for(match), range(first, first + count))

    def _total(self, setup: Setup, batch: Batch) -> float:
        scores = batch.tally.sums[:, SCORE]
        if self.objective == "wins":
            return float(100 * batch.tally.sums[0, WINS] / setup.win_unit)
        if self.objective == "score":
            return float(-scores[0])
        return float(scores[1:].sum() / (setup.players - 1) - scores[0])


def _games_in(task: Task) -> int:
    return len(task.deals) * task.backend.setup.players


def _sample(task: Task) -> list[int] | None:
    """Return the first deals' scores if user code plays, to detect a later change to it."""
    backend, deals, _ = task
    if not backend.match.users_code:
        return None
    count = max(_GAMES_IN_SAMPLE // backend.setup.players, 1)
    return list(play_batch(backend, deals[:count], Detail.GAMES).scores.ravel().tolist())
