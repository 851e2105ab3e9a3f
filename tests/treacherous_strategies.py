"""Strategies on which machine arithmetic and Python would part ways, if nothing prevented it."""

import numpy as np

KEEP = [[6, 6], [5, 5], [0, 0]]
AVERAGE = np.mean([1, 2, 3])
PREFERENCE = np.array([3, 1, 4, 1, 5, 9, 2, 6, 5, 3])
BONUS = {"(6, 6)": -50, "(0, 0)": -90}


def total(*parts, weight=1):
    return weight * sum(parts)


def list_in_lists(view, move):
    return move.cost - 100 * ([move.high, move.low] in KEEP)


def keyword_only(view, move):
    return total(move.cost, 4 * view.held(move.shows))


def numpy_truths(view, move):
    return (view.held(move.shows) > AVERAGE) + (view.held(move.covers) > AVERAGE)


def numpy_truths_late(view, move):
    if view.fewest_opponent_tiles == 1:
        return (PREFERENCE[move.shows] > 2) + (PREFERENCE[move.covers] > 2)
    return move.cost


def rounding(view, move):
    return round(move.cost / 20 + view.held(move.shows) / max(view.unseen(move.shows), 1), 1)


def sometimes_unbound(view, move):
    if view.score_of(0) < 200 or move.is_double:
        bonus = sum(t.high == move.shows for t in view.hand)
    return move.cost + bonus


def halves_swapped(view, move):
    return -view.replies(move.high, move.low)


def large_int_or_float(view, move):
    if view.hand_size == 1:
        return 1e18
    return 10**16 * move.is_double + view.held(move.shows)


def formatted_key(view, move):
    return move.cost + BONUS.get(f"{(move.high, move.low)}", 0)


def float_sum(view, move):
    return sum([0.1 * move.cost, 0.2 * view.held(move.shows), -0.3 * view.unseen(move.shows)])


def constant_slice(view, move):
    return move.cost + 5 * (move.tile in view.hand[:3])


ALL = [list_in_lists, keyword_only, numpy_truths, numpy_truths_late, rounding, halves_swapped]
ALL += [large_int_or_float, formatted_key, float_sum, constant_slice]
