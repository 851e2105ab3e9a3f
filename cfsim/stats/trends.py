"""The slope of a straight line through noisy means."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cfsim.stats.intervals import Estimate, t_quantile


class Point(NamedTuple):
    x: float
    mean: float
    observations: int


def common_slope(groups: Sequence[Sequence[Point]]) -> Estimate | None:
    """Fit parallel lines, one to each group, by weighted least squares.

    The interval comes from the scatter about the lines. With too few points there is no estimate.
    """
    freedom = sum(len(group) - 1 for group in groups) - 1
    if freedom < 1:
        return None
    centred = []
    for group in groups:
        x, y, weights = np.array(group, dtype=float).T
        pair = [x - np.average(x, weights=weights), y - np.average(y, weights=weights)]
        centred.append(np.sqrt(weights) * pair)
    x, y = np.hstack(centred)
    slope = float(x @ y / (x @ x))
    residuals = y - slope * x
    half_width = t_quantile(freedom) * math.sqrt(residuals @ residuals / freedom / (x @ x))
    return Estimate(slope, slope - half_width, slope + half_width)
