"""Intervals from the means of independent batches."""

import math

from cfsim.arrays import Array
from cfsim.stats.intervals import Estimate, t_quantile

BATCHES = 32


def batch_interval(means: Array) -> Estimate:
    """Return Student's t interval for the mean of equal batches."""
    mean = float(means.mean())
    half_width = t_quantile(len(means) - 1) * float(means.std(ddof=1)) / math.sqrt(len(means))
    return Estimate(mean, mean - half_width, mean + half_width)


def is_clear(values: Array, standard_errors: float) -> bool:
    """Say whether the mean of independent values is over that many standard errors from 0."""
    return bool(abs(values.mean()) * math.sqrt(len(values)) > standard_errors * values.std())


def as_chance(estimate: Estimate, least: float = 0.0) -> Estimate:
    """Clip an estimate to between `least` and 1. Use -1 for a difference of probabilities."""
    return Estimate(*(min(max(each, least), 1.0) for each in estimate))
