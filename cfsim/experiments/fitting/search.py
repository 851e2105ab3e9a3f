"""The search for a card: add the best line until it is full, and then reconsider each in turn."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from cfsim.arrays import Array
from cfsim.cards.card import Card
from cfsim.cards.lines import Concern, Line
from cfsim.experiments.fitting.lessons import lessons_from
from cfsim.experiments.fitting.races import Track
from cfsim.experiments.fitting.screening import Proposal, Screen
from cfsim.game import chance
from cfsim.game.rules import Rules
from cfsim.stats.batches import batch_interval
from cfsim.strategies.interface.base import BaseStrategy

POINTS = 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100
"""What a line may be worth: numbers that are easy to add at the table."""

# The points of the first line set the scale of the rest, and nearly every card needs this one.
_COST_ALONE = Card((Line(Concern("cost"), 1, has_points=True),))
_GAMES_A_RACE = 140_000
_MOST_PASSES = 9
_TILES_IN_A_STANDARD_GAME = 550
_MOST_RIVALS = 54
_FEWEST_RIVALS = 4
_GAMES_A_RIVAL = 400  # over a whole race
_MOST_OF_ONE_CONCERN = 2  # among the rivals
_PROPOSALS_READ = 3000
_RACES_A_LESSON = 4
_LINES_BETWEEN_TUNINGS = 4
_NUDGED_CARDS = 32


class Brief(NamedTuple):
    """What is to be found, and with how much work."""

    lines: int
    has_points: bool
    games: int
    """For the whole search."""
    passes: int = 0
    """How often each line is reconsidered."""
    enough: float = math.inf
    """The gain, in points a game, at which no more lines are added."""

    def with_passes(self) -> "Brief":
        """Spend the games on as many passes as leave each race a useful size."""
        briefs = [self._replace(passes=passes) for passes in range(1, _MOST_PASSES + 1)]
        affordable = [each for each in briefs if each.races * _GAMES_A_RACE <= self.games]
        return max(affordable, key=lambda each: each.passes, default=briefs[0])

    def for_rules(self, rules: Rules) -> "Brief":
        """Play fewer games where each is longer than the standard game, and so tells more."""
        length = rules.round_count * len(rules.tiles) / _TILES_IN_A_STANDARD_GAME
        return self._replace(games=round(self.games / max(length, 1)))

    @property
    def races(self) -> int:
        steps = self.lines * (1 + self.passes)
        tunings = 2 * (steps // _LINES_BETWEEN_TUNINGS) if self.has_points else 0
        return steps + tunings + 2


class Search:
    """`teacher` proposes the lines. `usual` is what plays where the card leaves a tie."""

    def __init__(
        self,
        track: Track,
        brief: Brief,
        teacher: BaseStrategy,
        usual: BaseStrategy,
        advance: Callable[[int], None],
    ) -> None:
        self._track = track
        self._brief = brief
        self._teacher = teacher
        self._usual = usual
        self._advance = advance
        self._games = brief.games // brief.races
        self._rivals = min(max(self._games // _GAMES_A_RIVAL, _FEWEST_RIVALS), _MOST_RIVALS)
        self._screen: Screen | None = None
        self._steps = 0
        self._gained = 0.0
        self._tried: set[Card] = set()
        self.history = [_COST_ALONE if brief.has_points else Card()]
        """The card after each step."""
        self.settled: list[Card] = []

    @property
    def card(self) -> Card:
        return self.history[-1]

    def run(self) -> Card:
        brief = self._brief
        lines_to_add = brief.lines - len(self.card.lines)
        unchanged = 0
        for step in range(brief.lines * (1 + brief.passes)):
            if self._gained >= brief.enough:
                break
            if unchanged >= brief.lines:
                lines_to_add = self._start_anew()
            before = self.card
            is_short = len(before.lines) < brief.lines
            if lines_to_add or not before.lines or (is_short and step % 2):
                lines_to_add = max(lines_to_add - 1, 0)
                self._add_a_line()
            else:
                self._reconsider(step % len(before.lines))
            unchanged = unchanged + 1 if self.card == before else 0
            self._steps += 1
            if brief.has_points and self._steps % _LINES_BETWEEN_TUNINGS == 0:
                self._tune_points()
        self._race(self.settled)
        self._drop_idle_lines()
        return self.card

    def _start_anew(self) -> int:
        """Put aside a card that no one change improves, and go on from some of its lines."""
        self.settled.append(self.card)
        kept = self.card.lines[len(self.settled) % 2 :: 2]
        self.history.append(Card(kept))
        return self._brief.lines - len(kept)

    def _add_a_line(self) -> None:
        self._race(islice(self._cards_from(self.card, self._proposals(self.card)), self._rivals))

    def _reconsider(self, place: int) -> None:
        """Try the card without a line, with it elsewhere, with its like, and with any other."""
        line = self.card.lines[place]
        rest = self.card.without(place)
        proposals = self._proposals(rest)
        alike = [each for each in proposals if _are_alike(each.line, line)]
        if line.has_points:
            alike = [Proposal(_with_size(each.line, abs(line.weight)), place) for each in alike]
        moved = [] if line.has_points else range(len(self.card.lines))
        rivals = [rest, *(rest.with_line(line, other) for other in moved)]
        rivals += islice(self._cards_from(rest, alike, len(alike)), self._rivals // 2)
        rivals += islice(self._cards_from(rest, proposals), max(self._rivals - len(rivals), 1))
        self._race(rivals)

    def _proposals(self, card: Card) -> list[Proposal]:
        if self._screen is None or self._steps % _RACES_A_LESSON == 0:
            self._screen = None  # so that two are never held at once
            match, *_ = self._track.matches(self.card, self._track.new_seed())
            lessons = lessons_from(match, self._teacher, self._usual, self._games)
            if lessons is None:
                return []
            self._screen = Screen(lessons)
        proposals = self._screen.proposals(card, has_points=self._brief.has_points)
        return list(islice(proposals, _PROPOSALS_READ))

    def _cards_from(
        self, card: Card, proposals: Iterable[Proposal], most_alike: int = _MOST_OF_ONE_CONCERN
    ) -> Iterator[Card]:
        """Yield the card with each line, leaving out cards that have raced already."""
        used = Counter[Concern]()
        for line, place in proposals:
            rival = card.with_line(line, place)
            if rival not in self._tried and used[line.concern] < most_alike:
                used[line.concern] += 1
                self._tried.add(rival)
                yield rival

    def _race(self, rivals: Iterable[Card]) -> None:
        if others := [card for card in rivals if card != self.card]:
            winner, lead = self._track.race(self.card, others, self._games)
            self._gained += float(lead.mean())
            self.history.append(winner)
        self._advance(1)

    def _tune_points(self) -> None:
        """Nudge every line's points at random, and then step the way that the margins slope."""
        size = len(self.card.lines)
        cells = np.arange(_NUDGED_CARDS // 2 * size, dtype=np.uint64)
        coins = np.where(chance.split(self._track.new_seed(), cells) & 1, 1, -1)
        nudges = np.vstack([side * coins.reshape(_NUDGED_CARDS // 2, size) for side in (1, -1)])
        margins = self._track.margins([_nudged(self.card, each) for each in nudges], self._games)
        self._advance(1)
        slopes = (nudges * margins.mean(axis=1)[:, None]).sum(axis=0).round(6)
        steepest = np.argsort(-abs(slopes), kind="stable").argsort()
        steps = [np.sign(slopes).astype(int) * (steepest < count) for count in range(1, size + 1)]
        self._race(_nudged(self.card, length * step) for step in steps for length in (1, 2))

    def _drop_idle_lines(self) -> None:
        """Take out the weakest line, for as long as it does not surely gain."""
        while self.card.lines:
            fewer = [self.card.without(place) for place in range(len(self.card.lines))]
            whole, *without = self._track.margins([self.card, *fewer], self._games)
            worths = [batch_interval(whole - each) for each in without]
            weakest = min(range(len(fewer)), key=lambda place: worths[place].low)
            if worths[weakest].low > 0:
                break
            self.history.append(fewer[weakest])
        self._advance(1)


def _are_alike(one: Line, other: Line) -> bool:
    parts = zip((*one.concern, one.moment), (*other.concern, other.moment), strict=True)
    return sum(mine != theirs for mine, theirs in parts) == 1


def _with_size(line: Line, size: int) -> Line:
    return line._replace(weight=size if line.weight > 0 else -size)


def _nudged(card: Card, steps: Array) -> Card:
    """Move each line's points so many places along `POINTS`."""
    places = np.searchsorted(POINTS, [abs(line.weight) for line in card.lines]) + steps
    sizes = [POINTS[place] for place in places.clip(0, len(POINTS) - 1)]
    return Card(tuple(map(_with_size, card.lines, sizes)))
