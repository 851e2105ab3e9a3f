"""The strategies of the stored samples beside it, which know them by this text."""

from dataclasses import dataclass

import numpy as np

import cfsim
from cfsim import features

LIKING = [3, 1, 4, 1, 5, 9, 2]
CALLS = 0


def featured(view, move, weight=1.5):
    return 100 * move.is_double + LIKING[move.shows] + weight * features.held(view, move)


def by_number(view, move, weights=np.linspace(0, 1, 7) / 3):
    return weights[move.shows]


def counting(view, move):
    global CALLS
    CALLS += 1
    return move.low


@dataclass
class Nth:
    index: int = 0

    def choose(self, view):
        return view.moves[self.index]


last = Nth(-1)


@cfsim.batch_strategy(columns=["cost", "double", featured])
def model(x):
    return x @ np.array([1.0, 50.0, 0.5])


def is_cheap(view, move):
    return move.cost < 5


keeper = cfsim.keeping("rule-card", when=is_cheap)
