"""`master`, a network that taught itself; and `grandmaster`, which searches on top of it."""

from functools import cache
from pathlib import Path

from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.network.weights import Network, read_network
from cfsim.strategies.builtin.marking import marked
from cfsim.strategies.builtin.searching import Searcher
from cfsim.strategies.interface.strategy import Player
from cfsim.strategies.kinds.networks import NetworkStrategy


@cache
def _shipped(name: str) -> Network:
    return read_network(Path(__file__).with_name("master_weights") / f"{name}.npz")


class Master(NetworkStrategy):
    def network_for(self, players: int) -> Network:
        return _shipped("heads-up" if players == 2 else "table")


class Grandmaster(Searcher):
    skips_forced_moves = True

    def player(self) -> Player:
        from cfsim.search.lookahead import best_by_lookahead

        def choose(view: View) -> Move:
            return best_by_lookahead(view, master.seated(view.rules, view.players), **self.params)

        return choose


master = marked(
    Master("master", "A value network that taught itself by self-play, with no search.")
)
grandmaster = marked(
    Grandmaster(
        "grandmaster",
        """Searches on top of master, on sampled deals that explain its opponents' moves.

`samples` is the most deals that one move is tried on. `win_bonus` is what winning the game is
worth beside the margin, in points.""",
        {"samples": 192, "win_bonus": 150.0},
    )
)
