"""A card in front of another strategy."""

from collections.abc import Hashable
from functools import partial
from typing import TYPE_CHECKING, Any

from cfsim.cards.card import Card
from cfsim.errors import CfsimError
from cfsim.game.rules import Rules
from cfsim.game.tiles import KEEP, Move
from cfsim.game.view import View
from cfsim.reporting import from_reports
from cfsim.strategies.interface.base import UNNAMED, BaseStrategy
from cfsim.strategies.interface.strategy import Player
from cfsim.strategies.interface.ways import Obstacle, Way
from cfsim.strategies.kinds.cards import CardStrategy
from cfsim.strategies.kinds.functions import FunctionStrategy, best_move

if TYPE_CHECKING:
    from cfsim.strategies.kinds.programs import ProgramStrategy


def following(lines: Card, then: BaseStrategy | None, name: str = "card") -> BaseStrategy:
    return CardStrategy(lines, name) if then is None else CardFirstStrategy(lines, then, name)


class CardFirstStrategy(BaseStrategy):
    """Follows a card, and leaves its ties to another strategy.

    If that one only names a move, it is played if the card allows, and otherwise greedy's.
    """

    def __init__(self, card: Card, then: BaseStrategy, name: str = "card") -> None:
        if then.sees_all:
            raise CfsimError(f"{then.name} sees every hand, so it cannot be combined with a card.")
        super().__init__(name, "\n".join([*card.sentences, f"Then as {then.label}."]), {})
        self.home = UNNAMED
        self._first = CardStrategy(card)
        self._then = then
        self.cache = then.cache
        self.has_memory = then.has_memory
        self.recalls_rounds = then.recalls_rounds
        self.searches = then.searches
        self.skips_forced_moves = then.skips_forced_moves

    @property
    def is_users_code(self) -> bool:
        return self._then.is_users_code

    @property
    def program(self) -> "ProgramStrategy | None":
        return self._then.program

    def player(self) -> Player:
        first = self._first
        then = self._then
        if _values_moves(then):
            return partial(best_move, value_of=partial(_both_values, first, then))
        usual_player = then.player()

        def choose(view: View) -> Move:
            usual = usual_player(view)
            if usual == KEEP:
                return usual
            return max(view.moves, key=lambda move: (first(view, move), move == usual))

        return choose

    def way(self, rules: Rules, players: int) -> Way:
        from cfsim.compiler.flow import RefusalError
        from cfsim.strategies.kinds.card_code import card_policy

        then = self._then
        if not isinstance(then, FunctionStrategy) or not _values_moves(then):
            return self._python_way(rules, None)
        try:
            policy = card_policy(self._first.card, then, rules, players, self.player())
        except RefusalError as refusal:
            return self._python_way(rules, Obstacle.of(refusal))
        return self._way("vector", policy)

    def place(self) -> tuple[str, int]:
        return self._then.place()

    def bytes_a_player(self) -> int:
        return self._then.bytes_a_player()

    def check(self) -> None:
        self._then.check()

    def _repr_html_(self) -> str:
        cards = {self.label: self._first.card}
        return str(from_reports("cards", "card_html")(cards, self._then.label))

    def _origin(self) -> Hashable:
        return self._first.card, self._then.identity

    def _own_parts(self) -> dict[str, object]:
        return {"lines": self._first.card.sentences, "its base": self._then}

    def afresh(self) -> "CardFirstStrategy":
        made = super().afresh()
        if made is not self:
            made._then = self._then.afresh()
            made.cache = made._then.cache
        return made


def _values_moves(strategy: BaseStrategy) -> bool:
    is_function = isinstance(strategy, FunctionStrategy) and strategy.arity == 2
    return is_function and not strategy.has_memory


def _both_values(first: CardStrategy, then: Any, view: View, move: Move) -> tuple[object, ...]:
    value = then(view, move)
    return first(view, move), value if isinstance(value, tuple) else (value,)
