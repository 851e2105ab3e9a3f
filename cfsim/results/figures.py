"""A run's statistics with their intervals, computed from its tally."""

from dataclasses import dataclass

import msgspec
import numpy as np

from cfsim.game.rules import finish_penalty
from cfsim.runs import measures
from cfsim.runs.measures import BY_ROUND, SCORE, WINS
from cfsim.runs.setup import Setup
from cfsim.runs.tally import Tally
from cfsim.stats.intervals import ERROR, Estimate, mean_interval, rate_interval

_ZERO = Estimate.exactly(0.0)


class Standing(msgspec.Struct):
    name: str
    win_rate: Estimate
    margin: Estimate


class ScoredStanding(Standing):
    mean_score: Estimate


class Breakdown(msgspec.Struct):
    name: str
    pips: Estimate
    double_blank: Estimate
    double_finish: Estimate
    rounds_won: Estimate
    rounds_out: Estimate
    rounds_blocked: Estimate


class InRound(msgspec.Struct):
    name: str
    round: int
    mean_score: Estimate


class InSeat(msgspec.Struct):
    name: str
    seat: int
    win_rate: Estimate


@dataclass(frozen=True)
class Figures:
    """Computes a run's statistics. Each is per seat and per game."""

    setup: Setup
    tally: Tally

    @property
    def causes(self) -> list[str]:
        """The fields of a `Breakdown` that can cost points under these rules."""
        causes = ["pips"]
        if self.setup.rules.double_blank:
            causes.append("double_blank")
        if finish_penalty(self.setup.rules):
            causes.append("double_finish")
        return causes

    def summary(self) -> list[ScoredStanding]:
        return [
            ScoredStanding(label, self.win_rate(e), self.margin(e), self._points(e, SCORE))
            for e, label in enumerate(self.setup.labels)
        ]

    def breakdown(self) -> list[Breakdown]:
        has_blank = "double_blank" in self.causes
        has_finish = "double_finish" in self.causes
        return [
            Breakdown(
                label,
                self._points(e, measures.PIPS),
                self._points(e, measures.BLANK_POINTS) if has_blank else _ZERO,
                self._points(e, measures.FINISH_POINTS) if has_finish else _ZERO,
                self._share_of_rounds(e, measures.ROUNDS_WON, 1 / self.setup.seats_of(e)),
                self._share_of_rounds(e, measures.ROUNDS_OUT, 1 / self.setup.seats_of(e)),
                self._share_of_rounds(e, measures.ROUNDS_BLOCKED, 1),
            )
            for e, label in enumerate(self.setup.labels)
        ]

    def by_round(self) -> list[InRound]:
        return [
            InRound(label, number, self._points(entrant, BY_ROUND + number))
            for entrant, label in enumerate(self.setup.labels)
            for number in range(self.setup.rules.round_count)
        ]

    def by_seat(self) -> list[InSeat]:
        return [
            InSeat(label, seat, self.seat_win_rate(entrant, seat))
            for entrant, label in enumerate(self.setup.labels)
            for seat in range(self.setup.players)
        ]

    def _share_of_rounds(self, entrant: int, measure: int, most: float) -> Estimate:
        rounds = self.setup.rules.round_count
        moments = self.tally.moments(entrant, measure, self._games(entrant) * rounds)
        return rate_interval(moments, 0, most, events=self.setup.players * rounds)

    def seat_win_rate(self, entrant: int, seat: int, error: float = ERROR) -> Estimate:
        measure = BY_ROUND + self.setup.rules.round_count + seat
        games = self.setup.seats_of(entrant)
        moments = self.tally.moments(entrant, measure, games * self.setup.win_unit)
        return rate_interval(moments, error=error)

    def win_rate(self, entrant: int) -> Estimate:
        setup = self.setup
        moments = self.tally.moments(entrant, WINS, self._games(entrant) * setup.win_unit)
        # A game has one win, so k seats win at most 1/k each. An entrant that holds every seat
        # always wins exactly that, so its limit is left at 1.
        sharing = setup.seats_of(entrant) if len(setup.labels) > 1 else 1
        return rate_interval(moments, 0, 1 / sharing, events=setup.players)

    def margin(self, entrant: int) -> Estimate:
        """Estimate the other seats' mean score minus an entrant's own."""
        factors = [self.setup.seats_of(entrant)] * len(self.setup.labels)
        factors[entrant] -= self.setup.players
        scale = self._games(entrant) * (self.setup.players - 1)
        return self._signed_points(factors, scale)

    def margin_variance(self, entrant: int) -> float:
        """Return the variance of an entrant's margin from one game to the next."""
        games, squares = self.tally.same_hands[entrant, entrant]
        mean_square = squares / games / (self.setup.players - 1) ** 2
        return float(max(mean_square - self.margin(entrant).value ** 2, 0))

    def win_rate_lead(self, a: int, b: int, error: float = ERROR) -> Estimate:
        factors, scale = self._difference(a, b)
        moments = self.tally.paired(WINS).combination(factors, scale * self.setup.win_unit)
        least = -1 / self.setup.seats_of(b)
        most = 1 / self.setup.seats_of(a)
        return rate_interval(moments, least, most, error, events=self.setup.players)

    def by_win_rate(self) -> list[int]:
        """List the entrants, with the one that won most first."""
        entrants = range(len(self.setup.labels))
        return sorted(entrants, key=lambda entrant: -self.win_rate(entrant).value)

    def closest_rival(self) -> int | None:
        """Return the first entrant that the leader is not significantly ahead of, if any."""
        best, *others = self.by_win_rate()
        # Bonferroni's correction, since the leader was picked from many.
        error = ERROR / max(len(others), 1)
        for other in others:
            if self.win_rate_lead(best, other, error).sign <= 0:
                return other
        return None

    def is_even_by_seat(self, entrant: int) -> bool:
        """Return whether every seat's win rate is within chance of an even share."""
        seats = self.setup.players
        rates = [self.seat_win_rate(entrant, seat, ERROR / seats) for seat in range(seats)]
        return all(rate.low <= 1 / seats <= rate.high for rate in rates)

    def points_lead(self, a: int, b: int) -> Estimate:
        """Estimate how many fewer points per game entrant `a` scores than `b`."""
        return self._signed_points(*self._difference(b, a))

    def differed(self, a: int, b: int) -> bool:
        """Return whether two entrants' points differed on any deal."""
        return not self.tally.paired(SCORE).combination(*self._difference(a, b)).is_all_zero

    def variance_shares(self) -> dict[str, float] | None:
        """Divide the variance of a seat's margin by cause. None if nobody swapped hands.

        `skill` is who played. `luck_of_the_deal` is what carries over when another strategy is
        given the same tiles. `later_luck` is the rest, which is mostly the draws.
        """
        counts, products = np.moveaxis(self.tally.same_hands.astype(float), -1, 0)
        entrants = range(len(counts))
        means = np.array([self.margin(e).value for e in entrants]) * (self.setup.players - 1)
        beyond_means = products - counts * np.outer(means, means)
        swaps = counts.sum() - counts.trace()
        total = products.trace() / counts.trace()
        if not swaps or not total or self.tally.deals < 2:
            return None
        luck = beyond_means.trace() / counts.trace()
        deal = min(max((beyond_means.sum() - beyond_means.trace()) / swaps, 0.0), luck)
        shares = {"skill": total - luck, "luck_of_the_deal": deal, "later_luck": luck - deal}
        return {name: float(part / total) for name, part in shares.items()}

    def _games(self, entrant: int) -> int:
        """Count the seats that an entrant fills over the rotations of one deal."""
        return self.setup.seats_of(entrant) * self.setup.players

    def _difference(self, a: int, b: int) -> tuple[list[int], int]:
        factors = [0] * len(self.setup.labels)
        factors[a] = self.setup.seats_of(b)
        factors[b] = -self.setup.seats_of(a)
        return factors, self._games(a) * self.setup.seats_of(b)

    def _points(self, entrant: int, measure: int) -> Estimate:
        moments = self.tally.moments(entrant, measure, self._games(entrant))
        return mean_interval(moments, 0, self.setup.largest_score, step=self.setup.small_difference)

    def _signed_points(self, factors: list[int], scale: int) -> Estimate:
        most = self.setup.largest_score
        moments = self.tally.paired(SCORE).combination(factors, scale)
        return mean_interval(moments, -most, most, step=self.setup.small_difference)
