"""How much each tuned number matters: what changes when it alone is lowered or raised."""

from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from cfsim.arrays import Array
from cfsim.errors import CfsimError
from cfsim.experiments.driver import Driver
from cfsim.runs import scores
from cfsim.runs.batches import Detail
from cfsim.runs.scores import Measure
from cfsim.runs.setup import Setup
from cfsim.stats.intervals import Estimate, Moments, mean_interval, rate_interval
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.training.evolution import Opponents, Tuner

_SHARE_OF_TUNING = 0.1  # of its games
_MOST_GAMES_PER_GAME = 25


class Probe(msgspec.Struct):
    """The result of changing one number of the tuned strategy."""

    parameter: str
    tuned: float
    tried: float
    change: Estimate
    """The objective with `tried` minus that with `tuned`, on the same deals."""
    games: int


def probes_near_best(driver: Driver[Any], tuner: Tuner, rivals: Opponents) -> list[Probe]:
    """Move each number down and up by half its size, or by the optimiser's first step if larger."""
    numbers = tuner.space.number_names
    affordable = _SHARE_OF_TUNING * tuner.candidates_played / (2 * len(numbers) + 1)
    games = rivals.games * int(np.clip(affordable, 1, _MOST_GAMES_PER_GAME))

    def play(strategy: BaseStrategy) -> tuple[Setup, Array]:
        table = driver.seat([strategy, *rivals.seats], apart=1)
        batches = table.play(range(table.setup.deals_for(games)), Detail.GAMES)
        parts = [_by_deal(table.setup, each.deals, each.scores, tuner) for each in batches]
        return table.setup, np.concatenate(parts)

    probes: list[Probe] = []
    with driver.until_stopped(2 * len(numbers), lambda: True, "variations"):
        setup, at_best = play(tuner.best)
        for place, tuned, tried, point in _variations(tuner):
            driver.bar.advance(1, "measuring how much each parameter matters")
            try:
                _, changed = play(tuner.at(point))
            except CfsimError:  # the strategy refuses this value, which must not cost the result
                continue
            change = _interval(changed - at_best, setup, tuner.objective)
            probes.append(Probe(numbers[place], tuned, tried, change, len(changed) * setup.players))
    return probes


def _variations(tuner: Tuner) -> Iterator[tuple[int, float, float, Array]]:
    """Yield a number's place, its tuned value, another value, and the point that has that one."""
    best = tuner.means[-1]
    for place, tuned in enumerate(tuner.space.numbers(best)):
        for direction in -1, 1:
            point = best.copy()
            point[place] += direction * max(abs(best[place]) / 2, 1)
            tried = tuner.space.numbers(point, scaled_like=best)[place]
            if tried != tuned:  # a count may be at its lowest already
                yield place, tuned, tried, point


def _by_deal(setup: Setup, deals: range, by_seat: Array, tuner: Tuner) -> Array:
    """Sum the first entrant's objective over the games of each deal, in whole units."""
    if tuner.objective == "score":
        is_own = scores.seat_entrants(setup, deals) == 0
        return np.asarray(-(by_seat * is_own).sum(axis=(0, 1), dtype=np.int64))
    measure = Measure.WINS if tuner.objective == "wins" else Measure.MARGIN
    return np.asarray(scores.by_deal(setup, deals, by_seat)[measure, 0])


def _interval(gaps: Array, setup: Setup, objective: str) -> Estimate:
    if objective == "wins":
        moments = Moments.of(gaps, Measure.WINS.scale(setup))
        share = rate_interval(moments, -1.0, 1.0, events=setup.players)
        return Estimate(*(100 * each for each in share))
    scale = setup.players if objective == "score" else Measure.MARGIN.scale(setup)
    most = 2.0 * setup.largest_score
    return mean_interval(Moments.of(gaps, scale), -most, most, step=setup.small_difference)
