"""Worths summed by deal, in memory that does not grow."""

import numpy as np

from cfsim.arrays import Array
from cfsim.runs.setup import Setup
from cfsim.stats.intervals import Estimate, Moments, mean_interval


class WorthSums:
    """For choices that fall into numbered groups."""

    def __init__(self, setup: Setup, groups: int) -> None:
        self._setup = setup
        self.deals = 0
        self._sums = np.zeros((4, groups), object)

    def add(self, deals: range, game: Array, group: Array, worth: Array) -> None:
        """All the choices of some deals."""
        groups = self._sums.shape[1]
        cells = (game // self._setup.players - deals.start) * groups + group
        by_deal = [
            np.bincount(cells, weights, len(deals) * groups).astype(np.int64).reshape(-1, groups)
            for weights in (worth, None)
        ]
        sums = [(each**power).sum(axis=0) for each in by_deal for power in (1, 2)]
        self._sums, self.deals = self._sums + np.array(sums).astype(object), self.deals + len(deals)

    def worth(self, group: int) -> Estimate:
        """In points a game."""
        players = self._setup.players
        most = 2.0 * self._setup.largest_score
        total, squares = self._sums[:2, group]
        moments = Moments(self.deals, total, squares, players * (players - 1))
        return mean_interval(moments, -most, most, step=self._setup.small_difference)

    def differed(self, group: int) -> bool:
        """Whether its choices changed the outcome of any deal."""
        return bool(self._sums[1, group])

    def times(self, group: int) -> Estimate:
        """How many such choices there are in a game."""
        rules = self._setup.rules
        (total, squares) = self._sums[2:, group]
        moments = Moments(self.deals, total, squares, self._setup.players)
        return mean_interval(moments, 0, rules.round_count * len(rules.tiles), step=1)

    def met(self) -> list[int]:
        return [group for group, count in enumerate(self._sums[2]) if count]
