"""Our cards for the standard game, as players."""

from functools import cache

from cfsim.cards.standard import standard_card
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.reporting import from_reports
from cfsim.strategies.builtin.marking import marked
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.strategy import Player
from cfsim.strategies.interface.ways import Way
from cfsim.strategies.kinds.cards import CardStrategy


@cache
def _player_of(series: str, players: int) -> CardStrategy:
    return CardStrategy(standard_card(series, players))


class StandardCard(BaseStrategy):
    """Follows the card for two when heads-up, and the card for four at larger tables."""

    skips_forced_moves = True

    def __init__(self, series: str, description: str) -> None:
        super().__init__(f"{series}-card", description, {})
        self.series = series

    def __call__(self, view: View, move: Move) -> tuple[int, ...]:
        return _player_of(self.series, view.players)(view, move)

    def player(self) -> Player:
        return lambda view: _player_of(self.series, view.players).player()(view)

    def way(self, rules: Rules, players: int) -> Way:
        return _player_of(self.series, players).way(rules, players)

    def _repr_html_(self) -> str:
        cards = {
            f"{self.label}, with two players": standard_card(self.series, 2),
            f"{self.label}, with three or more": standard_card(self.series, 4),
        }
        return str(from_reports("cards", "card_html")(cards))


pocket_card = marked(StandardCard("pocket", "Five lines that a person can follow, in order."))
points_card = marked(StandardCard("points", "Twelve lines whose points a person can add up."))
