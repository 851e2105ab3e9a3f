"""`expert`: a weighted sum of every feature, with weights for each table size."""

from __future__ import annotations

import tomllib
from functools import cache
from importlib import resources
from typing import TYPE_CHECKING

from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.strategies.builtin.marking import marked
from cfsim.strategies.kinds.functions import FunctionStrategy
from cfsim.strategies.kinds.weights import WeightsStrategy

if TYPE_CHECKING:
    from cfsim.engine.state import Policy

TABLE_SIZES = range(2, 7)  # larger tables use the weights for six


@cache
def expert_weights(players: int) -> WeightsStrategy:
    size = min(players, TABLE_SIZES[-1])
    file = resources.files(__package__) / "expert_weights" / f"{size}.toml"
    table = tomllib.loads(file.read_text("utf-8"))
    return WeightsStrategy("expert", table["weights"])


_FOR_2, _FOR_3, _FOR_4, _FOR_5, _FOR_6 = map(expert_weights, TABLE_SIZES)


def _expert(view: View, move: Move) -> object:
    if view.players == 2:
        return _FOR_2(view, move)
    if view.players == 3:
        return _FOR_3(view, move)
    if view.players == 4:
        return _FOR_4(view, move)
    if view.players == 5:
        return _FOR_5(view, move)
    return _FOR_6(view, move)


class Expert(FunctionStrategy):
    def __init__(self, name: str, description: str) -> None:
        super().__init__(_expert)
        self.name = name
        self.description = description

    def policy(self, rules: Rules, players: int) -> Policy:
        return expert_weights(players).policy(rules, players)

    def tunable(self, players: int) -> WeightsStrategy:
        return expert_weights(players)


expert = marked(Expert("expert", "A weighted sum of every feature, trained for each table size."))
