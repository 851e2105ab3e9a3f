"""Which of a sweep's parameter values wins most, by paired differences on their common deals."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import msgspec
import numpy as np

from cfsim.arrays import Array
from cfsim.experiments.sweep_axes import Setting, setting_title
from cfsim.runs.scores import Measure, by_deal
from cfsim.runs.setup import Setup
from cfsim.stats.intervals import ERROR, mean_interval
from cfsim.stats.paired import PairedSums, in_groups

_GROUPS = 200  # deals are summed into this many groups, so that memory does not grow


class BestValue(msgspec.Struct):
    """The best of one strategy's parameter values, at one setting of everything else."""

    name: str
    at: str
    best: str
    as_good: list[str]
    worse: list[str]


class GroupedWins:
    """One table's wins by group of deals, kept until the other tables have been played."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._deals = 0
        self._wins = np.zeros((len(setup.labels), _GROUPS), np.int64)

    def add(self, deals: range, scores: Array) -> None:
        self._wins += in_groups(deals, by_deal(self._setup, deals, scores)[Measure.WINS], _GROUPS)
        self._deals = deals.stop

    def at(self, place: int) -> Array:
        """Return one seat's wins for the entrant at a place, in a unit that makes them integers."""
        entrant = self._setup.table[place]
        per_seat = self._setup.win_unit // self._setup.seats_of(entrant)
        return np.asarray(self._wins[entrant, : self._deals] * per_seat)


def best_values(
    settings: Sequence[Setting],
    wins: Sequence[GroupedWins],
    place_of: Mapping[str, int],
    names: Sequence[str],
) -> list[BestValue]:
    """Find the best values. `place_of` maps each swept parameter to its strategy's place."""
    found = []
    for place in dict.fromkeys(place_of.values()):
        rivals: dict[str, dict[str, Array]] = defaultdict(dict)
        for setting, table in zip(settings, wins, strict=False):
            own = {key: value for key, value in setting.items() if place_of.get(key) == place}
            rest = {key: value for key, value in setting.items() if key not in own}
            rivals[setting_title(rest)][setting_title(own)] = table.at(place)
        found += [
            _best_of(names[place], at, candidates)
            for at, candidates in rivals.items()
            if len(candidates) > 1
        ]
    return found


def _best_of(name: str, at: str, candidates: Mapping[str, Array]) -> BestValue:
    best, *others = sorted(candidates, key=lambda value: -candidates[value].sum())
    error = ERROR / len(others)  # Bonferroni's correction, since the best was picked from many
    found = BestValue(name, at, best, as_good=[], worse=[])
    for other in others:
        gap = PairedSums.of(np.array([candidates[best], candidates[other]])).difference(0, 1)
        if mean_interval(gap, -np.inf, np.inf, error, step=1).sign > 0:
            found.worse.append(other)
        else:
            found.as_good.append(other)
    return found
