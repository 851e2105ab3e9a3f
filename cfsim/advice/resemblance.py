"""Which difficulty levels would have lost about as much as a player did."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cfsim.advice.grading import GRADES, GradedMove
from cfsim.strategies.builtin.levels import HALVINGS

_STANDARD_ERRORS = 1.96
_LEAST_SPREAD = GRADES["slip"]  # of one choice's cost, since no level models a person exactly


class LevelEvidence(NamedTuple):
    """Sums over some choices, which can be stored and added up."""

    choices: int
    lost: float
    by_level: list[list[float]]
    """The mean and the variance of what each level would have lost."""

    @classmethod
    def of(cls, choices: Sequence[GradedMove]) -> "LevelEvidence":
        by_level = np.sum([choice.severity_by_level for choice in choices], axis=0)
        return cls(len(choices), sum(choice.severity for choice in choices), by_level.tolist())


def levels_like(choices: Sequence[GradedMove]) -> tuple[int, int]:
    """Give the lowest and the highest level that the cost of the choices does not rule out."""
    return levels_from([LevelEvidence.of(choices)])


def levels_from(evidence: Sequence[LevelEvidence]) -> tuple[int, int]:
    count, lost, by_level = (np.sum(each, axis=0) for each in zip(*evidence, strict=True))
    expected, variance = by_level.T
    z_scores = abs(lost - expected) / np.sqrt(variance + count * _LEAST_SPREAD**2)
    likely = np.array(list(HALVINGS))[z_scores <= max(_STANDARD_ERRORS, z_scores.min())]
    return int(likely.min()), int(likely.max())
