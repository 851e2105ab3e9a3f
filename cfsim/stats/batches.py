"""Intervals from the means of independent batches."""

import math

from cfsim.arrays import Array
from cfsim.stats.intervals import Estimate, t_quantile

BATCHES = 32


def batch_interval(means: Array) -> Estimate:
    """Give Student's t interval for the mean of equal batches."""
    mean = float(means.mean())
    reach = t_quantile(len(means) - 1) * float(means.std(ddof=1)) / math.sqrt(len(means))
    return Estimate(mean, mean - reach, mean + reach)


def as_chance(estimate: Estimate, least: float = 0.0) -> Estimate:
    """Hold an estimate between 0 and 1; or from -1, for the gap between two chances."""
    return Estimate(*(min(max(each, least), 1.0) for each in estimate))
