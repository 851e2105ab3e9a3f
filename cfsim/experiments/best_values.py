"""Which of a sweep's parameter values wins most, by paired differences on their common deals."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from cfsim.arrays import Array
from cfsim.runs.columns import by_deal
from cfsim.runs.setup import Setup
from cfsim.stats.intervals import ERROR, Moments, mean_interval

_GROUPS = 200  # of deals, which keeps the memory flat


class Contest(msgspec.Struct):
    """Between the values of one strategy's parameters, at one setting of everything else."""

    name: str
    at: str
    best: str
    as_good: list[str]
    worse: list[str]

    def __str__(self) -> str:
        text = f"{self.name}{self.at and f' at {self.at}'} wins most with {self.best}"
        if not self.as_good:
            return f"{text}, and surely less with every other value."
        text += f", but that cannot be told from {' or '.join(self.as_good)}."
        return text + (" It surely wins less with the rest." if self.worse else "")


class GroupedWins:
    """One table's wins, by entrant and group of deals."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self.deals = 0
        self._wins = np.zeros((len(setup.labels), _GROUPS), np.int64)

    def add(self, deals: range, scores: Array) -> None:
        groups = np.arange(deals.start, deals.stop) % _GROUPS
        self.deals = deals.stop
        for total, row in zip(self._wins, by_deal(self._setup, deals, scores)[0], strict=True):
            total += np.bincount(groups, row, _GROUPS).astype(np.int64)

    def at(self, place: int) -> Array:
        """Per seat, for the entrant at that place, in a unit that makes them whole."""
        entrant = self._setup.table[place]
        per_seat = self._setup.win_unit // self._setup.seats_of(entrant)
        return np.asarray(self._wins[entrant, : self.deals] * per_seat)


def best_values(
    grid: Sequence[Mapping[str, Any]],
    wins: Sequence[GroupedWins],
    place_of: Mapping[str, int],
    names: Sequence[str],
) -> list[Contest]:
    """`place_of` gives, for each parameter that is swept, the place of the strategy that has it."""
    found = []
    for place in dict.fromkeys(place_of.values()):
        contests: dict[str, dict[str, Array]] = defaultdict(dict)
        for point, table in zip(grid, wins, strict=False):
            own = [f"{key}={value}" for key, value in point.items() if place_of.get(key) == place]
            rest = [f"{key}={value}" for key, value in point.items() if place_of.get(key) != place]
            contests[", ".join(rest)][", ".join(own)] = table.at(place)
        found += [
            Contest(names[place], setting, *_best_of(candidates))
            for setting, candidates in contests.items()
            if len(candidates) > 1
        ]
    return found


def _best_of(candidates: Mapping[str, Array]) -> tuple[str, list[str], list[str]]:
    best, *others = sorted(candidates, key=lambda value: -candidates[value].sum())
    error = ERROR / len(others)  # the best of many has had many chances to look good
    leads = {value: Moments.of(candidates[best] - candidates[value]) for value in others}
    close = [v for v in others if mean_interval(leads[v], -np.inf, np.inf, error, step=1).sign <= 0]
    return best, close, [value for value in others if value not in close]
