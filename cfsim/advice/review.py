"""`review`: what each of a player's choices cost, and how much of the result was luck."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cfsim.advice.grading import GRADES, GradedMove, graded, is_choice
from cfsim.advice.luck import Split, split_of_game, split_of_round
from cfsim.advice.reasons import Habit, habits_in
from cfsim.advice.resemblance import levels_like
from cfsim.advice.sheets import Sheet
from cfsim.advice.sources import game_in
from cfsim.errors import CfsimError
from cfsim.files.text import FilePath
from cfsim.files.values import whole_number
from cfsim.game.presets import RulesLike
from cfsim.game.record import YOU, Decision, Record, decisions
from cfsim.game.tiles import Tile
from cfsim.notation.tiles import move_fields
from cfsim.reporting import Reported, from_reports
from cfsim.stats.batches import BATCHES, batch_interval
from cfsim.stats.intervals import Estimate
from cfsim.strategies.lookup.finder import Strategies

if TYPE_CHECKING:
    import pandas as pd

_CHANCE_COLUMNS = ["win_chance_cost", "win_chance_cost_low", "win_chance_cost_high"]
_COLUMNS = [
    *["move", "round", "seat", "played", "best", "cost", "cost_low", "cost_high"],
    *["grade", "reason", "graded_by", *_CHANCE_COLUMNS],
]


def review(
    record: Record | FilePath,
    *,
    seat: int | None = None,
    samples: int | None = None,
    rules: RulesLike = None,
    against: Strategies | None = None,
) -> pd.DataFrame:
    """Give a row for each real choice, by move number, with its `cost` in points of margin.

    A mistake also has a `grade` and a `reason`. Late in a game, a choice is `graded_by` the chance
    of winning, as `advise` ranks it, and has a `win_chance_cost`.

    Give a record, or the file of a record or a scoresheet. Each choice is judged on what its player
    could see at the time. `seat` limits a record to one player. `samples` and `against` are as in
    `advise`.
    """
    import pandas as pd

    game = record if isinstance(record, Record) else game_in(record, rules)
    moves = graded(choices_in(game, seat), samples, against)
    frame = pd.DataFrame(list(map(row_of, moves)), columns=_COLUMNS).set_index("move")
    return frame.astype(dict.fromkeys(_CHANCE_COLUMNS, float))


def choices_in(game: Record | Sheet, seat: object) -> list[Decision]:
    """List the real choices of one seat, or of all."""
    if seat is None and isinstance(game, Record):
        return list(filter(is_choice, decisions(game)))
    return list(filter(is_choice, _moves_of(game, _seat_in(game, seat))))


def row_of(move: GradedMove) -> dict[str, Any]:
    judged = move.judgement
    chance = move.win_chance_cost or (None, None, None)
    return {
        "move": move.number,
        "round": judged.view.round,
        "seat": judged.view.seat,
        "played": str(move.played),
        "best": str(judged.best),
        **move.cost.named("cost"),
        "grade": move.grade,
        "reason": from_reports("reasons", "reason")(judged, move.played) if move.grade else "",
        "graded_by": str(judged.goal),
        **dict(zip(_CHANCE_COLUMNS, chance, strict=True)),
    }


class ReviewedRound(NamedTuple):
    opening: Tile
    moves: list[GradedMove]
    """The player's first and last, and every choice."""
    split: Split


@dataclass(frozen=True, repr=False)
class Review(Reported):
    """One player's game."""

    _reported_in = "review"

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
    ) -> Review:
        own = _seat_in(game, seat)
        wanted: list[Decision] = []
        for _, group in groupby(_moves_of(game, own), lambda each: each.round):
            its = list(group)
            wanted += [each for each in its if is_choice(each) or each in (its[0], its[-1])]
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
        """Against the best moves."""
        return sum(choice.cost.value for choice in self.choices)

    @property
    def points_lost_a_choice(self) -> Estimate:
        """Two pseudo-observations, a best move and a blunder, widen a small sample's interval."""
        costs = [choice.cost.value for choice in self.choices]
        mean = self.points_lost / max(len(costs), 1)
        wary = batch_interval(np.array([*costs, 0.0, GRADES["blunder"]]))
        reach = (wary.high - wary.value) * math.sqrt((len(costs) + 2) / max(len(costs), 1))
        return Estimate(mean, max(mean - reach, 0.0), mean + reach)

    @property
    def choices_for_the_game(self) -> list[GradedMove]:
        """Those that are graded by the chance of winning."""
        return [choice for choice in self.choices if choice.is_for_the_game]

    @property
    def win_chance_lost(self) -> Estimate:
        """The sum over `choices_for_the_game`, each against its best move."""
        total = np.zeros(BATCHES)
        for choice in self.choices_for_the_game:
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

    def to_dict(self) -> dict[str, Any]:
        lowest, highest = self.levels or (None, None)
        return {
            "player": self.name,
            "rules": self.game.rules.changes(),
            **self.split._asdict(),
            "rounds": [{"opening": str(r.opening)} | r.split._asdict() for r in self.rounds],
            "choices": len(self.choices),
            "points_lost": self.points_lost,
            **self.points_lost_a_choice.named("points_lost_a_choice"),
            **self.win_chance_lost.named("win_chance_lost"),
            "level_low": lowest,
            "level_high": highest,
            "habits": [
                {"habit": str(line), "times": times, "points_lost": lost, "win_chance_lost": chance}
                for line, times, lost, chance in self.habits
            ],
            "moves": list(map(_json_of, self.choices)),
        }


def _json_of(move: GradedMove) -> dict[str, Any]:
    row = row_of(move)
    for name, each in ("played", move.played), ("best", move.judgement.best):
        fields = move_fields(each)
        row[name] = fields["tile"]
        row[f"{name}_on"] = fields["on"]
        row |= move.judgement.figure(each).named(f"{name}_margin")
    return row


def _seat_in(game: Record | Sheet, seat: object) -> int:
    """Find a seat by its number or its name. By default it is the person's, or else the first."""
    if isinstance(game, Sheet):
        if seat not in (None, game.me, str(game.me), game.names[game.me]):
            raise CfsimError("A scoresheet knows only its writer's hand. Leave the seat out.")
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
