"""A strategy that follows a card."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from cfsim.cards.card import Card
from cfsim.cards.files import card_from_table, card_toml
from cfsim.cards.outlook import outlook_of
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.reporting import from_reports
from cfsim.strategies.interface.base import UNNAMED, BaseStrategy
from cfsim.strategies.interface.stored import StoredStrategy
from cfsim.strategies.interface.strategy import Player
from cfsim.strategies.interface.ways import Way
from cfsim.strategies.kinds.functions import best_move


class CardStrategy(BaseStrategy):
    """Follows a card, and breaks its ties in favour of the highest-scoring tile."""

    kind = "card"
    skips_forced_moves = True

    def __init__(self, card: Card, name: str = "card", home: str = UNNAMED) -> None:
        super().__init__(name, "\n".join(card.sentences), {})
        self.card = card
        self.home = home

    def __call__(self, view: View, move: Move) -> tuple[int, ...]:
        return self.card.key(outlook_of(view, move))

    def player(self) -> Player:
        return partial(best_move, value_of=self.__call__)

    def way(self, rules: Rules, players: int) -> Way:
        from cfsim.strategies.kinds.card_code import card_policy

        return self._way("vector", card_policy(self.card, None, rules, players, self.player()))

    def _repr_html_(self) -> str:
        return str(from_reports("cards", "card_html")({self.label: self.card}))

    def _origin(self) -> Hashable:
        return self.card

    def _own_parts(self) -> dict[str, object]:
        return {"lines": self.card.sentences}

    def stored(self) -> StoredStrategy:
        return replace(super().stored(), lines=self.card.sentences)

    @classmethod
    def restored(cls, stored: StoredStrategy) -> CardStrategy:
        return cls(Card.read(stored.lines or []), stored.name)

    def as_file(self, path: Path) -> str:
        return card_toml(self.card)


def card_from_file(table: Mapping[str, object], path: Path) -> CardStrategy:
    name = " ".join(str(table.get("name", "")).split()) or path.stem
    return CardStrategy(card_from_table(table, path), name, str(path))
