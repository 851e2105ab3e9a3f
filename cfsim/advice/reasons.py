"""Which rule of thumb sets one move apart from another, and which a player keeps breaking."""

from collections.abc import Sequence
from typing import NamedTuple

from cfsim.advice.grading import GradedMove
from cfsim.cards.lines import Line
from cfsim.cards.outlook import HIGH_SCORING, Outlook, outlook_of
from cfsim.cards.standard import rules_of_thumb
from cfsim.game.rules import Rules
from cfsim.game.tiles import KEEP, Move
from cfsim.game.view import View

_BLANK = 1 << 0  # as a set of numbers


class Habit(NamedTuple):
    line: Line
    times: int
    points_lost: float
    win_chance_lost: float
    """In the moves that were graded by it."""


def line_between(view: View, better: Move, worse: Move) -> Line | None:
    """Find the first rule of thumb that the better move follows better."""
    if KEEP in (better, worse):
        return None
    good = outlook_of(view, better)
    bad = outlook_of(view, worse)
    lines = rules_of_thumb(view.players)
    telling = (line for line in lines if line.value(good) > line.value(bad))
    return next((line for line in telling if not _is_void(line, view.rules, good, bad)), None)


def _is_void(line: Line, rules: Rules, good: Outlook, bad: Outlook) -> bool:
    """Say whether house rules take away the point that a line has in the standard game."""
    feature = line.feature
    if feature.form == "double":  # counting a number's tiles is about who can fill the foot
        return rules.toes == 1
    is_only_the_blank = feature.numbers(good) ^ feature.numbers(bad) == _BLANK
    strands_a_double = feature.form == "blank" or "unseen" in feature.double
    return strands_a_double and is_only_the_blank and rules.double_blank < HIGH_SCORING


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
