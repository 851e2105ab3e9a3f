"""A strategy that plays the move which a value network thinks best."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.network.weights import Network, read_network
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.stored import StoredStrategy
from cfsim.strategies.interface.strategy import Player
from cfsim.strategies.interface.ways import Way

if TYPE_CHECKING:
    from cfsim.engine.state import Policy
    from cfsim.network.seated import SeatedNetwork


class NetworkStrategy(BaseStrategy):
    kind = "network"
    skips_forced_moves = True

    def __init__(
        self,
        name: str,
        description: str,
        network: Network | None = None,
        defaults: Mapping[str, object] | None = None,
    ) -> None:
        """Take the network, unless a subclass has one for each table."""
        super().__init__(name, description, defaults or {})
        self._network = network

    def network_for(self, players: int) -> Network:
        assert self._network is not None
        return self._network

    def seated(self, rules: Rules, players: int) -> SeatedNetwork:
        return _seated(self.network_for(players), rules, players)

    def player(self) -> Player:
        from cfsim.search.lookahead import move_values

        def choose(view: View) -> Move:
            network = self.seated(view.rules, view.players)
            return view.moves[int(move_values(view, network).argmax())]

        return choose

    def policy(self, rules: Rules, players: int) -> Policy:
        return self.seated(rules, players).policy()

    def way(self, rules: Rules, players: int) -> Way:
        return replace(self._way("vector", self.policy(rules, players)), is_costly=True)

    def _origin(self) -> str:
        return self.network_for(2).digest

    def _own_parts(self) -> dict[str, object]:
        return {"network": self._origin()}

    def stored(self) -> StoredStrategy:
        stored = super().stored()
        if not self.built_on:
            stored.network = self._origin()
        return stored


@lru_cache(maxsize=16)
def _seated(network: Network, rules: Rules, players: int) -> SeatedNetwork:
    from cfsim.network.seated import SeatedNetwork

    return SeatedNetwork(network, rules, players)


def network_from_file(path: Path) -> NetworkStrategy:
    made = NetworkStrategy(path.stem, "A trained network.", read_network(path.expanduser()))
    made.home = str(path)
    return made
