"""What is measured of a round that was played to its end."""

from enum import StrEnum, auto

import numpy as np

from cfsim.advice.futures import win_chances
from cfsim.advice.lineups import Lineup
from cfsim.arrays import Array
from cfsim.engine.layout import FINISHED_ON_DOUBLE, HOLDS_DOUBLE_BLANK, WENT_OUT
from cfsim.game.view import View
from cfsim.search import racing
from cfsim.stats.batches import BATCHES


class Outcome(StrEnum):
    MARGIN = auto()
    WIN_CHANCE = auto()
    OWN_POINTS = auto()
    THEIR_POINTS = auto()
    OUT_CHANCE = auto()
    THEY_GO_OUT = auto()
    BLOCKED = auto()
    OWN_DOUBLE_BLANK = auto()
    THEIR_DOUBLE_BLANK = auto()
    OWN_DOUBLE_FINISH = auto()


IN_POINTS = {Outcome.MARGIN, Outcome.OWN_POINTS, Outcome.THEIR_POINTS}
"""The other outcomes are chances."""


def outcomes_of(view: View, points: Array, flags: Array) -> dict[Outcome, Array]:
    """Measure all but the chance of winning. The first axis of `points` and `flags` is the seat."""
    others = [seat for seat in range(view.players) if seat != view.seat]
    own = flags[view.seat]
    theirs = np.bitwise_or.reduce(flags[others])
    return {
        Outcome.MARGIN: racing.margins(view, points),
        Outcome.OWN_POINTS: points[view.seat],
        Outcome.THEIR_POINTS: points[others].mean(axis=0),
        Outcome.OUT_CHANCE: own & WENT_OUT != 0,
        Outcome.THEY_GO_OUT: theirs & WENT_OUT != 0,
        Outcome.BLOCKED: (own | theirs) & WENT_OUT == 0,
        Outcome.OWN_DOUBLE_BLANK: own & HOLDS_DOUBLE_BLANK != 0,
        Outcome.THEIR_DOUBLE_BLANK: theirs & HOLDS_DOUBLE_BLANK != 0,
        Outcome.OWN_DOUBLE_FINISH: own & FINISHED_ON_DOUBLE != 0,
    }


def own_win_chances(view: View, lineup: Lineup, points: Array) -> Array:
    """Turn a round's points, by seat, move, batch and deal, into chances of winning the game."""
    _, moves, _, deals = points.shape
    totals = points.transpose(2, 1, 3, 0) + np.array(view.totals)
    own_seat_first = np.roll(totals, -view.seat, axis=-1).reshape(BATCHES, moves * deals, -1)
    chances = win_chances(lineup, own_seat_first, view.rounds_left)[..., 0]
    return chances.reshape(BATCHES, moves, deals).transpose(1, 0, 2)
