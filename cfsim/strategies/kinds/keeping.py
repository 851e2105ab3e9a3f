"""A strategy that sometimes keeps the tile which it has just drawn."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable
from dataclasses import replace
from pathlib import Path
from typing import Self

from cfsim.errors import CfsimError
from cfsim.game.rules import Rules
from cfsim.game.tiles import KEEP, Move
from cfsim.game.view import View
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.strategy import Player
from cfsim.strategies.interface.ways import Obstacle, Way
from cfsim.strategies.kinds.defined import DefinedStrategy


class KeepingStrategy(DefinedStrategy):
    adds_to_definition = True

    def __init__(self, base: BaseStrategy, when: Callable[..., object]) -> None:
        if not callable(when) or base.sees_all:
            raise CfsimError("Give a strategy, and a function (view, move) that says when to keep.")
        if base.program:
            raise CfsimError(
                f'{base.name} is a program, which decides for itself. Let it answer "keep".'
            )
        parameters = list(inspect.signature(when).parameters.values())[2:]
        super().__init__(when, parameters, "(view, move)")
        if self.name == "lambda":
            self.name = f"{base.name}-keeping"
        self._base = base
        self.has_memory = base.has_memory
        self.recalls_rounds = base.recalls_rounds
        self.searches = base.searches

    def _origin(self) -> Hashable:
        return super()._origin(), self._base.identity

    def _own_parts(self) -> dict[str, object]:
        return super()._own_parts() | {"its base": self._base}

    def afresh(self) -> Self:
        made = super().afresh()
        made._base = self._base.afresh()
        made.cache.files_read = made._base.cache.files_read if made._base.is_users_code else set()
        return made

    def bytes_a_player(self) -> int:
        return self._base.bytes_a_player()

    def check(self) -> None:
        self._base.check()

    def player(self) -> Player:
        usual = self._base.player()

        def choose(view: View) -> Move:
            move = usual(view)
            if view.can_keep and self.definition(view, move, **self._params):
                return KEEP
            return move

        return choose

    def way(self, rules: Rules, players: int) -> Way:
        way = self._base.way(rules, players)
        if rules.drawn_tile != "optional":
            return way
        if way.policy is None or way.policy.memory or way.name != "vector":
            return self._python_way(rules, way.obstacle)
        policy = replace(way.policy, needs_views=True, needs_order=True, asks_to_keep=True)
        file, line = self.place()
        obstacle = Obstacle(
            "its rule for keeping a tile", "The rest is compiled.", Path(file).name, line
        )
        return self._way("python", policy, obstacle)
