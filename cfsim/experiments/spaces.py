"""A strategy's parameters as a point that an optimiser can move, in steps of about 1."""

from collections.abc import Sequence

import numpy as np

from cfsim.engine.playing import Array
from cfsim.errors import CfsimError
from cfsim.features import FEATURES
from cfsim.game.game import Game
from cfsim.game.rules import Rules
from cfsim.strategies.base import Strategy
from cfsim.strategies.weights import LARGEST_QUICK_WEIGHT, WeightsStrategy

_SAMPLE_CHOICES = 600


class Space:
    """Each parameter moves in steps of half its size, and ints stay ints."""

    def __init__(self, strategy: Strategy, names: Sequence[str]) -> None:
        self.strategy, self.names = strategy, list(names)
        values = np.array([strategy.params[name] for name in names], float)
        self.steps = np.maximum(np.abs(values) / 2, 1.0)
        self.start = values / self.steps

    def at(self, point: Array) -> Strategy:
        values = zip(self.names, (point * self.steps).tolist(), strict=True)
        return self.strategy.with_params(**{name: self._fitted(name, v) for name, v in values})

    def _fitted(self, name: str, value: float) -> float:
        if not isinstance(self.strategy.params[name], int):
            return float(f"{value:.4g}")
        return max(round(value), 1) if self.strategy._is_built_in else round(value)  # counts


class WeightSpace(Space):
    """Weights move in steps that change the choice of move about equally.

    Only their ratios matter, so they are scaled to whole numbers, which play quicker.
    """

    def __init__(self, strategy: Strategy, rules: Rules, players: int) -> None:
        super().__init__(strategy, list(strategy.params))
        self.steps = 1 / _spreads(self.names, rules, players)
        point = np.array(list(strategy.params.values())) / self.steps
        self.start = (
            point * (4 * len(point) ** 0.5 / size) if (size := np.linalg.norm(point)) else point
        )

    def at(self, point: Array) -> Strategy:
        weights = point * self.steps
        whole = np.round(weights * LARGEST_QUICK_WEIGHT / (np.abs(weights).max() or 1)) + 0.0
        return self.strategy.with_params(**dict(zip(self.names, whole.tolist(), strict=True)))


def space_of(strategy: Strategy, names: Sequence[str] | None, rules: Rules, players: int) -> Space:
    if names is None and isinstance(strategy, WeightsStrategy):
        return WeightSpace(strategy, rules, players)
    numeric = [name for name, value in strategy.params.items() if type(value) in (int, float)]
    if not numeric:
        raise CfsimError(
            f"{strategy.label} has no number to tune. Choose a strategy with parameters."
        )
    if unknown := [name for name in names or () if name not in numeric]:
        raise CfsimError(f"Cannot tune '{unknown[0]}'. Choose from {', '.join(numeric)}.")
    return Space(strategy, names or numeric)


def _spreads(names: Sequence[str], rules: Rules, players: int) -> Array:
    """How much each feature differs between the moves of a turn, in a fixed sample of play."""
    variances: list[Array] = []
    for number in range(100):
        game = Game(players, seed=0, rules=rules, number=number * players)
        while not game.is_over and len(variances) < _SAMPLE_CHOICES:
            if len(moves := game.moves) > 1:
                view = game.view()
                values = [[FEATURES[name](view, move) for name in names] for move in moves]
                variances.append(np.var(values, axis=0))
            game.play(max(moves, key=lambda move: move.is_double))
    table = np.array([*variances, np.ones(len(names))])
    # Between its spread over all turns and over those in which it matters, to suit rare features.
    return np.asarray(np.sqrt(table.sum(axis=0) / np.sqrt(len(table) * (table > 0).sum(axis=0))))
