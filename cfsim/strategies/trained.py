"""`expert`, the ladder of opponents below it, and the rules that a person can follow."""

from __future__ import annotations

import tomllib
from functools import cache
from importlib import resources
from typing import TYPE_CHECKING, Any

from cfsim import features
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.strategies.catalogue import built_in, register
from cfsim.strategies.kinds import FunctionStrategy
from cfsim.strategies.weights import WeightsStrategy

if TYPE_CHECKING:
    from cfsim.engine.table import Policy

TABLE_SIZES = range(2, 7)  # larger tables use the weights for six
_OVERLOOKED = 0.2  # the share of its legal moves that `fallible_expert` misses


@cache
def expert_weights(players: int) -> WeightsStrategy:
    file = resources.files("cfsim.strategies") / "expert" / f"{min(players, TABLE_SIZES[-1])}.toml"
    return WeightsStrategy("expert", tomllib.loads(file.read_text("utf-8"))["weights"])


_FOR_2, _FOR_3, _FOR_4, _FOR_5, _FOR_6 = map(expert_weights, TABLE_SIZES)


def _expert(view: View, move: Move) -> Any:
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


def _fallible(view: View, move: Move) -> tuple[bool, Any]:
    return view.random() >= _OVERLOOKED, expert(view, move)


# Advice takes opponents to play like this. With nothing hidden, a fixed player would give the
# same round on every sample, and one freak line would pass for a certainty.
fallible_expert = FunctionStrategy(_fallible)
fallible_expert._is_built_in = True


@built_in
def rule_card(view: View, move: Move) -> tuple[int, int, int, int]:
    """Four rules that a person can follow; a later one only breaks an earlier one's ties.

    1. Play a double whenever you can, the dearest first.
    2. Get an end open for the dearest double in your hand, and keep it open.
    3. Never open a blank while 0-0 is unseen. With just two players, keep the number of every
       unseen double closed, the dearest first.
    4. Play the tile that counts most: its cost, plus 2 for each tile of the number that it leaves
       showing which you can see, on the table or in your hand.
    """
    danger = features.frees_unseen_double(view, move)
    if view.players > 2:
        danger = features.opens(view, move) * (move.shows == 0) * view.is_unseen(0, 0)
    worth = move.cost - 2 * view.unseen(move.shows)
    return move.is_double * (1 + move.cost), features.frees_own_double(view, move), -danger, worth


@built_in
def easy(view: View, move: Move) -> tuple[bool, float]:
    """The lowest rung of the ladder: any double if it can, else any move."""
    return move.is_double, view.random()


@built_in
def medium(view: View, move: Move) -> Any:
    """The middle rung of the ladder: it plays as rule-card does."""
    return rule_card(view, move)


register(
    Expert("hard", "The rung of the ladder below champion: it plays as expert does."), __name__
)
