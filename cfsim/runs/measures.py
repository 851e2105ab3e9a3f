"""What is summed for each entrant, over its seats and a deal's rotations; and the kernels."""

from functools import cache
from typing import Any

import numba
import numpy as np

from cfsim.arrays import Array
from cfsim.engine.layout import FINISHED_ON_DOUBLE, HOLDS_DOUBLE_BLANK, WENT_OUT
from cfsim.simd.machine_code import compiled, is_jit_disabled

# After these come an entrant's points in each round, and then its wins from each seat.
WINS, SCORE, PIPS, BLANK_POINTS, FINISH_POINTS, ROUNDS_WON, ROUNDS_OUT, ROUNDS_BLOCKED = range(8)
BY_ROUND = 8
SCORE_BIN = 5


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
    points: Array, flags: Array, scores: Array, entrants_at: Array, values: Array, measures: Array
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
                own_points, own_flags = points[r, rotation, seat], flags[r, rotation, seat]
                lowest_other.fill(2**15 - 1)
                anyone.fill(0)
                for other in range(players):
                    if other != seat:
                        their_points, their_flags = (
                            points[r, rotation, other],
                            flags[r, rotation, other],
                        )
                        for d in range(deals):
                            lowest_other[d] = min(lowest_other[d], their_points[d])
                            anyone[d] |= their_flags[d]
                in_round = mine[BY_ROUND + r]
                for d in range(deals):
                    in_round[d] += own_points[d]
                for d in range(deals):
                    mine[ROUNDS_WON, d] += own_points[d] < lowest_other[d]
                    mine[ROUNDS_BLOCKED, d] += (own_flags[d] | anyone[d]) & WENT_OUT == 0
                for d in range(deals):
                    mine[BLANK_POINTS, d] += blank_cost if own_flags[d] & HOLDS_DOUBLE_BLANK else 0
                    mine[FINISH_POINTS, d] += (
                        finish_cost if own_flags[d] & FINISHED_ON_DOUBLE else 0
                    )
                    mine[ROUNDS_OUT, d] += own_flags[d] & WENT_OUT != 0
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
