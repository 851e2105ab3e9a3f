"""The figures of a run with their intervals, from its tally."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cfsim.game.rules import finish_penalty
from cfsim.runs import tally as measures
from cfsim.runs.setup import Setup
from cfsim.runs.tally import BY_ROUND, SCORE, WINS, Tally
from cfsim.stats.intervals import ERROR, Estimate, mean_interval, rate_interval

Row = dict[str, Any]

_NOTHING = Estimate(0.0, 0.0, 0.0)
POINTS = {
    "pips": measures.PIPS,
    "double_blank": measures.BLANK_POINTS,
    "double_finish": measures.FINISH_POINTS,
}
ROUND_RATES = {
    "rounds_won": measures.ROUNDS_WON,
    "rounds_out": measures.ROUNDS_OUT,
    "rounds_blocked": measures.ROUNDS_BLOCKED,
}


@dataclass(frozen=True)
class Figures:
    """Everything is per seat and game."""

    setup: Setup
    tally: Tally

    @property
    def causes(self) -> dict[str, str]:
        """What can cost points under these rules, in words."""
        rules = self.setup.rules
        causes = {"pips": "pips and blank halves" if rules.blank_half else "pips"}
        if rules.double_blank:
            causes["double_blank"] = "holding 0-0"
        if finish_penalty(rules):
            causes["double_finish"] = "ending on a double"
        return causes

    def summary(self) -> list[Row]:
        return [
            {"name": label}
            | self.win_rate(entrant).named("win_rate")
            | self.margin(entrant).named("margin")
            | self._points(entrant, SCORE).named("mean_score")
            for entrant, label in enumerate(self.setup.labels)
        ]

    def breakdown(self) -> list[Row]:
        rows = []
        for entrant, label in enumerate(self.setup.labels):
            row: Row = {"name": label}
            for name, measure in POINTS.items():
                is_charged = name in self.causes
                row |= (self._points(entrant, measure) if is_charged else _NOTHING).named(name)
            rounds = self.setup.rules.round_count
            for name, measure in ROUND_RATES.items():
                moments = self.tally.moments(entrant, measure, self._games(entrant) * rounds)
                sharing = 1 if name == "rounds_blocked" else self.setup.seats_of(entrant)
                events = self.setup.players * rounds
                row |= rate_interval(moments, 0, 1 / sharing, events=events).named(name)
            rows.append(row)
        return rows

    def by_round(self) -> list[Row]:
        return [
            {"name": label, "round": number}
            | self._points(entrant, BY_ROUND + number).named("mean_score")
            for entrant, label in enumerate(self.setup.labels)
            for number in range(self.setup.rules.round_count)
        ]

    def by_seat(self) -> list[Row]:
        return [
            {"name": label, "seat": seat} | self.seat_win_rate(entrant, seat).named("win_rate")
            for entrant, label in enumerate(self.setup.labels)
            for seat in range(self.setup.players)
        ]

    def seat_win_rate(self, entrant: int, seat: int, error: float = ERROR) -> Estimate:
        measure, games = (
            BY_ROUND + self.setup.rules.round_count + seat,
            self.setup.seats_of(entrant),
        )
        moments = self.tally.moments(entrant, measure, games * self.setup.win_unit)
        return rate_interval(moments, error=error)

    def win_rate(self, entrant: int) -> Estimate:
        setup = self.setup
        moments = self.tally.moments(entrant, WINS, self._games(entrant) * setup.win_unit)
        # Its seats share each game's one win; where it has them all, this rate is no estimate.
        sharing = setup.seats_of(entrant) if len(setup.labels) > 1 else 1
        return rate_interval(moments, 0, 1 / sharing, events=setup.players)

    def margin(self, entrant: int) -> Estimate:
        """The other seats' mean score minus one's own."""
        factors = [self.setup.seats_of(entrant)] * len(self.setup.labels)
        factors[entrant] -= self.setup.players
        scale = self._games(entrant) * (self.setup.players - 1)
        return self._signed_points(factors, scale)

    def win_rate_lead(self, a: int, b: int, error: float = ERROR) -> Estimate:
        factors, scale = self._difference(a, b)
        moments = self.tally.combination(WINS, factors, scale * self.setup.win_unit)
        least, most = -1 / self.setup.seats_of(b), 1 / self.setup.seats_of(a)
        return rate_interval(moments, least, most, error, events=self.setup.players)

    def points_lead(self, a: int, b: int) -> Estimate:
        """How many points a game fewer than b that a takes."""
        return self._signed_points(*self._difference(b, a))

    def variance_shares(self) -> dict[str, float] | None:
        """How the variance of a seat's margin divides. None if nobody swapped hands.

        `strategy` is who played. `deal` is what carries over when another strategy is given the
        same tiles. `play` is the rest: how these tiles and these players happened to meet.
        """
        counts, products = np.moveaxis(self.tally.same_hands.astype(float), -1, 0)
        entrants = range(len(counts))
        means = np.array([self.margin(e).value for e in entrants]) * (self.setup.players - 1)
        beyond_means = products - counts * np.outer(means, means)
        swaps, total = counts.sum() - counts.trace(), products.trace() / counts.trace()
        if not swaps or not total or self.tally.deals < 2:
            return None
        luck = beyond_means.trace() / counts.trace()
        deal = min(max((beyond_means.sum() - beyond_means.trace()) / swaps, 0.0), luck)
        shares = {"strategy": total - luck, "deal": deal, "play": luck - deal}
        return {name: float(part / total) for name, part in shares.items()}

    def _games(self, entrant: int) -> int:
        """Seats that it fills over the rotations of one deal."""
        return self.setup.seats_of(entrant) * self.setup.players

    def _difference(self, a: int, b: int) -> tuple[list[int], int]:
        factors = [0] * len(self.setup.labels)
        factors[a], factors[b] = self.setup.seats_of(b), -self.setup.seats_of(a)
        return factors, self._games(a) * self.setup.seats_of(b)

    def _points(self, entrant: int, measure: int) -> Estimate:
        moments = self.tally.moments(entrant, measure, self._games(entrant))
        return mean_interval(moments, 0, self.setup.largest_score)

    def _signed_points(self, factors: list[int], scale: int) -> Estimate:
        most = self.setup.largest_score
        return mean_interval(self.tally.combination(SCORE, factors, scale), -most, most)
