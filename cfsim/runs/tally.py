"""Exact sums over deals: all that summaries and plots need, in memory that does not grow."""

from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any

import numba
import numpy as np

from cfsim.engine.compiling import compiled, is_jit_disabled
from cfsim.engine.layout import FINISHED_ON_DOUBLE, HOLDS_DOUBLE_BLANK, WENT_OUT
from cfsim.engine.playing import Array
from cfsim.engine.scratch import Scratch
from cfsim.game.rules import finish_penalty
from cfsim.runs.setup import Setup
from cfsim.stats.intervals import Moments

# What is summed for each entrant over its seats and the rotations of a deal. After these come its
# points in each round, and then its wins from each seat.
WINS, SCORE, PIPS, BLANK_POINTS, FINISH_POINTS, ROUNDS_WON, ROUNDS_OUT, ROUNDS_BLOCKED = range(8)
BY_ROUND = 8
SCORE_BIN = 5


@dataclass(frozen=True)
class Tally:
    """The arrays hold Python's ints, which cannot overflow."""

    deals: int
    sums: Array
    """By entrant and measure."""
    squares: Array
    products: Array
    """Of every two of: each entrant's wins, then each entrant's score."""
    histogram: Array
    """Game scores by entrant, in bins of SCORE_BIN."""
    same_hands: Array
    """By two entrants: how often they held the same seat of a deal, and their margins' products.

    Margins here are times players - 1. The diagonal pairs each game with itself.
    """

    def __add__(self, other: "Tally") -> "Tally":
        narrow, wide = sorted((self.histogram, other.histogram), key=lambda bins: bins.shape[1])
        histogram = wide.copy()
        histogram[:, : narrow.shape[1]] += narrow
        return Tally(
            self.deals + other.deals,
            self.sums + other.sums,
            self.squares + other.squares,
            self.products + other.products,
            histogram,
            self.same_hands + other.same_hands,
        )

    def moments(self, entrant: int, measure: int, scale: int) -> Moments:
        cell = entrant, measure
        return Moments(self.deals, self.sums[cell], self.squares[cell], scale)

    def combination(self, measure: int, factors: list[int], scale: int) -> Moments:
        """The moments of a sum of the entrants' WINS, or of their SCOREs, each times a factor."""
        part = slice(measure * len(factors), (measure + 1) * len(factors))
        weights = np.array(factors, object)
        squares = weights @ self.products[part, part] @ weights
        return Moments(self.deals, weights @ self.sums[:, measure], squares, scale)

    def has_games_of(self, other: "Tally") -> bool:
        """Whether both sum the same scores, however they split them by cause."""
        mine, theirs = self.to_dict(), other.to_dict()
        return all(mine[key] == theirs[key] for key in mine.keys() - {"sums", "squares"})

    def with_finishes_as_pips(self) -> "Tally":
        """The sums are then exact. The pips' spread cannot be, so it gets an upper bound."""
        sums, squares = self.sums.copy(), self.squares.copy()
        for entrant in np.flatnonzero(sums[:, FINISH_POINTS]).tolist():
            parts = [self.moments(entrant, part, 1) for part in (PIPS, FINISH_POINTS)]
            total, scatter = sum(p.total for p in parts), sum(p.scatter**0.5 for p in parts) ** 2
            sums[entrant, PIPS] = total
            squares[entrant, PIPS] = total**2 // self.deals + int(scatter) + 2
        sums[:, FINISH_POINTS] = squares[:, FINISH_POINTS] = 0
        return replace(self, sums=sums, squares=squares)

    def to_dict(self) -> dict[str, Any]:
        return {f.name: np.asarray(getattr(self, f.name)).tolist() for f in fields(self)}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Tally":
        arrays = {
            name: np.array(value, object) for name, value in stored.items() if name != "deals"
        }
        return cls(stored["deals"], **arrays | {"histogram": np.array(stored["histogram"])})


def tally_deals(
    setup: Setup, points: Array, marks: Array, entrants_at: Array, scratch: Scratch
) -> tuple[Tally, Array]:
    """The tally, and the game scores by rotation, seat and deal."""
    rounds, players, _, deals = points.shape
    entrants, rules = len(setup.labels), setup.rules
    scores = points.sum(axis=0, dtype=np.int32)
    measures = scratch.array(entrants + 1, BY_ROUND + rounds + players, deals)
    sums, squares = np.zeros((2, entrants, measures.shape[1]), np.int64)
    products = np.zeros((2 * entrants, 2 * entrants), np.int64)
    histogram = np.zeros((entrants, int(scores.max()) // SCORE_BIN + 1), np.int64)
    same_hands = np.zeros((entrants, entrants, 2), np.int64)
    kernels = tally_kernels()
    values = np.array([setup.win_unit, rules.double_blank, finish_penalty(rules)], np.int32)
    kernels[0](points, marks, scores, entrants_at, values, measures)
    kernels[1](measures[:-1], sums, squares, products)
    kernels[2](scores, entrants_at, histogram, same_hands)
    exact = [array.astype(object) for array in (sums, squares, products)]
    return Tally(deals, exact[0], exact[1], exact[2], histogram, same_hands.astype(object)), scores


@cache
def tally_kernels() -> tuple[Any, Any, Any]:
    def arrays(*kinds: tuple[Any, int]) -> Any:
        return numba.void(*(numba.types.Array(kind, axes, "C") for kind, axes in kinds))

    if is_jit_disabled():
        return _measure, _sum_measures, _sum_scores
    i16, i32, i64 = numba.int16, numba.int32, numba.int64
    return (
        compiled(_measure, arrays((i16, 4), (i16, 4), (i32, 3), (i16, 2), (i32, 1), (i32, 3))),
        compiled(_sum_measures, arrays((i32, 3), (i64, 2), (i64, 2), (i64, 2))),
        compiled(_sum_scores, arrays((i32, 3), (i16, 2), (i64, 2), (i64, 3))),
    )


def _measure(
    points: Array, marks: Array, scores: Array, entrants_at: Array, values: Array, measures: Array
) -> None:
    """Fills `measures` by entrant, and works in its spare last row.

    Each innermost loop runs over the deals, so that it is vectorised.
    """
    rounds, players, _, deals = points.shape
    unit, blank_cost, finish_cost = values[0], values[1], values[2]
    entrants, mine = len(measures) - 1, measures[-1]
    measures[:entrants].fill(0)
    lowest_other, anyone = np.empty(deals, np.int16), np.empty(deals, np.int16)
    beaten_by, tied_with = np.empty(deals, np.int32), np.empty(deals, np.int32)
    for place in range(players):
        mine.fill(0)
        for rotation in range(players):
            seat = (place + players - rotation) % players
            score, seat_wins = scores[rotation, seat], mine[BY_ROUND + rounds + seat]
            beaten_by.fill(0)
            tied_with.fill(0)
            for other in range(players):
                theirs = scores[rotation, other]
                for d in range(deals):
                    beaten_by[d] += theirs[d] < score[d]
                    tied_with[d] += theirs[d] == score[d]
            for d in range(deals):
                share = np.int32(np.float32(unit) / np.float32(tied_with[d]))
                seat_wins[d] = share if beaten_by[d] == 0 else 0
            for d in range(deals):
                mine[WINS, d] += seat_wins[d]
                mine[SCORE, d] += score[d]
            for r in range(rounds):
                own_points, own_marks = points[r, rotation, seat], marks[r, rotation, seat]
                lowest_other.fill(2**15 - 1)
                anyone.fill(0)
                for other in range(players):
                    if other != seat:
                        their_points, their_marks = (
                            points[r, rotation, other],
                            marks[r, rotation, other],
                        )
                        for d in range(deals):
                            lowest_other[d] = min(lowest_other[d], their_points[d])
                            anyone[d] |= their_marks[d]
                in_round = mine[BY_ROUND + r]
                for d in range(deals):
                    in_round[d] += own_points[d]
                for d in range(deals):
                    mine[ROUNDS_WON, d] += own_points[d] < lowest_other[d]
                    mine[ROUNDS_BLOCKED, d] += (own_marks[d] | anyone[d]) & WENT_OUT == 0
                for d in range(deals):
                    mine[BLANK_POINTS, d] += blank_cost if own_marks[d] & HOLDS_DOUBLE_BLANK else 0
                    mine[FINISH_POINTS, d] += (
                        finish_cost if own_marks[d] & FINISHED_ON_DOUBLE else 0
                    )
                    mine[ROUNDS_OUT, d] += own_marks[d] & WENT_OUT != 0
        for d in range(deals):
            mine[PIPS, d] = mine[SCORE, d] - mine[BLANK_POINTS, d] - mine[FINISH_POINTS, d]
        holder = entrants_at[place]
        for entrant in range(entrants):
            for measure in range(len(mine)):
                total, part = measures[entrant, measure], mine[measure]
                for d in range(deals):
                    total[d] += part[d] * (holder[d] == entrant)


def _sum_measures(measures: Array, sums: Array, squares: Array, products: Array) -> None:
    entrants, count, deals = measures.shape
    for entrant in range(entrants):
        for measure in range(count):
            row, total, square = measures[entrant, measure], 0, 0
            for d in range(deals):
                total += row[d]
                square += np.int64(row[d]) * row[d]
            sums[entrant, measure], squares[entrant, measure] = total, square
    for i in range(2 * entrants):
        for j in range(i + 1):
            a, b = measures[i % entrants, i // entrants], measures[j % entrants, j // entrants]
            product = 0
            for d in range(deals):
                product += np.int64(a[d]) * b[d]
            products[i, j] = products[j, i] = product


def _sum_scores(scores: Array, entrants_at: Array, histogram: Array, same_hands: Array) -> None:
    players, _, deals = scores.shape
    margins = np.zeros(scores.shape, np.int32)
    for rotation in range(players):
        for seat in range(players):
            margin, score = margins[rotation, seat], scores[rotation, seat]
            for other in range(players):
                theirs = scores[rotation, other]
                for d in range(deals):
                    margin[d] += theirs[d] - score[d]
            holder = entrants_at[(seat + rotation) % players]
            for d in range(deals):
                histogram[np.uint64(holder[d]), np.uint64(score[d]) // np.uint64(SCORE_BIN)] += 1
    product = np.empty(deals, np.int64)
    for place in range(players):
        for other in range(place + 1):
            product.fill(0)
            for seat in range(players):
                a = margins[(place + players - seat) % players, seat]
                b = margins[(other + players - seat) % players, seat]
                for d in range(deals):
                    product[d] += np.int64(a[d]) * b[d]
            for d in range(deals):
                first, second = np.uint64(entrants_at[place, d]), np.uint64(entrants_at[other, d])
                if place == other or first != second:
                    same_hands[first, second, 0] += players
                    same_hands[first, second, 1] += product[d]
