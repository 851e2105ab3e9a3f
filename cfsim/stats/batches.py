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


def as_chance(estimate: Estimate) -> Estimate:
    """Hold an estimate between 0 and 1."""
    return Estimate(*(min(max(each, 0.0), 1.0) for each in estimate))
