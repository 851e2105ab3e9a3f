"""`expert`, the ladder of opponents below it, and the rules that a person can follow."""

from __future__ import annotations

import tomllib
from functools import cache
from importlib import resources
from typing import TYPE_CHECKING

from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.strategies.catalogue import register
from cfsim.strategies.kinds import FunctionStrategy
from cfsim.strategies.weights import WeightsStrategy

if TYPE_CHECKING:
    from cfsim.engine.table import Policy

TABLE_SIZES = range(2, 7)  # larger tables use the weights for six


@cache
def expert_weights(players: int) -> WeightsStrategy:
    file = resources.files("cfsim.strategies") / "expert" / f"{min(players, TABLE_SIZES[-1])}.toml"
    return WeightsStrategy("expert", tomllib.loads(file.read_text("utf-8"))["weights"])


_FOR_2, _FOR_3, _FOR_4, _FOR_5, _FOR_6 = map(expert_weights, TABLE_SIZES)


def _expert(view: View, move: Move) -> float:
    if view.players == 2:
        return _FOR_2(view, move)
    if view.players == 3:
        return _FOR_3(view, move)
    if view.players == 4:
        return _FOR_4(view, move)
    return _FOR_5(view, move) if view.players == 5 else _FOR_6(view, move)


class Expert(FunctionStrategy):
    def __init__(self, name: str, description: str) -> None:
        super().__init__(_expert)
        self.name, self.description = name, description

    def _policy(self, highest: int, players: int) -> Policy:
        return expert_weights(players)._policy(highest, players)

    def _source(self) -> str:
        return "\n".join(expert_weights(players)._source() for players in TABLE_SIZES)


expert = Expert("expert", "A weighted sum of every feature, trained for each table size.")
register(expert, __name__)
