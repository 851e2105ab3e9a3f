"""The worths of choices, summed by deal in constant memory."""

import numpy as np

from cfsim.arrays import Array
from cfsim.runs.scores import Measure
from cfsim.runs.setup import Setup
from cfsim.stats.intervals import Estimate, mean_interval
from cfsim.stats.paired import PairedSums


class WorthSums:
    """Sums the worths of choices that fall into numbered groups, and counts them."""

    def __init__(self, setup: Setup, groups: int) -> None:
        self._setup = setup
        self._groups = groups
        self._worths = PairedSums.empty(groups, 1)
        self._counts = PairedSums.empty(groups, 1)

    def add(self, deals: range, game: Array, group: Array, worth: Array) -> None:
        """Count all the choices of some deals."""
        shape = self._groups, len(deals)
        deal = game // self._setup.players - deals.start
        cells = np.ravel_multi_index((group, deal), shape)
        size = self._groups * len(deals)
        self._worths += PairedSums.apart(np.bincount(cells, worth, size).reshape(shape))
        self._counts += PairedSums.apart(np.bincount(cells, None, size).reshape(shape))

    def worth(self, group: int) -> Estimate:
        """Estimate what a group's choices are worth, in points a game."""
        most = 2.0 * self._setup.largest_score
        moments = self._worths[group].moments(scale=Measure.MARGIN.scale(self._setup))
        return mean_interval(moments, -most, most, step=self._setup.small_difference)

    def differed(self, group: int) -> bool:
        """Return whether a group's choices changed the outcome of any deal."""
        return not self._worths[group].moments().is_all_zero

    def times(self, group: int) -> Estimate:
        """Estimate how many of a group's choices there are in a game."""
        rules = self._setup.rules
        moments = self._counts[group].moments(scale=self._setup.players)
        return mean_interval(moments, 0, rules.round_count * len(rules.tiles), step=1)

    def met(self) -> list[int]:
        """List the groups that have had a choice."""
        return [group for group in range(self._groups) if self._counts.totals[group, 0]]
