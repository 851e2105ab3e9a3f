"""Quantiles. Most samples avoid scipy, which takes longer to load than a million games to play."""

import math
from functools import lru_cache
from statistics import NormalDist

_LARGE = 20_000  # from here on, the series below are accurate to a millionth of a standard error
_MEDIUM = 30  # from here on, they are near enough for Newton's method to finish the job
_LARGEST_TOTAL = 10**5  # of the beta's parameters, beyond which those steps would be slow
_NEWTON_STEPS = 4


@lru_cache(maxsize=1024)
def student_quantile(freedom: int, share: float) -> float:
    if freedom < 2 * _MEDIUM:
        from scipy import special

        return float(special.stdtrit(freedom, share))
    if freedom < _LARGE:  # Student's t is a symmetric beta, stretched
        x = beta_quantile(freedom / 2, freedom / 2, share)
        return math.sqrt(freedom) * (x - 0.5) / math.sqrt(x * (1 - x))
    z = NormalDist().inv_cdf(share)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


def beta_quantile(a: float, b: float, share: float) -> float:
    if min(a, b) >= _LARGE:
        return _beta_series(a, b, share)
    if min(a, b) < _MEDIUM or a + b > _LARGEST_TOTAL:
        from scipy import special

        return float(special.betaincinv(a, b, share))
    if share > 0.5:  # the continued fraction suits the lower half
        return 1 - beta_quantile(b, a, 1 - share)
    x = _beta_series(a, b, share)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    for _ in range(_NEWTON_STEPS):
        density = math.exp((a - 1) * math.log(x) + (b - 1) * math.log1p(-x) - log_beta)
        below_per_density = x * (1 - x) / (a * _continued_fraction(a, b, x))
        x -= below_per_density * math.log(below_per_density * density / share)
    return x


def _continued_fraction(a: float, b: float, x: float) -> float:
    """Evaluate the incomplete beta function's continued fraction (DLMF 8.17.22), from its end."""
    value = 1.0
    for m in reversed(range(20 + 2 * math.isqrt(int(a + b)))):
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        value = 1 + odd / (1 + even / value)
    return value


def _beta_series(a: float, b: float, share: float) -> float:
    n = a + b
    spread = math.sqrt(a * b / (n + 1)) / n
    skew = 2 * (b - a) * math.sqrt(n + 1) / ((n + 2) * math.sqrt(a * b))
    kurtosis = 6 * ((a - b) ** 2 * (n + 1) - a * b * (n + 2)) / (a * b * (n + 2) * (n + 3))
    return a / n + spread * _cornish_fisher(NormalDist().inv_cdf(share), skew, kurtosis)


def _cornish_fisher(z: float, skew: float, kurtosis: float) -> float:
    first_order = (z**2 - 1) * skew / 6
    second_order = (z**3 - 3 * z) * kurtosis / 24 - (2 * z**3 - 5 * z) * skew**2 / 36
    return z + first_order + second_order
