"""Which difficulty levels would have lost about as much as a player did."""

from collections.abc import Sequence

import numpy as np

from cfsim.advice.grading import GRADES, GradedMove
from cfsim.strategies.builtin.levels import HALVINGS

_STANDARD_ERRORS = 1.96
_LEAST_SPREAD = GRADES["slip"]  # of one choice's cost, since no level models a person exactly


def levels_like(choices: Sequence[GradedMove]) -> tuple[int, int]:
    """Give the lowest and the highest level that the cost of the choices does not rule out."""
    lost = sum(choice.severity for choice in choices)
    expected, variance = np.sum([choice.severity_by_level for choice in choices], axis=0).T
    z_scores = abs(lost - expected) / np.sqrt(variance + len(choices) * _LEAST_SPREAD**2)
    likely = np.array(list(HALVINGS))[z_scores <= max(_STANDARD_ERRORS, z_scores.min())]
    return int(likely.min()), int(likely.max())
