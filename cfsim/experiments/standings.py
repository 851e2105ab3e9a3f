"""A tournament's figures, from the wins at each of its tables."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import msgspec
import numpy as np

from cfsim.arrays import Array
from cfsim.runs.setup import Setup
from cfsim.stats import ratings
from cfsim.stats.intervals import (
    ERROR,
    Estimate,
    Moments,
    mean_interval,
    pooled,
    rate_interval,
    t_quantile,
)

GROUPS = 50  # of deals, for the jackknife


class Rated(msgspec.Struct):
    name: str
    best_rank: int
    worst_rank: int
    rating: Estimate
    win_rate: Estimate
    margin: Estimate


class Meeting(msgspec.Struct):
    name: str
    against: str
    beats: bool
    share: Estimate


class Standings:
    """A block is some tables that share their deals: all the tables, or else each alone."""

    def __init__(
        self, labels: Sequence[str], tables: Sequence[Sequence[int]], setup: Setup, same_deals: bool
    ) -> None:
        self._labels, self._setup, count = labels, setup, len(labels)
        self._entrants = [list(dict.fromkeys(table)) for table in tables]
        self._seats = np.array([np.bincount(table, minlength=count) for table in tables])
        self._block_of = [0 if same_deals else table for table in range(len(tables))]
        self._won = np.zeros((GROUPS, len(tables), count))
        self._played = np.zeros((GROUPS, len(tables), 1))
        # By block and entrant: its wins, and its margins.
        self._sums: dict[tuple[int, int], tuple[Moments, Moments]] = {}
        self.deals = 0

    def add(self, deals: range, by_table: Iterable[tuple[Array, Array]]) -> None:
        """`by_table` yields each table's wins and margins by deal. All are counted, or none."""
        won, played, sums = self._won.copy(), self._played.copy(), dict(self._sums)
        blocks = groupby(enumerate(by_table), lambda numbered: self._block_of[numbered[0]])
        for block, its_tables in blocks:
            groups = (np.arange(deals.start, deals.stop) + block) % GROUPS
            in_block: dict[int, Any] = defaultdict(int)
            for table, (wins, margins) in its_tables:
                played[:, table, 0] += np.bincount(groups, minlength=GROUPS)
                for entrant, *rows in zip(self._entrants[table], wins, margins, strict=True):
                    in_block[entrant] += np.array(rows)
                    won[:, table, entrant] += np.bincount(groups, rows[0], GROUPS)
            for entrant, (wins, margins) in in_block.items():
                before = sums.get((block, entrant), (Moments(), Moments()))
                sums[block, entrant] = before[0] + Moments.of(wins), before[1] + Moments.of(margins)
        self._won, self._played, self._sums, self.deals = won, played, sums, deals.stop

    def figures(self) -> dict[str, Any]:
        won = self._won / self._setup.win_unit
        total = won.sum(axis=0)
        luck = won - total * self._played / self.deals
        left_out = np.maximum(total - luck[self._played.any(axis=(1, 2))], 0)
        rows = self._rows(total, left_out)
        order = sorted(range(len(rows)), key=lambda entrant: -rows[entrant].rating.value)
        return {
            "strategies": [rows[entrant] for entrant in order],
            **self._head_to_head(total, left_out, order),
        }

    def _errors(self, left_out: Array) -> Array:
        return ratings.jackknife_error(left_out, min(self.deals, GROUPS))

    def _freedom(self, blocks: int) -> int:
        return min(blocks * (self.deals - 1), GROUPS - 1)

    def _blocks_shared(self) -> Array:
        """For every two entrants, in how many blocks they meet."""
        sits = (self._seats > 0).astype(int)
        return np.asarray(np.clip(sits.T @ sits, 1, len(set(self._block_of))))

    def _means(self, entrant: int) -> tuple[Estimate, Estimate]:
        setup, seats = self._setup, self._seats[:, entrant]
        blocks = [sums for (_, who), sums in self._sums.items() if who == entrant]
        games, largest = int(seats.sum()) * setup.players, setup.largest_score
        wins = pooled([wins for wins, _ in blocks], games * setup.win_unit)
        margins = pooled([margins for _, margins in blocks], games * (setup.players - 1))
        tables = np.count_nonzero(seats)
        events = setup.players * tables // len(blocks)
        win_rate = rate_interval(wins, 0, float(tables / seats.sum()), events=int(events))
        return win_rate, mean_interval(margins, -largest, largest)

    def _rows(self, total: Array, left_out: Array) -> list[Rated]:
        rating = ratings.luce_ratings(self._seats, total)
        again = np.array([ratings.luce_ratings(self._seats, wins) for wins in left_out])
        # The jackknife cannot see results that never happened, such as a hopeless player's win.
        won, played = total.sum(axis=0), total.sum(axis=1) @ (self._seats > 0)
        unseen = ratings.ELO_PER_LOG / (np.minimum(won, played - won) + 0.5)
        errors = np.hypot(self._errors(again), unseen)
        gap_errors = np.hypot(
            self._errors(again[:, :, None] - again[:, None]), np.hypot(unseen[:, None], unseen)
        )
        freedom = self._freedom(int(self._blocks_shared().diagonal().min()))
        above = ratings.real_leads(rating[:, None] - rating, gap_errors, freedom, ERROR)
        reach = t_quantile(freedom) * errors
        best, worst = (1 + above.sum(axis=0)).tolist(), (len(rating) - above.sum(axis=1)).tolist()
        return [
            Rated(label, best[e], worst[e], _around(rating[e], reach[e]), *self._means(e))
            for e, label in enumerate(self._labels)
        ]

    def _head_to_head(self, total: Array, left_out: Array, order: list[int]) -> dict[str, Any]:
        share = self._shares(total)
        spread = self._errors(np.array([self._shares(wins) for wins in left_out]))
        blocks = self._blocks_shared()
        errors, freedom = np.hypot(spread, 1 / (self.deals * blocks)), self._freedom(blocks.min())
        beats, reach = ratings.real_leads(share - 0.5, errors, freedom, ERROR), t_quantile(freedom)
        ends = np.clip([share, share - reach * errors, share + reach * errors], 0, 1)
        cells = [
            Meeting(
                self._labels[a],
                self._labels[b],
                bool(beats[a, b]),
                Estimate(*ends[:, a, b].tolist()),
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
