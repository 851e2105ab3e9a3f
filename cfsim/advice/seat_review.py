"""What each of a player's choices cost, and how much of the result was luck."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from cfsim.advice.grading import GRADES, GradedMove, graded, is_choice
from cfsim.advice.luck import Split, split_of_game, split_of_round
from cfsim.advice.reasons import Habit, habits_in
from cfsim.advice.resemblance import levels_like
from cfsim.advice.sheets import Sheet
from cfsim.errors import CfsimError
from cfsim.files.values import whole_number
from cfsim.game.record import YOU, Decision, Record, decisions
from cfsim.game.tiles import Tile
from cfsim.stats.batches import BATCHES, batch_interval
from cfsim.stats.intervals import Estimate
from cfsim.strategies.lookup.finder import Strategies


class ReviewedRound(NamedTuple):
    opening: Tile
    moves: list[GradedMove]
    """The player's first move, last move, and every real choice."""
    split: Split


@dataclass(frozen=True, repr=False)
class SeatReview:
    """One player's graded moves in one game, and the totals over them."""

    game: Record | Sheet
    seat: int
    rounds: list[ReviewedRound]

    @classmethod
    def of(
        cls,
        game: Record | Sheet,
        seat: object = None,
        samples: int | str | None = None,
        against: Strategies | None = None,
        *,
        progress: bool = False,
    ) -> SeatReview:
        own = _seat_in(game, seat)
        wanted: list[Decision] = []
        for _, group in groupby(_moves_of(game, own), lambda each: each.round):
            in_round = list(group)
            wanted += [
                each for each in in_round if is_choice(each) or each in (in_round[0], in_round[-1])
            ]
        moves = graded(wanted, samples, against, progress=progress)
        rounds = []
        for place, points in enumerate(game.points_by_round()):
            its_moves = [move for move in moves if move.round == place]
            split = split_of_round(its_moves, _margin(points, own))
            rounds.append(ReviewedRound(game.openings[place], its_moves, split))
        return cls(game, own, rounds)

    @property
    def name(self) -> str:
        return self.game.names[self.seat]

    @cached_property
    def choices(self) -> list[GradedMove]:
        return [move for each in self.rounds for move in each.moves if move.was_a_choice]

    @property
    def split(self) -> Split:
        return split_of_game([each.split for each in self.rounds])

    @property
    def points_lost(self) -> float:
        """The total cost of the choices, compared with the best moves."""
        return sum(choice.cost.value for choice in self.choices)

    @property
    def points_lost_per_choice(self) -> Estimate:
        """Two pseudo-observations, a best move and a blunder, widen a small sample's interval."""
        costs = [choice.cost.value for choice in self.choices]
        mean = self.points_lost / max(len(costs), 1)
        widened = batch_interval(np.array([*costs, 0.0, GRADES["blunder"]]))
        half_width = (widened.high - widened.value) * math.sqrt(
            (len(costs) + 2) / max(len(costs), 1)
        )
        return Estimate(mean, max(mean - half_width, 0.0), mean + half_width)

    @property
    def late_choices(self) -> list[GradedMove]:
        """The choices that are graded by the chance of winning."""
        return [choice for choice in self.choices if choice.is_for_the_game]

    @property
    def win_chance_lost(self) -> Estimate:
        """The sum over `late_choices`, each against in_round best move."""
        total = np.zeros(BATCHES)
        for choice in self.late_choices:
            judged = choice.judgement
            lead = judged.by_batch(judged.best, judged.goal)
            lead = lead - judged.by_batch(choice.played, judged.goal)
            if lead.mean() > 0:
                total += lead
        lost = batch_interval(total)
        return lost._replace(low=max(lost.low, 0.0))

    @cached_property
    def levels(self) -> tuple[int, int] | None:
        """The lowest and the highest level that the choices resemble."""
        return levels_like(self.choices) if self.choices else None

    @cached_property
    def habits(self) -> list[Habit]:
        return habits_in(self.choices)


def choices_in(game: Record | Sheet, seat: object) -> list[Decision]:
    """List the real choices of one seat, or of all."""
    if seat is None and isinstance(game, Record):
        return list(filter(is_choice, decisions(game)))
    return list(filter(is_choice, _moves_of(game, _seat_in(game, seat))))


def _seat_in(game: Record | Sheet, seat: object) -> int:
    """Find a seat by its number or name. The default is the human player's, or else the first."""
    if isinstance(game, Sheet):
        if seat not in (None, game.me, str(game.me), game.names[game.me]):
            raise CfsimError("A scoresheet has only its writer's hand. Leave the seat out.")
        return game.me
    if seat is None:
        return game.seats.index(YOU) if YOU in game.seats else 0
    if game.seats.count(str(seat)) == 1 and not str(seat).isdigit():
        return game.seats.index(str(seat))
    return whole_number(seat, "The seat", 0, len(game.seats) - 1)


def _moves_of(game: Record | Sheet, seat: int) -> Sequence[Decision]:
    if isinstance(game, Sheet):
        return game.choices
    return [each for each in decisions(game) if each.view.seat == seat]


def _margin(points: Sequence[int] | None, seat: int) -> float | None:
    if points is None:
        return None
    return (sum(points) - points[seat]) / (len(points) - 1) - points[seat]
