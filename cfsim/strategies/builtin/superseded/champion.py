"""The players that search: they play each move out on many sampled deals."""

from cfsim.errors import CfsimError
from cfsim.game.game import Game, rounds_of
from cfsim.strategies.builtin.marking import marked
from cfsim.strategies.builtin.searching import Searcher
from cfsim.strategies.interface.strategy import Player


class Champion(Searcher):
    has_memory = True

    def __init__(self, name: str, description: str) -> None:
        super().__init__(name, description, {"samples": 512, "learns": True, "win_bonus": 150.0})

    def player(self) -> Player:
        from cfsim.strategies.builtin.superseded.sampled_search import SampledSearch

        return SampledSearch(**self.params).choose


class Clairvoyant(Champion):
    sees_all = True

    def player(self) -> Player:
        raise CfsimError(
            "clairvoyant is a cheat that must be shown every hand, so it can only play in a "
            "simulation. Ask champion instead."
        )

    def player_at(self, game: Game) -> Player:
        from cfsim.strategies.builtin.superseded.sampled_search import SampledSearch

        searcher = SampledSearch(**self.params)
        return lambda view: searcher.choose(view, rounds_of(game)[-1].hands)


champion = marked(
    Champion(
        "champion",
        """Searches: plays each move out on sampled deals, and learns its opponents' habits.

`samples` is the most deals that one move is tried on. With `learns`, it watches for opponents who
follow a fixed order of tiles. `win_bonus` is what winning the game is worth beside the margin, in
points.""",
    ),
)
clairvoyant = marked(
    Clairvoyant(
        "clairvoyant", "A cheat, as a ceiling to measure against: champion, shown every hand."
    ),
)
