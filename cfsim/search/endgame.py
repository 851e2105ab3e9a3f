"""Best play by both of two players, once nothing is hidden and few tiles are left."""

import math

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.layout import points_and_flags
from cfsim.game.round import Round
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.search.worlds import Worlds

_MOST_TILES = 12
_MOST_POSITIONS = 10_000


class _TooDeepError(Exception):
    pass


def solved(view: View, worlds: Worlds) -> Array | None:
    """Points and flags as `Rollouts.play` gives them for one deck, or None if out of reach."""
    is_known = view.players == 2 and view.unseen_count == view.tiles_of(1)
    if not is_known or view.hand_size + view.unseen_count > _MOST_TILES:
        return None
    start = worlds.round()
    search = _Search()
    try:
        endings = [search.after(start, move, -math.inf, math.inf)[1] for move in view.moves]
    except _TooDeepError:
        return None
    return np.array([points_and_flags(ending) for ending in endings]).transpose(1, 2, 0)[..., None]


class _Search:
    """Alpha-beta. Seat 0 raises the value, and seat 1 lowers it."""

    def __init__(self) -> None:
        self._positions = 0

    def after(self, before: Round, move: Move, floor: float, ceiling: float) -> tuple[int, Round]:
        self._positions += 1
        if self._positions > _MOST_POSITIONS:
            raise _TooDeepError
        (round_ := before.copy()).play(move)
        if round_.ending:
            return sum(round_.score(1)) - sum(round_.score(0)), round_
        lines = []
        for reply in round_.moves:
            lines.append(self.after(round_, reply, floor, ceiling))
            if round_.seat == 0:
                floor = max(floor, lines[-1][0])
            else:
                ceiling = min(ceiling, lines[-1][0])
            if floor >= ceiling:
                break
        return (min if round_.seat else max)(lines, key=lambda line: line[0])
