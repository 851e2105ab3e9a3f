"""Which of a sweep's parameter values wins most, by paired differences on their common deals."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

import msgspec
import numpy as np

from cfsim.experiments.sweep_axes import Setting, setting_title
from cfsim.experiments.sweep_sums import SettingSums
from cfsim.experiments.sweep_tables import Lineup
from cfsim.stats.intervals import ERROR, mean_interval
from cfsim.stats.paired import PairedSums


class BestValue(msgspec.Struct):
    """The best of one strategy's parameter values, at one setting of everything else."""

    name: str
    at: str
    best: str
    as_good: list[str]
    worse: list[str]


def best_values(played: Iterable[tuple[Setting, SettingSums]], lineup: Lineup) -> list[BestValue]:
    rivals: dict[tuple[str, str], dict[str, SettingSums]] = defaultdict(dict)
    for setting, sums in played:
        owners = lineup.owners_at(setting)
        for name in (name for name in sums.names if name in owners.values()):
            own = {key: value for key, value in setting.items() if owners.get(key) == name}
            rest = {key: value for key, value in setting.items() if key not in own}
            rivals[name, setting_title(rest)][setting_title(own)] = sums
    contests = {key: values for key, values in rivals.items() if len(values) > 1}
    return [_best_of(*key, values, len(contests)) for key, values in contests.items()]


def _best_of(name: str, at: str, values: Mapping[str, SettingSums], contests: int) -> BestValue:
    unit = math.lcm(*(sums.seats[name] for sums in values.values()))  # so that wins stay integers
    wins = {
        value: sums.grouped_wins(name) * (unit // sums.seats[name])
        for value, sums in values.items()
    }
    best, *others = sorted(wins, key=lambda value: -wins[value].sum())
    # Bonferroni's correction, since the best was picked from many, and perhaps in many contests.
    error = ERROR / (len(others) * contests)
    found = BestValue(name, at, best, as_good=[], worse=[])
    for other in others:
        gap = PairedSums.of(np.array([wins[best], wins[other]])).difference(0, 1)
        if mean_interval(gap, -np.inf, np.inf, error, step=1).sign > 0:
            found.worse.append(other)
        else:
            found.as_good.append(other)
    return found
