"""The lines of the pocket card that a player's mistakes keep breaking."""

from collections.abc import Sequence
from typing import NamedTuple

from cfsim.advice.card_lines import line_between
from cfsim.advice.grading import GradedMove
from cfsim.cards.lines import Line


class Habit(NamedTuple):
    line: Line
    times: int
    points_lost: float
    win_chance_lost: float
    """In the moves that were graded by it."""


def habits_in(choices: Sequence[GradedMove]) -> list[Habit]:
    """List the lines that were broken by moves with a grade, the costliest first."""
    broken: dict[Line, list[GradedMove]] = {}
    for choice in choices:
        judged = choice.judgement
        line = line_between(judged.view, judged.best, choice.played)
        if choice.grade and line:
            broken.setdefault(line, []).append(choice)
    by_severity = sorted(broken, key=lambda line: -sum(move.severity for move in broken[line]))
    return [_habit(line, broken[line]) for line in by_severity]


def _habit(line: Line, moves: Sequence[GradedMove]) -> Habit:
    points = sum(move.cost.value for move in moves)
    chance = sum(move.win_chance_cost.value for move in moves if move.win_chance_cost)
    return Habit(line, len(moves), points, chance)
