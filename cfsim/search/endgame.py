"""Best play by both of two players, once nothing is hidden and few tiles are left."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.layout import points_and_flags
from cfsim.game.round import Round
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.search.evidence import slots_of
from cfsim.search.worlds import Worlds

_MOST_TILES = 12
_MOST_POSITIONS = 10_000


class _TooDeepError(Exception):
    pass


class _BestPlay(NamedTuple):
    margin: int
    """Seat 1's points minus seat 0's."""
    last: Round
    """The round as that play leaves it."""


def solved(view: View, moves: Sequence[Move]) -> list[Round] | None:
    """Play the round to its end after each move, or return None if that is out of reach."""
    is_known = view.players == 2 and view.unseen_count == view.tiles_of(1)
    if not is_known or view.hand_size + view.unseen_count > _MOST_TILES:
        return None
    start = Worlds(view, slots_of(view, {}), 0).round()
    search = _Search()
    try:
        return [search.after(start, move, -math.inf, math.inf).last for move in moves]
    except _TooDeepError:
        return None


def results_of(endings: Sequence[Round]) -> Array:
    """Return the points and flags of finished rounds, as `Rollouts.play` does for one deck."""
    by_move = np.array([points_and_flags(ending) for ending in endings])
    return np.moveaxis(by_move, 0, -1)[..., None]


class _Search:
    """An alpha-beta search. Seat 0 raises the margin, and seat 1 lowers it."""

    def __init__(self) -> None:
        self._positions = 0

    def after(self, before: Round, move: Move, floor: float, ceiling: float) -> _BestPlay:
        self._positions += 1
        if self._positions > _MOST_POSITIONS:
            raise _TooDeepError
        round_ = before.copy()
        round_.play(move)
        if round_.ending:
            return _BestPlay(sum(round_.score(1)) - sum(round_.score(0)), round_)
        options = []
        for reply in round_.moves:
            option = self.after(round_, reply, floor, ceiling)
            options.append(option)
            if round_.seat == 0:
                floor = max(floor, option.margin)
            else:
                ceiling = min(ceiling, option.margin)
            if floor >= ceiling:
                break
        best = max if round_.seat == 0 else min
        return best(options, key=lambda option: option.margin)
