"""What each of a player's choices cost, and how much of the result was luck."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from cfsim.advice.choice_totals import ChoiceTotals
from cfsim.advice.game_files import is_pronoun, own_seat
from cfsim.advice.grading import GradedMove, ProgressLike, counting, is_choice
from cfsim.advice.lineups import Lineup
from cfsim.advice.luck import Split, split_of_game, split_of_round
from cfsim.advice.review_cache import graded_once
from cfsim.advice.sheets import Sheet
from cfsim.errors import CfsimError
from cfsim.files.values import whole_number
from cfsim.game.record import Decision, Record, decisions
from cfsim.game.tiles import Tile
from cfsim.strategies.lookup.finder import Strategies
from cfsim.words import listed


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
        progress: ProgressLike = None,
    ) -> SeatReview:
        plan = ReviewPlan.of(game, seat, Lineup.against(against, game.rules, len(game.names)))
        with counting(len(plan.decisions), progress) as advance:
            return plan.run(samples, advance)

    @property
    def name(self) -> str:
        return self.game.names[self.seat]

    @cached_property
    def choices(self) -> list[GradedMove]:
        return [move for each in self.rounds for move in each.moves if move.was_a_choice]

    @property
    def split(self) -> Split:
        return split_of_game([each.split for each in self.rounds])

    @cached_property
    def totals(self) -> ChoiceTotals:
        return ChoiceTotals(self.choices)


@dataclass(frozen=True, repr=False)
class ReviewPlan:
    """The moves that a review will judge: each round's first and last, and every real choice."""

    game: Record | Sheet
    seat: int
    lineup: Lineup
    decisions: list[Decision]

    @classmethod
    def of(cls, game: Record | Sheet, seat: object, lineup: Lineup) -> ReviewPlan:
        own = _seat_in(game, seat)
        wanted: list[Decision] = []
        for _, group in groupby(_moves_of(game, own), lambda each: each.round):
            in_round = list(group)
            wanted += [
                each for each in in_round if is_choice(each) or each in (in_round[0], in_round[-1])
            ]
        return cls(game, own, lineup, wanted)

    def run(self, samples: int | str | None, advance: Callable[[int], None]) -> SeatReview:
        game = self.game
        moves = graded_once(game, self.decisions, self.lineup, samples, advance)
        rounds = []
        for place, points in enumerate(game.points_by_round()):
            its_moves = [move for move in moves if move.round == place]
            split = split_of_round(its_moves, _margin(points, self.seat))
            rounds.append(ReviewedRound(game.openings[place], its_moves, split))
        return SeatReview(game, self.seat, rounds)

    @property
    def completeness(self) -> tuple[int, int]:
        """How many of the player's moves are known, and how many rounds' scores."""
        return len(self._story), sum(each is not None for each in self.game.points_by_round())

    def is_start_of(self, other: ReviewPlan) -> bool:
        """Say whether the other game has all of this player's moves, in the same positions."""
        story = self._story
        is_same_game = bool(story) and story == other._story[: len(story)]
        return is_same_game and self.game.rules == other.game.rules

    @cached_property
    def _story(self) -> list[object]:
        moves = _moves_of(self.game, self.seat)
        return [(each.view.hand, each.view.played, each.move) for each in moves]


def choices_in(game: Record | Sheet, seat: object) -> list[Decision]:
    """List the real choices of one seat, or of all."""
    if seat is None and isinstance(game, Record):
        return list(filter(is_choice, decisions(game)))
    return list(filter(is_choice, _moves_of(game, _seat_in(game, seat))))


def _seat_in(game: Record | Sheet, seat: object) -> int:
    """Find a seat by its number or name. The default is the human player's, or else the first."""
    own = own_seat(game)
    name = str(seat).casefold()
    if seat is None:
        return own or 0
    if not isinstance(seat, str) or name.lstrip("-").isdigit():
        found = whole_number(seat, "The seat", 0, len(game.names) - 1)
    elif seat in game.names:
        found = game.names.index(seat)
    elif name in (names := [each.casefold() for each in game.names]):
        found = names.index(name)
    elif own is not None and is_pronoun(name):
        found = own
    else:
        raise CfsimError(f"No player is called '{seat}'. The players are {listed(game.names)}.")
    if isinstance(game, Sheet) and found != own:
        raise CfsimError("A scoresheet has only its writer's hand. Leave the seat out.")
    return found


def _moves_of(game: Record | Sheet, seat: int) -> Sequence[Decision]:
    if isinstance(game, Sheet):
        return game.choices
    return [each for each in decisions(game) if each.view.seat == seat]


def _margin(points: Sequence[int] | None, seat: int) -> float | None:
    if points is None:
        return None
    return (sum(points) - points[seat]) / (len(points) - 1) - points[seat]
