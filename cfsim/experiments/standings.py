"""A tournament's figures, from the wins at each of its tables."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import msgspec
import numpy as np

from cfsim.arrays import Array
from cfsim.runs.scores import Measure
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
from cfsim.stats.paired import PairedSums, in_groups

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
    """Sums a tournament's tables up.

    A block is some tables that share their deals: all the tables, or else each alone.
    """

    def __init__(
        self, labels: Sequence[str], tables: Sequence[Sequence[int]], setup: Setup, same_deals: bool
    ) -> None:
        self._labels = labels
        self._setup = setup
        self._same_deals = same_deals
        count = len(labels)
        self._entrants = [list(dict.fromkeys(table)) for table in tables]
        self._seats = np.array([np.bincount(table, minlength=count) for table in tables])
        self._block_of = [0 if same_deals else table for table in range(len(tables))]
        self._won = np.zeros((GROUPS, len(tables), count))
        self._played = np.zeros((GROUPS, len(tables), 1))
        self._sums: dict[int, PairedSums] = {}
        """By block, measure and entrant."""
        self.deals = 0

    def add(self, deals: range, by_table: Iterable[Array]) -> None:
        """Count the next deals, from each table's `by_deal`. After Ctrl-C, none of them count."""
        won = self._won.copy()
        played = self._played.copy()
        sums = dict(self._sums)
        blocks = groupby(enumerate(by_table), lambda numbered: self._block_of[numbered[0]])
        for block, its_tables in blocks:
            # Blocks start in different groups, so that few deals at many tables fill them all.
            shifted = range(deals.start + block, deals.stop + block)
            members = self._members_of(block)
            in_block = np.zeros((len(Measure), len(members), len(deals)), np.int64)
            for table, values in its_tables:
                entrants = self._entrants[table]
                played[:, table, 0] += in_groups(shifted, np.ones(len(deals), int), GROUPS)
                won[:, table, entrants] += in_groups(shifted, values[Measure.WINS], GROUPS).T
                in_block[:, [members.index(entrant) for entrant in entrants]] += values
            new = PairedSums.apart(in_block)
            sums[block] = sums[block] + new if block in sums else new
        self._won = won
        self._played = played
        self._sums = sums
        self.deals = deals.stop

    def _members_of(self, block: int) -> list[int]:
        """List the entrants who play in a block."""
        return list(range(len(self._labels))) if self._same_deals else self._entrants[block]

    def figures(self, anchor: int | None) -> dict[str, Any]:
        """Give the fields of a tournament's data. `anchor` is the entrant to rate as zero."""
        won = self._won / self._setup.win_unit
        total = won.sum(axis=0)
        luck = won - total * self._played / self.deals
        left_out = np.maximum(total - luck[self._played.any(axis=(1, 2))], 0)
        strengths = ratings.luce_ratings(self._seats, total)
        ranks = self._ranks(strengths, total, left_out)
        rated = self._ratings(total, left_out, anchor)
        rows = [
            Rated(label, *ranks[entrant], rated[entrant], *self._means(entrant))
            for entrant, label in enumerate(self._labels)
        ]
        order = sorted(range(len(rows)), key=lambda entrant: -strengths[entrant])
        return {
            "strategies": [rows[entrant] for entrant in order],
            **self._head_to_head(total, left_out, order),
        }

    def _errors(self, left_out: Array) -> Array:
        return ratings.jackknife_error(left_out, min(self.deals, GROUPS))

    def _freedom(self, blocks: int) -> int:
        return min(blocks * (self.deals - 1), GROUPS - 1)

    def _blocks_shared(self) -> Array:
        """Count the blocks in which every two entrants meet."""
        sits = (self._seats > 0).astype(int)
        return np.asarray(np.clip(sits.T @ sits, 1, len(set(self._block_of))))

    def _means(self, entrant: int) -> tuple[Estimate, Estimate]:
        setup = self._setup
        seats = self._seats[:, entrant]
        places = {
            block: self._members_of(block).index(entrant)
            for block in self._sums
            if entrant in self._members_of(block)
        }

        def by_block(measure: Measure) -> list[Moments]:
            return [self._sums[block][measure, place].moments() for block, place in places.items()]

        seat_count = int(seats.sum())
        largest = setup.largest_score
        wins = pooled(by_block(Measure.WINS), seat_count * Measure.WINS.scale(setup))
        margins = pooled(by_block(Measure.MARGIN), seat_count * Measure.MARGIN.scale(setup))
        tables = np.count_nonzero(seats)
        events = setup.players * tables // len(places)
        win_rate = rate_interval(wins, 0, float(tables / seats.sum()), events=int(events))
        return win_rate, mean_interval(margins, -largest, largest, step=setup.small_difference)

    def _rating_freedom(self) -> int:
        return self._freedom(int(self._blocks_shared().diagonal().min()))

    def _ranks(self, strengths: Array, total: Array, left_out: Array) -> list[tuple[int, int]]:
        """Give the best and the worst rank that each entrant may hold."""
        again = np.array([ratings.luce_ratings(self._seats, wins) for wins in left_out])
        unseen = _unseen_error(self._seats, total)
        gap_errors = np.hypot(
            self._errors(again[:, :, None] - again[:, None]), np.hypot(unseen[:, None], unseen)
        )
        gaps = strengths[:, None] - strengths
        above = ratings.real_leads(gaps, gap_errors, self._rating_freedom(), ERROR)
        best = 1 + above.sum(axis=0)
        worst = len(strengths) - above.sum(axis=1)
        return list(zip(best.tolist(), worst.tolist(), strict=True))

    def _ratings(self, total: Array, left_out: Array, anchor: int | None) -> list[Estimate]:
        seats = self._seats
        group = ratings.comparable_group(seats, total, anchor)
        values = ratings.group_ratings(seats, total, group, anchor)
        again = np.array([ratings.group_ratings(seats, wins, group, anchor) for wins in left_out])
        unseen = _unseen_error(seats[:, group], total[:, group])
        if anchor is not None:
            unseen = np.hypot(unseen, unseen[group[:anchor].sum()])
        reaches = t_quantile(self._rating_freedom()) * np.hypot(self._errors(again), unseen)
        members = np.flatnonzero(group).tolist()
        found = dict(zip(members, map(_around, values, reaches), strict=True))
        if anchor is not None or len(members) == 1:  # zero by definition
            found[members[0] if anchor is None else anchor] = Estimate.exactly(0.0)
        by_deal = total / self._setup.players  # the games of a deal are not independent
        return [
            found.get(entrant)
            or ratings.rating_bound(seats, by_deal, group, values, entrant, ERROR)
            for entrant in range(len(group))
        ]

    def _head_to_head(self, total: Array, left_out: Array, order: list[int]) -> dict[str, Any]:
        share = self._shares(total)
        spread = self._errors(np.array([self._shares(wins) for wins in left_out]))
        blocks = self._blocks_shared()
        errors = np.hypot(spread, 1 / (self.deals * blocks))
        freedom = self._freedom(blocks.min())
        beats = ratings.real_leads(share - 0.5, errors, freedom, ERROR)
        reach = t_quantile(freedom)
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
        """Give the row's part, per seat, of the games that either of two won when they met."""
        when_met = (wins / np.maximum(self._seats, 1)).T @ (self._seats > 0)
        either = when_met + when_met.T
        return np.asarray(np.divide(when_met, either, np.full(either.shape, 0.5), where=either > 0))


def _unseen_error(seats: Array, wins: Array) -> Array:
    """Allow for results that never happened, such as a hopeless player's win.

    The jackknife cannot see those.
    """
    won = wins.sum(axis=0)
    played = wins.sum(axis=1) @ (seats > 0)
    return np.asarray(ratings.ELO_PER_LOG / (np.minimum(won, played - won) + 0.5))


def _around(value: float, reach: float) -> Estimate:
    return Estimate(float(value), float(value - reach), float(value + reach))
