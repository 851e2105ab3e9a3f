"""The strategies of the stored samples beside it. Their hashes must outlive every release."""

import math
from dataclasses import dataclass

import numpy as np

import cfsim
from cfsim import Tile, features
from cfsim.features import frees_own_double

LIKING = np.array([3, 1, 4, 1, 5, 9, 2, 6, 5, 3])
expert = cfsim.find_strategy("expert")
scarce = cfsim.find_strategy("show-scarce")
card = cfsim.find_strategy("rule-card")


@dataclass(frozen=True)
class Settings:
    double: int = 100


SETTINGS = Settings()


def bonus(view, move):
    return frees_own_double(view, move) + 2 * features.held(view, move)


@cfsim.strategy
def featured(view, move, weight=1.5):
    return 100 * move.is_double + move.cost + weight * bonus(view, move)


@cfsim.strategy
def borrowing(view, move):
    return card(view, move)[0], expert(view, move) + scarce(view, move)


@cfsim.strategy
def assorted(view, move):
    is_top = move.tile == Tile(6, 6)
    return SETTINGS.double * move.is_double + math.sqrt(LIKING[move.shows]) + is_top


@cfsim.strategy
class Alternating:
    def __init__(self, stride=1):
        self.turns, self.stride = 0, stride

    def choose(self, view):
        self.turns += self.stride
        return view.moves[self.turns % len(view.moves)]
