"""Local search for a card: add lines greedily until it is full, and then revise each in turn."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from cfsim.arrays import Array
from cfsim.cards.card import Card
from cfsim.cards.lines import Feature, Line
from cfsim.experiments.fitting.labelled_choices import labelled_choices
from cfsim.experiments.fitting.racing import Evaluator
from cfsim.experiments.fitting.screening import Proposal, Screener
from cfsim.game import chance
from cfsim.game.rules import Rules
from cfsim.stats.batches import batch_interval
from cfsim.strategies.interface.base import BaseStrategy

POINTS = 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100
"""What a line may be worth: numbers that are easy to add at the table."""

# The points of the first line set the scale of the rest, and nearly every card needs this one.
_COST_ALONE = Card((Line(Feature("cost"), 1, has_points=True),))
_GAMES_PER_RACE = 140_000
_MOST_PASSES = 9
_TILES_IN_A_STANDARD_GAME = 550
_MOST_CHALLENGERS = 54
_FEWEST_CHALLENGERS = 4
_GAMES_PER_CHALLENGER = 400  # in a whole race
_MOST_PER_FEATURE = 2  # challengers that may add a line with the same feature
_PROPOSALS_READ = 3000
_STEPS_BETWEEN_LABELLINGS = 4
_LINES_BETWEEN_TUNINGS = 4
_PERTURBED_CARDS = 32


class SearchBudget(NamedTuple):
    """The kind of card to find, and how many games the search may play."""

    lines: int
    has_points: bool
    games: int
    """The total for the whole search."""
    passes: int = 0
    """How many times each line is revised."""
    target_gain: float = math.inf
    """The gain, in points a game, at which the search stops early."""
    tolerance: float | None = None
    """It also stops once a whole pass has added less than this share of its gain."""

    def with_affordable_passes(self) -> "SearchBudget":
        """Spend the games on as many passes as leave each race a useful size."""
        budgets = [self._replace(passes=passes) for passes in range(1, _MOST_PASSES + 1)]
        affordable = [each for each in budgets if each.races * _GAMES_PER_RACE <= self.games]
        return max(affordable, key=lambda each: each.passes, default=budgets[0])

    def for_rules(self, rules: Rules) -> "SearchBudget":
        """Play fewer games if they are longer than the standard game, and so more informative."""
        length = rules.round_count * len(rules.tiles) / _TILES_IN_A_STANDARD_GAME
        return self._replace(games=round(self.games / max(length, 1)))

    @property
    def races(self) -> int:
        steps = self.lines * (1 + self.passes)
        tunings = 2 * (steps // _LINES_BETWEEN_TUNINGS) if self.has_points else 0
        return steps + tunings + 2


class CardSearch:
    """Lines are screened against `teacher`. `tie_breaker` chooses where the card leaves a tie."""

    def __init__(
        self,
        evaluator: Evaluator,
        budget: SearchBudget,
        teacher: BaseStrategy,
        tie_breaker: BaseStrategy,
        advance: Callable[[int], None],
    ) -> None:
        self._evaluator = evaluator
        self._budget = budget
        self._teacher = teacher
        self._tie_breaker = tie_breaker
        self._advance = advance
        self._games = budget.games // budget.races
        affordable = self._games // _GAMES_PER_CHALLENGER
        self._race_size = min(max(affordable, _FEWEST_CHALLENGERS), _MOST_CHALLENGERS)
        self._screener: Screener | None = None
        self._steps = 0
        self._gained = 0.0
        self._gained_by_step: list[float] = []
        self._tried: set[Card] = set()
        self.history = [_COST_ALONE if budget.has_points else Card()]
        """The card after each step."""
        self.local_optima: list[Card] = []

    @property
    def card(self) -> Card:
        return self.history[-1]

    def run(self) -> Card:
        budget = self._budget
        lines_to_add = budget.lines - len(self.card.lines)
        unchanged = 0
        for step in range(budget.lines * (1 + budget.passes)):
            if self._gained >= budget.target_gain or self._has_converged:
                break
            if unchanged >= budget.lines:
                lines_to_add = self._restart()
            before = self.card
            is_short = len(before.lines) < budget.lines
            if lines_to_add or not before.lines or (is_short and step % 2):
                lines_to_add = max(lines_to_add - 1, 0)
                self._add_a_line()
            else:
                self._revise_line(step % len(before.lines))
            unchanged = unchanged + 1 if self.card == before else 0
            self._steps += 1
            self._gained_by_step.append(self._gained)
            if budget.has_points and self._steps % _LINES_BETWEEN_TUNINGS == 0:
                self._tune_points()
        self._race(self.local_optima)
        self._prune()
        return self.card

    @property
    def _has_converged(self) -> bool:
        lines = self._budget.lines
        tolerance = self._budget.tolerance
        if tolerance is None or self._steps < 2 * lines:  # the first pass only adds the lines
            return False
        in_last_pass = self._gained - self._gained_by_step[-1 - lines]
        return in_last_pass < tolerance * self._gained

    def _restart(self) -> int:
        """Save a local optimum, and restart from half of its lines. Return how many to add."""
        self.local_optima.append(self.card)
        kept = self.card.lines[len(self.local_optima) % 2 :: 2]
        self.history.append(Card(kept))
        return self._budget.lines - len(kept)

    def _add_a_line(self) -> None:
        longer_cards = self._cards_from(self.card, self._proposals(self.card))
        self._race(islice(longer_cards, self._race_size))

    def _revise_line(self, place: int) -> None:
        """Remove, move or replace the line at this index, if that improves the card."""
        line = self.card.lines[place]
        rest = self.card.without(place)
        proposals = self._proposals(rest)
        similar = [each for each in proposals if _differ_in_one_part(each.line, line)]
        if line.has_points:
            similar = [Proposal(_with_size(each.line, abs(line.weight)), place) for each in similar]
        moved = [] if line.has_points else range(len(self.card.lines))
        challengers = [rest, *(rest.with_line(line, other) for other in moved)]
        challengers += islice(self._cards_from(rest, similar, len(similar)), self._race_size // 2)
        room_left = max(self._race_size - len(challengers), 1)
        challengers += islice(self._cards_from(rest, proposals), room_left)
        self._race(challengers)

    def _proposals(self, card: Card) -> list[Proposal]:
        if self._screener is None or self._steps % _STEPS_BETWEEN_LABELLINGS == 0:
            self._screener = None  # so that two are never in memory at once
            match, *_ = self._evaluator.matches(self.card, self._evaluator.new_seed())
            choices = labelled_choices(match, self._teacher, self._tie_breaker, self._games)
            if choices is None:
                return []
            self._screener = Screener(choices)
        proposals = self._screener.proposals(card, has_points=self._budget.has_points)
        return list(islice(proposals, _PROPOSALS_READ))

    def _cards_from(
        self, card: Card, proposals: Iterable[Proposal], most_per_feature: int = _MOST_PER_FEATURE
    ) -> Iterator[Card]:
        """Yield the card with each line, leaving out cards that have raced already."""
        used = Counter[Feature]()
        for line, place in proposals:
            challenger = card.with_line(line, place)
            if challenger not in self._tried and used[line.feature] < most_per_feature:
                used[line.feature] += 1
                self._tried.add(challenger)
                yield challenger

    def _race(self, challengers: Iterable[Card]) -> None:
        if others := [card for card in challengers if card != self.card]:
            winner, lead = self._evaluator.race(self.card, others, self._games)
            self._gained += float(lead.mean())
            self.history.append(winner)
        self._advance(1)

    def _tune_points(self) -> None:
        """Estimate the gradient by perturbing all the points at random, and race steps along it."""
        size = len(self.card.lines)
        cells = np.arange(_PERTURBED_CARDS // 2 * size, dtype=np.uint64)
        signs = np.where(chance.split(self._evaluator.new_seed(), cells) & 1, 1, -1)
        perturbations = np.vstack(
            [side * signs.reshape(_PERTURBED_CARDS // 2, size) for side in (1, -1)]
        )
        margins = self._evaluator.margins(
            [_perturbed(self.card, each) for each in perturbations], self._games
        )
        self._advance(1)
        gradient = (perturbations * margins.mean(axis=1)[:, None]).sum(axis=0).round(6)
        steepest = np.argsort(-abs(gradient), kind="stable").argsort()
        steps = [np.sign(gradient).astype(int) * (steepest < count) for count in range(1, size + 1)]
        self._race(_perturbed(self.card, length * step) for step in steps for length in (1, 2))

    def _prune(self) -> None:
        """Remove the weakest line until every remaining line has a significant gain."""
        while self.card.lines:
            fewer = [self.card.without(place) for place in range(len(self.card.lines))]
            whole, *without = self._evaluator.margins([self.card, *fewer], self._games)
            gains = [batch_interval(whole - each) for each in without]
            weakest = min(range(len(fewer)), key=lambda place: gains[place].low)
            if gains[weakest].low > 0:
                break
            self.history.append(fewer[weakest])
        self._advance(1)


def _differ_in_one_part(one: Line, other: Line) -> bool:
    parts = zip((*one.feature, one.condition), (*other.feature, other.condition), strict=True)
    return sum(mine != theirs for mine, theirs in parts) == 1


def _with_size(line: Line, size: int) -> Line:
    return line._replace(weight=size if line.weight > 0 else -size)


def _perturbed(card: Card, steps: Array) -> Card:
    """Move each line's points up or down `POINTS` by its number of steps."""
    places = np.searchsorted(POINTS, [abs(line.weight) for line in card.lines]) + steps
    sizes = [POINTS[place] for place in places.clip(0, len(POINTS) - 1)]
    return Card(tuple(map(_with_size, card.lines, sizes)))
