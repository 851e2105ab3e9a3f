"""Intervals that stay valid however often they are checked, so that a test may stop early."""

import math
from collections.abc import Iterator

from cfsim.stats.intervals import Estimate, Moments

# The boundary is tightest near nine times this many deals, and widens only slowly on either side.
_TUNED_FOR = 200
_FIRST_LOOK = 32  # deals


def confidence_sequence(
    moments: Moments, least: float, most: float, error: float, deviation: float
) -> Estimate:
    """Return Robbins' normal-mixture boundary with the sample's own variance.

    That is the asymptotic confidence sequence of Waudby-Smith and others (2024). One
    pseudo-observation, `deviation` from the mean, widens it while the variance is barely known.
    """
    count = moments.count
    mean = moments.mean
    variance = (moments.scatter + deviation**2) / count
    widened = count + _TUNED_FOR
    half_width = math.sqrt(variance * widened * math.log(widened / (_TUNED_FOR * error**2))) / count
    return Estimate(mean, max(mean - half_width, least), min(mean + half_width, most))


def looks(limit: int) -> Iterator[int]:
    """Yield the sample sizes to check at. They are fixed, so the seed alone decides the outcome."""
    size = _FIRST_LOOK
    while size < limit:
        yield size
        size += size // 2
    yield limit
