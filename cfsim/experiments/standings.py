"""A tournament's figures, from the wins at each of its tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cfsim.engine.playing import Array
from cfsim.runs.setup import Setup
from cfsim.stats import ratings
from cfsim.stats.intervals import ERROR, Estimate, Moments, mean_interval, rate_interval, t_quantile

GROUPS = 50  # of deals, for the jackknife


class Standings:
    def __init__(
        self, labels: Sequence[str], tables: Sequence[Sequence[int]], setup: Setup
    ) -> None:
        self._labels, self._setup, count = labels, setup, len(labels)
        self._entrants = [list(dict.fromkeys(table)) for table in tables]
        self._seats = np.array([np.bincount(table, minlength=count) for table in tables])
        self._won = np.zeros((GROUPS, len(tables), count))
        self._wins, self._margins = [Moments()] * count, [Moments()] * count
        self.deals = 0

    def add(self, deals: range, by_table: Any) -> None:
        """`by_table` yields each table's wins and margins by deal. All are counted, or none."""
        wins, margins = np.zeros((2, len(self._labels), len(deals)), np.int64)
        won, group = self._won.copy(), np.arange(deals.start, deals.stop) % GROUPS
        for table, (table_wins, table_margins) in enumerate(by_table):
            wins[self._entrants[table]] += table_wins
            margins[self._entrants[table]] += table_margins
            for entrant, row in zip(self._entrants[table], table_wins, strict=True):
                won[:, table, entrant] += np.bincount(group, row, GROUPS) / self._setup.win_unit
        games = int(self._seats[:, 0].sum()) * self._setup.players
        scales = games * self._setup.win_unit, games * (self._setup.players - 1)
        self._wins, self._margins, self._won, self.deals = (
            [m + Moments.of(row, scales[0]) for m, row in zip(self._wins, wins, strict=True)],
            [m + Moments.of(row, scales[1]) for m, row in zip(self._margins, margins, strict=True)],
            won,
            deals.stop,
        )

    def figures(self) -> dict[str, Any]:
        total = self._won.sum(axis=0)
        left_out = total - self._won[: min(self.deals, GROUPS)]
        rows = self._rows(total, left_out)
        order = sorted(range(len(rows)), key=lambda entrant: -rows[entrant]["rating"])
        return {
            "strategies": [rows[entrant] for entrant in order],
            **self._head_to_head(total, left_out, order),
        }

    def _rows(self, total: Array, left_out: Array) -> list[dict[str, Any]]:
        rating = ratings.luce_ratings(self._seats, total)
        again = np.array([ratings.luce_ratings(self._seats, wins) for wins in left_out])
        # The jackknife cannot see results that never happened, such as a hopeless player's win.
        won, played = total.sum(axis=0), total.sum(axis=1) @ (self._seats > 0)
        unseen = ratings.ELO_PER_LOG / (np.minimum(won, played - won) + 0.5)
        errors = np.hypot(ratings.jackknife_error(again), unseen)
        gap_errors = np.hypot(
            ratings.jackknife_error(again[:, :, None] - again[:, None]),
            np.hypot(unseen[:, None], unseen),
        )
        above = ratings.real_leads(rating[:, None] - rating, gap_errors, len(again) - 1, ERROR)
        reach, largest = t_quantile(len(again) - 1) * errors, self._setup.largest_score
        return [
            {
                "name": label,
                "best_rank": 1 + int(above[:, e].sum()),
                "worst_rank": len(rating) - int(above[e].sum()),
                **_around(rating[e], reach[e]).named("rating"),
                **rate_interval(self._wins[e]).named("win_rate"),
                **mean_interval(self._margins[e], -largest, largest).named("margin"),
            }
            for e, label in enumerate(self._labels)
        ]

    def _head_to_head(self, total: Array, left_out: Array, order: list[int]) -> dict[str, Any]:
        share = self._shares(total)
        spread = ratings.jackknife_error(np.array([self._shares(wins) for wins in left_out]))
        errors, freedom = np.hypot(spread, 1 / self.deals), len(left_out) - 1
        beats, reach = ratings.real_leads(share - 0.5, errors, freedom, ERROR), t_quantile(freedom)
        cells = [
            {"name": self._labels[a], "against": self._labels[b], "beats": bool(beats[a, b])}
            | Estimate(*np.clip(_around(share[a, b], reach * errors[a, b]), 0, 1).tolist()).named(
                "share"
            )
            for a in order
            for b in order
            if a != b
        ]
        cycles = [[self._labels[entrant] for entrant in cycle] for cycle in ratings.cycles(beats)]
        return {"head_to_head": cells, "cycles": cycles}

    def _shares(self, wins: Array) -> Array:
        """Of the games that either of two won at a table they shared, the row's part, per seat."""
        when_met = (wins / np.maximum(self._seats, 1)).T @ (self._seats > 0)
        either = when_met + when_met.T
        return np.asarray(np.divide(when_met, either, np.full(either.shape, 0.5), where=either > 0))


def _around(value: float, reach: float) -> Estimate:
    return Estimate(float(value), float(value - reach), float(value + reach))
