"""One setting of a sweep: each strategy's results, over tables that play the same deals."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from cfsim.arrays import Array
from cfsim.experiments.driver import Table
from cfsim.experiments.sweep_tables import Seating
from cfsim.results.figures import ScoredStanding
from cfsim.runs.batches import in_parts
from cfsim.runs.scores import Measure, by_deal
from cfsim.stats.intervals import ERROR, Estimate, Moments, mean_interval, rate_interval
from cfsim.stats.paired import PairedSums, in_groups
from cfsim.strategies.lookup.names import numbered

_SCORE = len(Measure)  # the series after the wins and the margins
_MOST_SUMS_AT_ONCE = 2**19  # deals times seats or strategies
_GROUPS = 200  # deals are summed into this many groups, so that memory does not grow


class SettingSums:
    """A strategy's observation is its sum over all the tables on one deal.

    So intervals allow for the luck that the tables share, and differences are paired.
    """

    def __init__(self, tables: Sequence[Table], seatings: Sequence[Seating]) -> None:
        self.tables = tables
        self.setup = tables[0].setup
        self.names_at: list[Sequence[str]] = []
        """For each table, the name of each entrant."""
        self.seats = Counter[str]()
        """How many seats each reported strategy has, at all the tables together."""
        self._reported_at: list[Sequence[str]] = []
        self._among_copies = set()
        for table, seating in zip(tables, seatings, strict=True):
            places = map(table.setup.table.index, range(len(table.setup.labels)))
            names = numbered([seating.names[place] for place in places])
            self.names_at.append(names)
            self._reported_at.append(names if seating.reports_field else names[:1])
            for entrant, name in enumerate(self._reported_at[-1]):
                self.seats[name] += table.setup.seats_of(entrant)
            if table.is_mirror and not seating.reports_field:
                self._among_copies.add(names[0])
        self.names = list(self.seats)
        self._sums = PairedSums.empty(_SCORE + 1, len(self.names))
        self._grouped_wins = np.zeros((len(self.names), _GROUPS), np.int64)

    @property
    def games_a_deal(self) -> int:
        return self.setup.players * len(self.tables)

    def play(self, deals: int) -> None:
        for table in self.tables:
            if table.store:
                table.fill_store(deals)
        size = _MOST_SUMS_AT_ONCE // max(len(self.names), self.setup.players)
        for part in in_parts(range(deals), size):
            values = np.zeros((_SCORE + 1, len(self.names), len(part)), np.int64)
            for table, names in zip(self.tables, self._reported_at, strict=True):
                rows = list(map(self.names.index, names))
                values[:, rows] += _by_deal(table, part)[:, : len(rows)]
            self._sums += PairedSums.of(values)
            self._grouped_wins += in_groups(part, values[Measure.WINS], _GROUPS)

    def grouped_wins(self, name: str) -> Array:
        """Return a strategy's wins at all its seats, in each group of deals."""
        return np.asarray(self._grouped_wins[self.names.index(name), : self._sums.deals])

    def standing(self, name: str) -> ScoredStanding:
        most = self.setup.largest_score
        step = self.setup.small_difference
        margins = self._moments(Measure.MARGIN, name)
        margin = mean_interval(margins, -most, most, step=step)
        score = mean_interval(self._moments(_SCORE, name), 0, most, step=step)
        if name in self._among_copies and margins.is_all_zero:
            even_share = Estimate.exactly(1 / self.setup.players)
            return ScoredStanding(name, even_share, Estimate.exactly(0.0), score)
        return ScoredStanding(name, self._win_rate(name), margin, score)

    def best(self, settings: int) -> str | None:
        """Name the strategy that wins significantly more often than each of the others, if any."""
        best, *others = sorted(self.names, key=lambda name: -self._moments(Measure.WINS, name).mean)
        if not others:
            return None
        error = ERROR / (len(others) * settings)  # Bonferroni's correction
        return best if all(self._lead(best, other, error).sign > 0 for other in others) else None

    def versus_even_share(self, settings: int) -> int:
        """Return 1 or -1 if the first strategy wins significantly more or less than its share."""
        rate = self._win_rate(self.names[0], ERROR / settings)
        even_share = 1 / self.setup.players
        return int(rate.low > even_share) - int(rate.high < even_share)

    def differed(self) -> bool:
        """Return whether the strategies' margins differed on any deal."""
        first, *others = self.names
        gaps = (self._difference(Measure.MARGIN, first, other) for other in others)
        return not others or not all(gap.is_all_zero for gap in gaps)

    def _win_rate(self, name: str, error: float = ERROR) -> Estimate:
        moments = self._moments(Measure.WINS, name)
        return rate_interval(moments, 0, self._most_wins(name), error, events=self.setup.players)

    def _lead(self, a: str, b: str, error: float) -> Estimate:
        limits = -self._most_wins(b), self._most_wins(a)
        moments = self._difference(Measure.WINS, a, b)
        return rate_interval(moments, *limits, error, events=self.setup.players)

    def _most_wins(self, name: str) -> float:
        """Return the highest possible win rate per seat, as `Figures.win_rate` limits it."""
        if self.seats[name] == self.games_a_deal:
            return 1.0
        return sum(name in names for names in self._reported_at) / self.seats[name]

    def _scale(self, series: int) -> int:
        return self.setup.players if series == _SCORE else Measure(series).scale(self.setup)

    def _moments(self, series: int, name: str) -> Moments:
        scale = self._scale(series) * self.seats[name]
        return self._sums[series].moments(self.names.index(name), scale)

    def _difference(self, series: int, a: str, b: str) -> Moments:
        factors = {a: self.seats[b], b: -self.seats[a]}
        scale = self._scale(series) * self.seats[a] * self.seats[b]
        return self._sums[series].combination([factors.get(name, 0) for name in self.names], scale)


def _by_deal(table: Table, deals: range) -> Array:
    """Return each entrant's wins, margins and scores. The axes are those, entrant and deal."""
    setup = table.setup
    parts = []
    for part, scores in table.scores(deals):
        wins, margins = by_deal(setup, part, scores)
        # In each game, a seat's margin is the table's total minus `players` times its own score.
        totals = np.outer(np.bincount(setup.table), scores.sum(axis=(0, 1), dtype=np.int64))
        parts.append([wins, margins, (totals - margins) // setup.players])
    return np.concatenate(parts, axis=-1)
