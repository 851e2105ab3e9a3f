"""`level`: a ladder of opponents. Each is `master`, making random mistakes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cfsim.arrays import Array
from cfsim.files.values import whole_number
from cfsim.game import chance
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.game.view import View, random_stream
from cfsim.strategies.builtin.marking import marked
from cfsim.strategies.builtin.master import Master
from cfsim.strategies.interface.strategy import Player

if TYPE_CHECKING:
    from cfsim.engine.state import Policy

HALVINGS = {
    1: 20.0,
    2: 1.3,
    3: 0.6,
    4: 0.36,
    5: 0.235,
    6: 0.155,
    7: 0.1,
    8: 0.062,
    9: 0.033,
    10: 0.0,
}
"""For each level, the loss in value that halves the chance of playing a move.

They are spaced so that each level wins about 72% against the one below.
"""


def chances_at_level(n: int, values: Array, rules: Rules) -> Array:
    """Give the chance that a level plays each move, from `master`'s values of them."""
    from cfsim.network.schemas import unit_of
    from cfsim.network.slips import chances_of

    return chances_of(values, HALVINGS[n] * unit_of(rules))


class Level(Master):
    def _checked(self, name: str, value: object) -> int:
        return whole_number(value, "The level's n", min(HALVINGS), max(HALVINGS))

    def _changes(self) -> dict[str, object]:
        return dict(self.params) if self.is_built_in else super()._changes()  # always say which

    def player(self) -> Player:
        from cfsim.search.lookahead import move_values

        def choose(view: View) -> Move:
            values = move_values(view, self.seated(view.rules, view.players))
            running = chances_at_level(self.params["n"], values, view.rules).cumsum()
            roll = chance.uniform(random_stream(view).key, 0)
            return view.moves[int(np.searchsorted(running[:-1], roll, side="right"))]

        return choose

    def policy(self, rules: Rules, players: int) -> Policy:
        return self.seated(rules, players).policy(HALVINGS[self.params["n"]])


level = marked(
    Level(
        "level",
        """A ladder of opponents, from level:n=1, a beginner, to level:n=10, which is master.

A lower level makes more mistakes, and small ones more often than large ones.""",
        defaults={"n": 5},
    )
)
