"""Intervals for a mean over independent deals, from exact sums."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cfsim.arrays import Array
from cfsim.stats.quantiles import beta_quantile, student_quantile

ERROR = 0.05
_PSEUDO_OBSERVATIONS = 3  # they widen the interval of a sample that happens to vary little


class Estimate(NamedTuple):
    """An estimated `value`, with the `low` and `high` ends of its confidence interval."""

    value: float
    low: float
    high: float

    @property
    def sign(self) -> int:
        """The sign is 1 or -1 if the interval lies wholly above or below zero, and else 0."""
        if self.low > 0:
            return 1
        return -1 if self.high < 0 else 0

    @classmethod
    def exactly(cls, value: float) -> "Estimate":
        return cls(value, value, value)

    def named(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    @property
    def is_bound(self) -> bool:
        """Whether it says only "at least" or "at most"."""
        return math.isinf(self.low) or math.isinf(self.high)

    def __neg__(self) -> "Estimate":
        return Estimate(0 - self.value, 0 - self.high, 0 - self.low)


def estimate_in(row: Mapping[str, float], name: str) -> Estimate:
    return Estimate(row[name], row[f"{name}_low"], row[f"{name}_high"])


@dataclass(frozen=True)
class Moments:
    """Sums over observations, each of which is an integer divided by `scale`."""

    count: int = 0
    total: int = 0
    squares: int = 0
    scale: int = 1

    @classmethod
    def of(cls, values: Array, scale: int = 1) -> "Moments":
        """Sum an array of integers."""
        wide = values.astype("int64")
        is_safe = len(wide) * int(abs(wide).max(initial=0)) ** 2 < 2**63
        wide = wide if is_safe else wide.astype(object)
        return cls(len(wide), int(wide.sum()), int(wide @ wide), scale)

    @property
    def mean(self) -> float:
        return self.total / (self.count * self.scale)

    @property
    def is_all_zero(self) -> bool:
        return not self.squares

    @property
    def scatter(self) -> float:
        """The sum of squared deviations from the mean."""
        return (self.count * self.squares - self.total**2) / (self.count * self.scale**2)


class Sample(NamedTuple):
    """What an interval needs to know of its observations."""

    count: int  # type: ignore[assignment]
    mean: float
    scatter: float


def pooled(strata: Sequence[Moments], scale: int) -> Sample:
    """Join independent samples of one size, so that the mean is their totals' sum over `scale`.

    This is stratified sampling: the sizes are fixed, so only the variance within each counts.
    """
    each = strata[0].count
    count = sum(stratum.count for stratum in strata)
    variance = sum(stratum.scatter for stratum in strata) / max(each - 1, 1) / each / scale**2
    mean = sum(stratum.total for stratum in strata) / (each * scale)
    return Sample(count, mean, variance * count * (count - 1))


def t_quantile(freedom: int, error: float = ERROR) -> float:
    return student_quantile(freedom, 1 - error / 2)


def mean_interval(
    moments: Moments | Sample, least: float, most: float, error: float = ERROR, *, step: float
) -> Estimate:
    """Return Student's t interval, for observations that lie between `least` and `most`.

    A sample with no spread shows only that exceptions are rare, not that there are none. Its
    interval allows for as many as could have been missed, each of them `step` away.
    """
    mean = moments.mean
    count = moments.count
    if count == 1:
        return Estimate(mean, least, most)
    if not moments.scatter:
        half_width = step * (1 - (error / 2) ** (1 / count))
    else:
        half_width = t_quantile(count - 1, error) * math.sqrt(moments.scatter / (count - 1) / count)
    return Estimate(mean, max(mean - half_width, least), min(mean + half_width, most))


def rate_interval(
    moments: Moments | Sample,
    least: float = 0.0,
    most: float = 1.0,
    error: float = ERROR,
    *,
    events: int = 1,
) -> Estimate:
    """Return Clopper-Pearson's interval at the effective sample size. It is valid near 0 and 1.

    Each observation is the mean of `events` outcomes, such as the games of one deal.
    """
    span = most - least
    count = moments.count
    rate = min(max((moments.mean - least) / span, 0.0), 1.0)
    size = float(count)
    if count > 1 and 0 < rate < 1:
        single = rate * (1 - rate)
        scatter = moments.scatter / span**2 + _PSEUDO_OBSERVATIONS * min(single, events**-2)
        size = max(size, single * count * (count - 1) / scatter)
    hits = rate * size
    misses = (1 - rate) * size
    low = beta_quantile(hits, misses + 1, error / 2) if hits else 0.0
    high = beta_quantile(hits + 1, misses, 1 - error / 2) if misses else 1.0
    return Estimate(moments.mean, least + span * low, least + span * high)
