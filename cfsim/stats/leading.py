"""How many games it takes until the better player is likely to lead on total score."""

import math

import numpy as np

from cfsim.arrays import Array

LIKELY = 0.95
_MATCHES = 200_000  # simulated matches, enough to find the count to about one percent


def games_to_lead(leads: Array, covariance: Array) -> float:
    """Return the fewest games after which a player is LIKELY to lead every rival.

    `leads` are its mean leads in one game, with their `covariance`. Totals over several games are
    assumed to be normal. The result is infinite unless every lead is above zero.
    """
    if (leads <= 0).any():
        return math.inf
    generator = np.random.default_rng(0)
    luck = generator.multivariate_normal(np.zeros(len(leads)), covariance, _MATCHES, method="eigh")
    # After n games a lead is n * lead + sqrt(n) * luck, which is positive once sqrt(n) passes this.
    roots = (-luck / leads).max(axis=1)
    return float(max(math.ceil(max(np.quantile(roots, LIKELY), 0) ** 2), 1))
