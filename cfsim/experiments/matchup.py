"""Candidates on the same deals: each in the same seat against a field, or two head to head."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cfsim.arrays import Array
from cfsim.experiments.driver import Driver
from cfsim.results.figures import Standing
from cfsim.results.finding import ExperimentData
from cfsim.results.tables import TableGames
from cfsim.runs.batches import in_parts
from cfsim.runs.scores import Measure
from cfsim.runs.setup import Setup
from cfsim.stats.intervals import ERROR, Estimate, Moments, mean_interval, rate_interval
from cfsim.stats.paired import PairedSums
from cfsim.stats.stopping import confidence_sequence
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.lookup.names import distinct_labels, numbered

_MOST_SUMS_AT_ONCE = 2**19  # deals times candidates
_PSEUDO_DEVIATION = 1 / 30  # as a share of the largest possible score; see `confidence_sequence`


class PairData(ExperimentData, kw_only=True):
    """What an experiment on two candidates reports. A lead is the first minus the second."""

    field: list[str]
    strategies: list[Standing]
    win_rate_lead: Estimate
    margin_lead: Estimate
    differed: bool = True
    """Whether their margins differed on any deal."""


class PairedResults:
    """Estimates candidates' results, and the differences between them, from the same deals.

    `mirrors` says for each candidate whether its field is only copies of itself. It is None if two
    candidates play each other. If it `may_stop_early`, its intervals stay valid however often they
    are checked.
    """

    def __init__(
        self,
        setup: Setup,
        labels: Sequence[str],
        mirrors: Sequence[bool] | None,
        *,
        may_stop_early: bool = False,
    ) -> None:
        self.setup = setup
        self.labels = labels
        self._mirrors = mirrors
        self._has_field = mirrors is not None
        self._may_stop_early = may_stop_early
        self._sums = PairedSums.empty(len(Measure), len(labels))

    @property
    def deals(self) -> int:
        return self._sums.deals

    def add(self, by_table: Sequence[Array]) -> None:
        """Count the next deals, from each table's `by_deal`."""
        self._sums += self._sums_of(by_table)

    def _sums_of(self, by_table: Sequence[Array]) -> PairedSums:
        if self._has_field:
            return PairedSums.of(np.stack([table[:, 0] for table in by_table], axis=1))
        return PairedSums.of(by_table[0])

    def figure(self, measure: Measure, candidate: int = 0, error: float = ERROR) -> Estimate:
        """Estimate a candidate's win rate, or its margin."""
        moments = self._sums[measure].moments(candidate, measure.scale(self.setup))
        is_mirror = self._mirrors and self._mirrors[candidate]
        if is_mirror and not moments.scatter and not self._may_stop_early:
            # It plays only copies of itself, so it wins exactly an even share.
            return Estimate.exactly(1 / self.setup.players if measure is Measure.WINS else 0.0)
        return self._interval(measure, moments, error, least_rate=0.0)

    def lead(self, measure: Measure, a: int = 0, b: int = 1, error: float = ERROR) -> Estimate:
        """Estimate how far candidate a is ahead of candidate b."""
        return self._interval(measure, self._gap(measure, a, b), error, least_rate=-1.0)

    def differed(self, a: int = 0, b: int = 1) -> bool:
        """Return whether two candidates' margins differed on any deal."""
        return not self._gap(Measure.MARGIN, a, b).is_all_zero

    def ranked(self, measure: Measure) -> list[int]:
        """List the candidates, best first."""
        totals = self._sums[measure].totals
        return sorted(range(len(totals)), key=lambda candidate: -totals[candidate])

    def standing(self, candidate: int, error: float = ERROR) -> Standing:
        win_rate = self.figure(Measure.WINS, candidate, error)
        margin = self.figure(Measure.MARGIN, candidate, error)
        return Standing(self.labels[candidate], win_rate, margin)

    def pair_figures(self, error: float = ERROR) -> dict[str, Any]:
        """Return the fields of a `PairData`."""
        return {
            "strategies": [self.standing(0, error), self.standing(1, error)],
            "win_rate_lead": self.lead(Measure.WINS, error=error),
            "margin_lead": self.lead(Measure.MARGIN, error=error),
            "differed": self.differed(),
        }

    def _gap(self, measure: Measure, a: int, b: int) -> Moments:
        sums = self._sums[measure]
        scale = measure.scale(self.setup)
        if measure is Measure.MARGIN and not self._has_field:
            return sums.moments(a, scale)  # head to head, a's margin is its lead already
        return sums.difference(a, b, scale)

    def _interval(
        self, measure: Measure, moments: Moments, error: float, least_rate: float
    ) -> Estimate:
        setup = self.setup
        if measure is Measure.WINS:
            if self._may_stop_early:
                half_the_range = (1 - least_rate) / 2
                return confidence_sequence(moments, least_rate, 1.0, error, half_the_range)
            return rate_interval(moments, least_rate, 1.0, error, events=setup.players)
        most = 2.0 * setup.largest_score
        if self._may_stop_early:
            deviation = setup.largest_score * _PSEUDO_DEVIATION
            return confidence_sequence(moments, -most, most, error, deviation)
        return mean_interval(moments, -most, most, error, step=setup.small_difference)


class Matchup(PairedResults):
    """Plays candidates against a field. Without a field, the two candidates play each other."""

    def __init__(
        self,
        driver: Driver[Any],
        candidates: Sequence[BaseStrategy],
        field: Sequence[BaseStrategy],
        *,
        seed: int | None = None,
        may_stop_early: bool = False,
    ) -> None:
        if field:
            self.tables = [driver.seat([each, *field], seed=seed, apart=1) for each in candidates]
        else:
            self.tables = [driver.seat(candidates, seed=seed, apart=2)]
        mirrors = [table.is_mirror for table in self.tables] if field else None
        labels = distinct_labels(candidates)
        super().__init__(self.tables[0].setup, labels, mirrors, may_stop_early=may_stop_early)

    @property
    def games_a_deal(self) -> int:
        return self.setup.players * len(self.tables)

    def play_to(self, deals: int) -> None:
        """Continue until there are this many deals. After Ctrl-C, none of the new ones count."""
        sums = self._sums
        for part in in_parts(range(self.deals, deals), _MOST_SUMS_AT_ONCE // len(self.labels)):
            sums += self._sums_of([table.by_deal(part) for table in self.tables])
        self._sums = sums

    def games(self) -> list[TableGames]:
        """Offer the games so far to a result. The tables must have been traced."""
        if not self._has_field:
            return [self.tables[0].games(self.deals, self.labels)]
        return [
            table.games(self.deals, numbered([label, *table.setup.labels[1:]]))
            for label, table in zip(self.labels, self.tables, strict=True)
        ]
