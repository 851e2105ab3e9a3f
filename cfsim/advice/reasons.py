"""Which rule of thumb sets one move apart from another, and which a player keeps breaking."""

from collections.abc import Sequence
from typing import NamedTuple

from cfsim.advice.grading import GradedMove
from cfsim.cards.lines import Line
from cfsim.cards.outlook import outlook_of
from cfsim.cards.standard import rules_of_thumb
from cfsim.game.tiles import KEEP, Move
from cfsim.game.view import View


class Habit(NamedTuple):
    line: Line
    times: int
    points_lost: float


def line_between(view: View, better: Move, worse: Move) -> Line | None:
    """Find the first rule of thumb that the better move follows better."""
    if KEEP in (better, worse):
        return None
    good = outlook_of(view, better)
    bad = outlook_of(view, worse)
    lines = rules_of_thumb(view.players)
    return next((line for line in lines if line.value(good) > line.value(bad)), None)


def habits_in(choices: Sequence[GradedMove]) -> list[Habit]:
    """List the lines that were broken by moves that surely cost something, the costliest first."""
    costs: dict[Line, list[float]] = {}
    for choice in choices:
        judged = choice.judgement
        line = line_between(judged.view, judged.best, choice.played)
        if choice.grade and line:
            costs.setdefault(line, []).append(choice.cost.value)
    habits = [Habit(line, len(each), sum(each)) for line, each in costs.items()]
    return sorted(habits, key=lambda habit: -habit.points_lost)
