"""A tournament's statistics, from the wins at each of its tables."""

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

GROUPS = 50  # the jackknife leaves out one of this many groups of deals at a time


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
    """Accumulates the results of a tournament's tables.

    Tables with the same seed play the same deals, so their results are not independent. They form
    one block, and must be listed together.
    """

    def __init__(
        self, labels: Sequence[str], tables: Sequence[Sequence[int]], setups: Sequence[Setup]
    ) -> None:
        self._labels = labels
        self._setup = setups[0]
        count = len(labels)
        self._entrants = [list(dict.fromkeys(table)) for table in tables]
        self._seats = np.array([np.bincount(table, minlength=count) for table in tables])
        block_of_seed: dict[int, int] = {}
        self._block_of = [block_of_seed.setdefault(s.seed, len(block_of_seed)) for s in setups]
        self._members: dict[int, list[int]] = {}
        """The entrants who play in each block."""
        for block, entrants in zip(self._block_of, self._entrants, strict=True):
            self._members[block] = sorted({*self._members.get(block, []), *entrants})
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
            # Blocks start in different groups, so that no group is empty in a short run.
            shifted = range(deals.start + block, deals.stop + block)
            members = self._members[block]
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

    def figures(self, anchor: int | None) -> dict[str, Any]:
        """Return the fields of a tournament's data. `anchor` is the entrant to rate as zero."""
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
            block: self._members[block].index(entrant)
            for block in self._sums
            if entrant in self._members[block]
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
        """Return the best and the worst rank that each entrant may hold."""
        again = np.array([ratings.luce_ratings(self._seats, wins) for wins in left_out])
        rare = _rare_event_error(self._seats, total)
        gap_errors = np.hypot(
            self._errors(again[:, :, None] - again[:, None]), np.hypot(rare[:, None], rare)
        )
        gaps = strengths[:, None] - strengths
        above = ratings.significant_leads(gaps, gap_errors, self._rating_freedom(), ERROR)
        best = 1 + above.sum(axis=0)
        worst = len(strengths) - above.sum(axis=1)
        return list(zip(best.tolist(), worst.tolist(), strict=True))

    def _ratings(self, total: Array, left_out: Array, anchor: int | None) -> list[Estimate]:
        seats = self._seats
        group = ratings.comparable_group(seats, total, anchor)
        values = ratings.group_ratings(seats, total, group, anchor)
        again = np.array([ratings.group_ratings(seats, wins, group, anchor) for wins in left_out])
        rare = _rare_event_error(seats[:, group], total[:, group])
        if anchor is not None:
            rare = np.hypot(rare, rare[group[:anchor].sum()])
        half_widths = t_quantile(self._rating_freedom()) * np.hypot(self._errors(again), rare)
        members = np.flatnonzero(group).tolist()
        found = dict(zip(members, map(_around, values, half_widths), strict=True))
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
        beats = ratings.significant_leads(share - 0.5, errors, freedom, ERROR)
        quantile = t_quantile(freedom)
        ends = np.clip([share, share - quantile * errors, share + quantile * errors], 0, 1)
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
        """Return, for each pair, the row's share per seat of the games that either one won."""
        when_met = (wins / np.maximum(self._seats, 1)).T @ (self._seats > 0)
        either = when_met + when_met.T
        return np.asarray(np.divide(when_met, either, np.full(either.shape, 0.5), where=either > 0))


def _rare_event_error(seats: Array, wins: Array) -> Array:
    """Return extra error for results too rare to have occurred, such as a hopeless player's win.

    The jackknife cannot account for those.
    """
    won = wins.sum(axis=0)
    played = wins.sum(axis=1) @ (seats > 0)
    return np.asarray(ratings.ELO_PER_LOG / (np.minimum(won, played - won) + 0.5))


def _around(value: float, half_width: float) -> Estimate:
    return Estimate(float(value), float(value - half_width), float(value + half_width))
