"""The strategies of the stored samples beside it."""

import numpy as np
from liking import LIKING

import cfsim
from cfsim import features


def featured(view, move, weight=1.5):
    return 100 * move.is_double + LIKING[move.shows] + weight * features.held(view, move)


def by_number(view, move, weights=np.linspace(0, 1, 7) / 3):
    return weights[move.shows]


class Alternating:
    _PERIOD = 2

    def __init__(self):
        self.turns = 0

    def choose(self, view):
        self.turns += 1
        return view.moves[-1 if self.turns % self._PERIOD else 0]


@cfsim.batch_strategy(columns=["cost", "double", featured])
def model(x):
    return x @ np.array([1.0, 50.0, 0.5])


tipped = cfsim.card(["Play a double."], then=featured, name="tipped")
keeper = cfsim.keeping("rule-card", when=lambda view, move: move.cost < 5)
