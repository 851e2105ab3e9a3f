"""Which difficulty levels would have lost about as much as a player did."""

import math
from collections.abc import Sequence

import numpy as np

from cfsim.advice.grading import GRADES, GradedMove, severity_of
from cfsim.strategies.builtin.levels import HALVINGS, chances_at_level

_STANDARD_ERRORS = 1.96
_LEAST_SPREAD = GRADES["slip"]  # of one choice's cost, since no level models a person exactly


def levels_like(choices: Sequence[GradedMove]) -> tuple[int, int]:
    """Give the lowest and the highest level that the cost of the choices does not rule out."""
    lost = sum(choice.severity for choice in choices)
    z_scores = {n: _z_score(choices, n, lost) for n in HALVINGS}
    likely = [n for n, z_score in z_scores.items() if z_score <= _STANDARD_ERRORS]
    likely = likely or [min(z_scores, key=z_scores.__getitem__)]
    return min(likely), max(likely)


def _z_score(choices: Sequence[GradedMove], n: int, lost: float) -> float:
    """Say how many standard errors a loss is from what a level would lose in the same positions."""
    expected = 0.0
    variance = 0.0
    for choice in choices:
        judged = choice.judgement
        chances = chances_at_level(n, judged.network_values, judged.view.rules)
        costs = np.array([severity_of(judged, move) for move in judged.view.moves])
        mean = float(chances @ costs)
        expected += mean
        variance += float(chances @ (costs - mean) ** 2) + _LEAST_SPREAD**2
    return abs(lost - expected) / math.sqrt(variance)
