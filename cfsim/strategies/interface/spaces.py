"""A strategy's parameters as a point that an optimiser can move, in steps of about 1."""

from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np

from cfsim.arrays import Array
from cfsim.features import FEATURES
from cfsim.game.game import Game
from cfsim.game.rules import Rules
from cfsim.strategies.interface.parameters import Numbers

LARGEST_QUICK_WEIGHT = 4095  # whole weights up to this are summed as ints, at twice the speed
_SAMPLE_CHOICES = 600
_MOST_SAMPLE_GAMES = 100
_STARTING_STEPS = 4  # how far a typical weight starts from zero


class Space:
    """Each number moves in steps of half its size. Ints stay ints, except in arrays."""

    def __init__(
        self, params: Mapping[str, float | Numbers], ints_are_counts: bool = False
    ) -> None:
        self._params = params
        self._ints_are_counts = ints_are_counts
        self.names = list(params)
        self.number_names = [
            name + (str(list(index)) if index else "")
            for name, value in params.items()
            for index in np.ndindex(np.shape(value))
        ]
        """A name for each coordinate of a point, such as `weights[2]`."""
        values = np.concatenate([np.ravel(value) for value in params.values()]).astype(float)
        self.steps = np.maximum(np.abs(values) / 2, 1.0)
        self.start = values / self.steps

    def at(self, point: Array) -> Mapping[str, float | Numbers]:
        """Give the parameters' values at a point."""
        values = iter((point * self.steps).tolist())
        found = {}
        for name, default in self._params.items():
            own = [self._fitted(name, value) for value in islice(values, np.size(default))]
            found[name] = np.reshape(own, np.shape(default)).tolist()
        return found

    def numbers(self, point: Array, scaled_like: Array | None = None) -> list[float]:
        """Give the value of each of `number_names`, comparable with those at `scaled_like`."""
        return [number for value in self.at(point).values() for number in np.ravel(value).tolist()]

    def _fitted(self, name: str, value: float) -> float:
        if not isinstance(self._params[name], int):
            return float(f"{value:.4g}")
        if self._ints_are_counts:
            return max(round(value), 1)
        return round(value)


class WeightSpace(Space):
    """Weights move in steps that change the choice of move about equally.

    Only their ratios matter, so they are scaled to whole numbers, which play quicker.
    """

    def __init__(self, weights: Mapping[str, float], rules: Rules, players: int) -> None:
        super().__init__(weights)
        self.steps = 1 / _spreads(self.names, rules, players)
        point = np.array(list(weights.values())) / self.steps
        size = np.linalg.norm(point)
        if size:
            point = point * (_STARTING_STEPS * len(point) ** 0.5 / size)
        self.start = point

    def at(self, point: Array) -> dict[str, float]:
        return dict(zip(self.names, self.numbers(point), strict=True))

    def numbers(self, point: Array, scaled_like: Array | None = None) -> list[float]:
        reference = point if scaled_like is None else scaled_like
        largest = np.abs(reference * self.steps).max() or 1
        whole = np.round(point * self.steps * LARGEST_QUICK_WEIGHT / largest)
        whole += 0.0  # which turns -0.0 into 0.0
        return list(whole.tolist())


def _spreads(names: Sequence[str], rules: Rules, players: int) -> Array:
    """Measure how much each feature differs between a turn's moves, in a fixed sample of play."""
    variances: list[Array] = []
    for number in range(_MOST_SAMPLE_GAMES):
        game = Game(players, seed=0, rules=rules, number=number * players)
        while not game.is_over and len(variances) < _SAMPLE_CHOICES:
            moves = game.moves
            if len(moves) > 1:
                view = game.view()
                values = [[FEATURES[name](view, move) for name in names] for move in moves]
                variances.append(np.var(values, axis=0))
            game.play(max(moves, key=lambda move: move.is_double))
    table = np.array([*variances, np.ones(len(names))])
    # For rare features' sake, blend the spread over all turns with that where it is nonzero.
    turns_that_matter = np.count_nonzero(table > 0, axis=0)
    turns = np.sqrt(len(table) * turns_that_matter)
    return np.asarray(np.sqrt(table.sum(axis=0) / turns))
