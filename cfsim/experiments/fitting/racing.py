"""Racing: cards play the same deals, and the worst are eliminated in stages."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from cfsim.arrays import Array
from cfsim.cards.card import Card
from cfsim.experiments.driver import Driver
from cfsim.game import chance
from cfsim.runs import scores
from cfsim.runs.backends import Backend
from cfsim.runs.batches import Detail, in_parts
from cfsim.runs.choosing import backend_for
from cfsim.runs.executors import Task
from cfsim.runs.match import Match
from cfsim.runs.scores import Measure
from cfsim.simd.memory import LANES
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.kinds.card_first import following

_STAGES = 4
_SHARE_KEPT = 1 / 3  # of the cards, after each stage
_MOST_DEALS_PER_TASK = 4 * LANES
_DEALS_MULTIPLE = LANES // 2  # the engine is most efficient on multiples of this
_COMPLEXITY_PENALTY = 0.5
"""Points a game per unit of complexity. It is divided by the number of opponents, as gains are."""
_FIRST_SEED = 1000


class Speed(IntEnum):
    """How fast a table plays. Budgets use this and not the clock, so that a seed fixes them."""

    PYTHON = 0
    NETWORK = 1
    FAST = 2


def speed_of(backend: Backend) -> Speed:
    if backend.is_quick:
        return Speed.FAST
    return Speed.PYTHON if {"python", "program"} & set(backend.ways) else Speed.NETWORK


class Evaluator:
    """Evaluates cards by playing them, each time on new deals that no reported figure uses.

    A card plays each deal against each of the `fields`. `then` breaks its ties.
    """

    def __init__(
        self,
        driver: Driver[Any],
        fields: Sequence[Sequence[BaseStrategy]],
        then: BaseStrategy | None = None,
    ) -> None:
        self._driver = driver
        self._fields = fields
        self._then = then
        self._seeds_used = 0
        self._players = len(fields[0]) + 1
        self._penalty = _COMPLEXITY_PENALTY / (self._players - 1)

    def new_seed(self) -> int:
        self._seeds_used += 1
        return chance.sub_seed(self._driver.seed, _FIRST_SEED + self._seeds_used)

    def matches(self, card: Card, seed: int) -> list[Match]:
        player = following(card, self._then)
        rules = self._driver.rules
        return [Match.seat([player, *field], rules, seed, apart=1) for field in self._fields]

    def backends(self, card: Card, seed: int) -> list[Backend]:
        return [backend_for(match, tell=lambda _: None) for match in self.matches(card, seed)]

    @property
    def speed(self) -> Speed:
        return min(map(speed_of, self.backends(Card(), 0)))

    def margins(self, cards: Sequence[Card], games: int) -> Array:
        """Divide the games among the cards, and return their margins, indexed by card and deal."""
        seed = self.new_seed()
        running = [self.backends(card, seed) for card in cards]
        return self._played(running, range(self._deals_each(games, len(cards))))

    def race(self, incumbent: Card, challengers: Sequence[Card], games: int) -> tuple[Card, Array]:
        """Find the best card, and its lead over the incumbent in each deal.

        Cards are ranked by mean margin, less a penalty for complexity. The worst are eliminated
        after each stage, but the incumbent always stays in.
        """
        seed = self.new_seed()
        cards = list(dict.fromkeys([incumbent, *challengers]))
        backends = {card: self.backends(card, seed) for card in cards}
        margins = np.empty((len(cards), 0))
        for _ in range(_STAGES):
            running = [backends[card] for card in cards]
            done = margins.shape[1]
            deals = range(done, done + self._deals_each(games // _STAGES, len(cards)))
            margins = np.hstack([margins, self._played(running, deals)])
            net = margins.mean(axis=1) - self._penalty * np.array([c.complexity for c in cards])
            ranked = np.argsort(-net, kind="stable").tolist()
            winner = cards[ranked[0]]
            lead = margins[ranked[0]] - margins[0]
            kept = sorted({0, *ranked[: max(round(len(cards) * _SHARE_KEPT), 2)]})
            cards = [cards[place] for place in kept]
            margins = margins[kept]
        return winner, lead

    def _deals_each(self, games: int, cards: int) -> int:
        deals = max(games // (cards * len(self._fields) * self._players), 2)
        return (
            deals if deals < _DEALS_MULTIPLE else round(deals / _DEALS_MULTIPLE) * _DEALS_MULTIPLE
        )

    def _played(self, by_card: Sequence[Sequence[Backend]], deals: range) -> Array:
        backends = [backend for its_backends in by_card for backend in its_backends]
        parts = list(in_parts(deals, _MOST_DEALS_PER_TASK))
        tasks = [Task(backend, part, Detail.GAMES) for backend in backends for part in parts]
        batches = self._driver.workers.play_each(tasks)
        sums = [
            scores.by_deal(task.backend.setup, task.deals, batch.scores)[Measure.MARGIN, 0]
            for task, batch in zip(tasks, batches, strict=True)
        ]
        by_field = np.concatenate(sums).reshape(len(by_card), len(self._fields), -1)
        return np.asarray(by_field.mean(axis=1) / Measure.MARGIN.scale(backends[0].setup))
