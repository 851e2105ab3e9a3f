"""Strategies as a Python programmer writes them. The benchmark times them, and tests play them."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

import cfsim

PRIORITY = {0: 5, 1: 0, 2: 0, 3: 1, 4: 1, 5: 2, 6: 2, 7: 3, 8: 4, 9: 6}


@dataclass(frozen=True)
class Config:
    double: float = 100
    held: float = 3


CONFIG = Config()


def loop_over_hand(view, move):
    follow = 0
    for t in view.hand:
        if t.high == move.shows or t.low == move.shows:
            follow += 1
    return move.cost + 3 * follow + 100 * move.is_double


def counter(view, move):
    counts = Counter(n for t in view.hand for n in (t.high, t.low))
    return move.is_double, counts[move.shows], move.cost


def dict_lookup(view, move):
    return 100 * move.is_double + move.cost - PRIORITY.get(move.shows, 0)


def sets(view, move):
    rest = [t for t in view.hand if t != move.tile]
    numbers = {t.high for t in rest} | {t.low for t in rest}
    return 100 * move.is_double + 5 * len(numbers) + move.cost


def three_dearest(view, move):
    costs = sorted((t.high + t.low for t in view.hand), reverse=True)
    return 100 * move.is_double + (20 if move.cost in costs[:3] else 0) + view.held(move.shows)


def any_double(view, move):
    opens_my_double = any(t.is_double and t.high == move.shows for t in view.hand)
    return move.is_double, opens_my_double, move.cost


def max_with_key(view, move):
    best = max(range(view.highest + 1), key=view.held)
    return 100 * move.is_double + move.cost + (8 if move.shows == best else 0)


def chance_of_none(view, move):
    n, k, h = view.unseen_count, view.unseen(move.shows), view.tiles_of(1)
    return 100 * move.is_double + move.cost + 20 * math.comb(n - k, h) / math.comb(n, h)


def own_lookahead(view, move):
    ends = [view.open_ends(n) for n in range(view.highest + 1)]
    ends[move.covers] -= 1
    ends[move.shows] += 1
    mobility = sum(1 for t in view.hand if t != move.tile and (ends[t.high] > 0 or ends[t.low] > 0))
    return 100 * move.is_double + move.cost + 3 * mobility


def list_length(view, move):
    return 100 * move.is_double + move.cost + 3 * len([t for t in view.hand if move.shows in t])


def unpacking(view, move):
    return 100 * move.is_double + move.cost + 3 * sum(move.shows in (a, b) for a, b in view.hand)


def played_tiles(view, move):
    gone = sum(1 for t in view.played if move.shows in (t.high, t.low))
    return 100 * move.is_double + move.cost + 2 * gone


def settings_object(view, move):
    return CONFIG.double * move.is_double + move.cost + CONFIG.held * view.held(move.shows)


def max_with_default(view, move):
    worst = max((t.high + t.low for t in view.hand if t != move.tile), default=0)
    return 100 * move.is_double - worst


def exponential(view, move):
    return 100 * move.is_double + move.cost + 10 * math.exp(-view.unseen(move.shows) / 2)


def length_of_hand(view, move):
    return move.cost + (100 if len(view.hand) > 3 else 200) * move.is_double


def lookahead(view, move):
    after = view.after(move)
    return move.is_double, sum(after.held(n) for n in after.playable), -after.hand_cost


def whole_choice(view):
    return max(view.moves, key=lambda m: (m.is_double, view.held(m.shows), m.cost))


COMPILED = [loop_over_hand, counter, dict_lookup, sets, three_dearest, any_double, max_with_key]
COMPILED += [chance_of_none, own_lookahead, list_length, unpacking, played_tiles, settings_object]
COMPILED += [max_with_default, exponential, length_of_hand, lookahead, whole_choice]

WEIGHTS = np.array([1.0, 100.0, 3.0, -2.0])


def dot_product(view, move):
    return float(
        WEIGHTS
        @ np.array([move.cost, move.is_double, view.held(move.shows), view.unseen(move.shows)])
    )


def history(view, move):
    drew_on = set()
    for e in view.events:
        if e.seat == (view.seat + 1) % view.players and e.action == "draw":
            drew_on.update(e.playable)
    return 100 * move.is_double + move.cost + 5 * (move.shows in drew_on)


def longest(end, tiles):
    return max(
        (1 + longest(t.low if t.high == end else t.high, tiles - {t}) for t in tiles if end in t),
        default=0,
    )


def recursion(view, move):
    return (
        100 * move.is_double
        + move.cost
        + 3 * longest(move.shows, frozenset(view.hand[:7]) - {move.tile})
    )


@cfsim.strategy
class Nostalgic:
    def __init__(self):
        self.views = []

    def choose(self, view):
        self.views.append(view)
        return max(view.moves, key=lambda move: move.cost + self.views[0].held(move.shows))


IN_PYTHON = [dot_product, recursion, Nostalgic]
