"""`review`: what each of a player's choices cost, and what there is to learn from them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from cfsim.advice.judging import Judgement, judge
from cfsim.advice.playouts import batch_interval
from cfsim.advice.sheets import Sheet
from cfsim.advice.sources import game_in
from cfsim.errors import CfsimError
from cfsim.files.text import FilePath
from cfsim.files.values import whole_number
from cfsim.game.presets import RulesLike
from cfsim.game.record import Record, turns
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.reports.grids import INTERVALS, Grid, points
from cfsim.reports.narration import YOU, seat_names
from cfsim.stats.intervals import Estimate
from cfsim.strategies.builtin.champion import MOST_SAMPLES
from cfsim.strategies.lookup import find_strategy
from cfsim.words import counted

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_SAMPLES = 512
YARDSTICKS = "easy", "medium", "hard", "master"
_MARKED = 10
_HABITS = 3
_COLUMNS = "move round seat played best cost cost_low cost_high grade reason".split()  # noqa: SIM905


def review(
    record: Record | FilePath,
    *,
    seat: int | None = None,
    samples: int = DEFAULT_SAMPLES,
    rules: RulesLike = None,
) -> pd.DataFrame:
    """A row for each real choice, by move number: its `cost` in points of margin, with an interval;
    and for a mistake, its `grade` and a `reason`.

    Give a record, or the file of a record or a scoresheet. Each choice is judged on what its player
    could see at the time. `seat` limits a record to one player.
    """
    import pandas as pd

    judged = judgements(
        record if isinstance(record, Record) else game_in(record, rules), seat, samples
    )
    return pd.DataFrame([row_of(*pair) for pair in judged.items()], columns=_COLUMNS).set_index(
        "move"
    )


def judgements(game: Record | Sheet, seat: object, samples: object) -> dict[int, Judgement]:
    """By move number."""
    count = whole_number(samples, "samples", 1, MOST_SAMPLES)
    return {number: judge(view, move, count) for number, view, move in _choices(game, seat)}


def _choices(game: Record | Sheet, seat: object) -> list[tuple[int, View, Move]]:
    if isinstance(game, Sheet):
        if seat not in (None, game.me, str(game.me)):
            raise CfsimError("A scoresheet knows only its writer's hand. Leave the seat out.")
        moves = game.choices
    else:
        wanted = None if seat is None else _seat_in(game, seat)
        moves = [(k, v, m) for k, (v, m) in enumerate(turns(game), 1) if wanted in (None, v.seat)]
    return [each for each in moves if len(each[1].moves) > 1]


def _seat_in(record: Record, seat: object) -> int:
    if record.seats.count(str(seat)) == 1 and not str(seat).isdigit():
        return record.seats.index(str(seat))
    return whole_number(seat, "The seat", 0, len(record.seats) - 1)


def row_of(number: int, judged: Judgement) -> dict[str, Any]:
    view = judged.view
    lesson = [judged.grade, judged.grade and judged.reason.words]
    row = number, view.round, view.seat, str(judged.played), str(judged.best), *judged.cost, *lesson
    return dict(zip(_COLUMNS, row, strict=True))


def costliest(judged: dict[int, Judgement]) -> dict[int, Judgement]:
    """The few that cost most, of those that surely cost something."""
    graded = sorted((k for k in judged if judged[k].grade), key=lambda k: -judged[k].cost.value)
    return {number: judged[number] for number in graded[:_MARKED]}


@dataclass(frozen=True)
class Lesson:
    """One player's game."""

    name: str
    seat: int
    judged: dict[int, Judgement]
    costs: dict[str, list[float]]
    """Of each choice: the player's own first, and then each yardstick's in the same position."""
    lines: dict[int, int]
    """By move number, the line of a scoresheet."""
    may_keep: bool

    @classmethod
    def of(cls, game: Record | Sheet, seat: object, samples: object) -> Lesson:
        count = whole_number(samples, "samples", 1, MOST_SAMPLES)
        if isinstance(game, Sheet):
            own = game.me
            name = game.names[game.me]
        else:
            own = _seat_in(game, seat if seat is not None else YOU if YOU in game.seats else 0)
            seat = own
            name = seat_names(game)[own]
        players = list(map(find_strategy, YARDSTICKS))
        judged = {}
        costs: dict[str, list[float]] = {"": []} | {each: [] for each in YARDSTICKS}
        for number, view, move in _choices(game, seat):
            moves = [move, *(player.choose(view) for player in players)]
            judged[number] = judge(view, move, count, moves)
            for its_costs, its_move in zip(costs.values(), moves, strict=True):
                its_costs.append(judged[number].cost_of(its_move))
        lines = game.line_of_move if isinstance(game, Sheet) else {}
        return cls(name, own, judged, costs, lines, game.rules.drawn_tile == "optional")

    @property
    def habits(self) -> list[dict[str, Any]]:
        by_habit: dict[str, list[float]] = {}
        for each in self.judged.values():
            if each.grade:
                by_habit.setdefault(each.reason.habit, []).append(each.cost.value)
        rows = [{"habit": k, "times": len(v), "points_lost": sum(v)} for k, v in by_habit.items()]
        return sorted(rows, key=lambda row: -row["points_lost"])

    def _a_choice(self) -> dict[str, Estimate]:
        return {name: _mean(costs) for name, costs in self.costs.items()}

    def to_dict(self) -> dict[str, Any]:
        moves = [
            row_of(number, each)
            | {"played": str(each.played.tile), "played_on": each.played.covers}
            | {"best": str(each.best.tile), "best_on": each.best.covers}
            for number, each in self.judged.items()
        ]
        own, *others = self._a_choice().items()
        return {
            "player": self.name,
            "choices": len(self.judged),
            "points_lost": sum(self.costs[""]),
            **own[1].named("points_lost_a_choice"),
            "beside": [
                {"name": name} | cost.named("points_lost_a_choice") for name, cost in others
            ],
            "habits": self.habits,
            "moves": moves,
        }

    @property
    def headline(self) -> str:
        who = "You" if self.name.lower() in (YOU, "me", "i") else self.name
        count = len(self.judged)
        keeping = " Whether to keep a drawn tile is not judged." if self.may_keep else ""
        if not count:
            return f"{who} never had more than one move to choose from.{keeping}"
        lost = sum(self.costs[""])
        in_all = f"{lost:.1f} in {counted(count, 'choice')}"
        return f"{who} lost {lost / count:.1f} points a choice: {in_all}.{keeping}"

    @property
    def grids(self) -> list[Grid]:
        if not self.judged:
            return []
        ranked = sorted(self._a_choice().items(), key=lambda pair: pair[1].value)
        has_spread = len(self.judged) > 1
        rows = [
            [name or f"> {self.name}", points(cost) if has_spread else f"{cost.value:.1f}"]
            for name, cost in ranked
        ]
        note = INTERVALS if has_spread else "One choice is too few to compare players by."
        found = [Grid(["in the same positions", "points lost a choice"], rows, note=note)]
        if habits := self.habits[:_HABITS]:
            rows = [
                [row["habit"], str(row["times"]), f"{row['points_lost']:.1f}"] for row in habits
            ]
            found.append(Grid(["the habits that cost most", "times", "points"], rows))
        return found

    def __str__(self) -> str:
        parts = [self.headline, *map(str, self.grids)]
        for number, each in sorted(costliest(self.judged).items()):
            words = each.reason.words
            line = f" (line {self.lines[number]})" if self.lines else ""
            parts.append(
                f"Move {number}{line}, in the {each.view.played[0]} round: a {each.grade}, "
                f"which cost {points(each.cost)} points.\n"
                f"  Hand {' '.join(map(str, each.view.hand))}; {table_words(each.view)}.\n"
                f"  Played {each.played}. Better is {each.best}: {words}."
            )
        if (more := sum(bool(each.grade) for each in self.judged.values()) - _MARKED) > 0:
            parts.append(f"--json lists {counted(more, 'smaller one')} too.")
        elif self.judged and not costliest(self.judged):
            parts.append("No move surely cost much.")
        return "\n\n".join(parts)


def table_words(view: View) -> str:
    foot = f", and {view.foot}-{view.foot} needs {view.toes_left}" if view.toes_left else ""
    return f"ends {view.board.listed_ends}{foot}"


def _mean(costs: Sequence[float]) -> Estimate:
    if len(costs) < 2:
        return Estimate(*[sum(costs)] * 3)
    found = batch_interval(np.array(costs))
    return found._replace(low=max(found.low, 0.0))
