"""A strategy's parameters as a point that an optimiser can move, in steps of about 1."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from cfsim.arrays import Array
from cfsim.errors import CfsimError
from cfsim.features import FEATURES
from cfsim.game.game import Game
from cfsim.game.rules import Rules

LARGEST_QUICK_WEIGHT = 4095  # whole weights up to this are summed as ints, at twice the speed
_SAMPLE_CHOICES = 600


def is_array(value: Any) -> bool:
    """Whether it is a list, tuple or array of numbers, which can be tuned."""
    if type(value) is np.ndarray:
        return value.size > 0 and value.dtype.kind in "iuf"
    return type(value) in (list, tuple) and bool(value) and {*map(type, value)} <= {int, float}


def array_like(default: Any, value: Any, what: str) -> Any:
    """Typed as "[1 2.5 3]" or listed in a file, it becomes what the default is."""
    if isinstance(value, str):
        try:
            value = [float(word) for word in re.findall(r"[^\s,\[\]()]+", value)]
        except ValueError:
            raise CfsimError(
                f'{what} must be numbers, as in "[1 2.5 3]", not {value!r:.40}.'
            ) from None
        value = (
            np.reshape(value, np.shape(default)).tolist()
            if len(value) == np.size(default)
            else value
        )
    if type(value) is not list or type(default) is list:
        return value
    return np.array(value) if type(default) is np.ndarray else tuple(value)


class Space:
    """Each number moves in steps of half its size. An int stays one, unless it is in an array."""

    def __init__(self, params: Mapping[str, Any], ints_are_counts: bool = False) -> None:
        self._params = params
        self._ints_are_counts = ints_are_counts
        self.names = list(params)
        values = np.concatenate([np.ravel(value) for value in params.values()]).astype(float)
        self.steps = np.maximum(np.abs(values) / 2, 1.0)
        self.start = values / self.steps

    def at(self, point: Array) -> dict[str, Any]:
        values = iter((point * self.steps).tolist())
        found = {}
        for name, default in self._params.items():
            own = [self._fitted(name, value) for value in islice(values, np.size(default))]
            found[name] = np.reshape(own, np.shape(default)).tolist()
        return found

    def _fitted(self, name: str, value: float) -> float:
        if not isinstance(self._params[name], int):
            return float(f"{value:.4g}")
        return max(round(value), 1) if self._ints_are_counts else round(value)


class WeightSpace(Space):
    """Weights move in steps that change the choice of move about equally.

    Only their ratios matter, so they are scaled to whole numbers, which play quicker.
    """

    def __init__(self, weights: Mapping[str, float], rules: Rules, players: int) -> None:
        super().__init__(weights)
        self.steps = 1 / _spreads(self.names, rules, players)
        point = np.array(list(weights.values())) / self.steps
        size = np.linalg.norm(point)
        self.start = point * (4 * len(point) ** 0.5 / size) if size else point

    def at(self, point: Array) -> dict[str, Any]:
        weights = point * self.steps
        whole = np.round(weights * LARGEST_QUICK_WEIGHT / (np.abs(weights).max() or 1)) + 0.0
        return dict(zip(self.names, whole.tolist(), strict=True))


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
