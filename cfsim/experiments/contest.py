"""Many candidates, each in the same seat and on the same deals against one field."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cfsim.experiments.driver import Driver
from cfsim.game.rules import Rules
from cfsim.runs.batches import in_parts
from cfsim.stats.intervals import ERROR, Estimate, Moments, mean_interval, rate_interval
from cfsim.strategies.base import BaseStrategy

_DEALS_AT_ONCE = 2**14  # keeps the sums of products within 64 bits


class Contest:
    """A measure is "win_rate" or "margin"."""

    def __init__(
        self,
        driver: Driver[Any],
        candidates: Sequence[BaseStrategy],
        field: Sequence[BaseStrategy],
        *,
        seed: int | None = None,
        rules: Rules | None = None,
    ) -> None:
        self.tables = [driver.seat([each, *field], rules, seed, apart=1) for each in candidates]
        self.setup = self.tables[0].setup
        self.deals = 0
        count = len(candidates)
        self._sums = np.zeros((2, count), object)
        self._products = np.zeros((2, count, count), object)

    def play_to(self, deals: int) -> None:
        for part in in_parts(range(self.deals, deals), _DEALS_AT_ONCE):
            found = np.array([[own[0] for own in table.by_deal(part)] for table in self.tables])
            found = found.transpose(1, 0, 2)
            if np.abs(found).max() >= 2**24:
                found = found.astype(object)
            sums = found.sum(axis=2)
            products = np.array([each @ each.T for each in found])
            self._sums, self._products = (
                self._sums + sums.astype(object),
                self._products + products.astype(object),
            )
            self.deals = part.stop

    def moments(self, measure: str, a: int, b: int | None = None) -> Moments:
        """Of candidate a, less those of candidate b."""
        plane = int(measure == "margin")
        players = self.setup.players
        factors = np.zeros(len(self.tables), object)
        factors[a] += 1
        if b is not None:
            factors[b] -= 1
        scale = players * (players - 1 if plane else self.setup.win_unit)
        squares = factors @ self._products[plane] @ factors
        return Moments(self.deals, factors @ self._sums[plane], squares, scale)

    def lead(self, measure: str, a: int, b: int | None = None, error: float = ERROR) -> Estimate:
        """With no b, it is simply a's own figure."""
        moments = self.moments(measure, a, b)
        most = 2.0 * self.setup.largest_score
        if b is None and (exact := self.tables[a].even_share(measure, moments)):
            return exact
        if measure == "margin":
            return mean_interval(moments, -most, most, error, step=self.setup.small_difference)
        return rate_interval(moments, 0 if b is None else -1, 1, error, events=self.setup.players)

    def differed(self, a: int, b: int) -> bool:
        """Whether two candidates' margins differed on any deal."""
        return not self.moments("margin", a, b).is_all_zero

    def ranked(self, measure: str) -> list[int]:
        return sorted(range(len(self.tables)), key=lambda k: -self.moments(measure, k).total)
