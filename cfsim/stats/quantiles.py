"""Quantiles. Large samples avoid scipy, which takes longer to load than a million games to play."""

import math
from statistics import NormalDist

_LARGE = 20_000  # from here on, the series below are accurate to a millionth of a standard error


def student_quantile(freedom: int, share: float) -> float:
    if freedom < _LARGE:
        from scipy import special

        return float(special.stdtrit(freedom, share))
    z = NormalDist().inv_cdf(share)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


def beta_quantile(a: float, b: float, share: float) -> float:
    if min(a, b) < _LARGE:
        from scipy import special

        return float(special.betaincinv(a, b, share))
    n = a + b
    spread = math.sqrt(a * b / (n + 1)) / n
    skew = 2 * (b - a) * math.sqrt(n + 1) / ((n + 2) * math.sqrt(a * b))
    kurtosis = 6 * ((a - b) ** 2 * (n + 1) - a * b * (n + 2)) / (a * b * (n + 2) * (n + 3))
    return a / n + spread * _cornish_fisher(NormalDist().inv_cdf(share), skew, kurtosis)


def _cornish_fisher(z: float, skew: float, kurtosis: float) -> float:
    first_order = (z**2 - 1) * skew / 6
    second_order = (z**3 - 3 * z) * kurtosis / 24 - (2 * z**3 - 5 * z) * skew**2 / 36
    return z + first_order + second_order
