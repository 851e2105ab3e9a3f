"""Ratings from wins at many tables, and which of many differences are real."""

from itertools import permutations

import numpy as np
from scipy import special

from cfsim.arrays import Array

ELO_PER_LOG = 400 / np.log(10)


def luce_ratings(seats: Array, wins: Array) -> Array:
    """Elo-scaled strengths, averaging 0, under which a seat wins in proportion to its strength.

    `seats[table, player]` counts seats, and `wins[table, player]` games won. With two seats this
    is the Bradley-Terry model. An imagined tie with an average player keeps every rating finite.
    """
    games, won = wins.sum(axis=1), wins.sum(axis=0) + 0.5
    logs = np.zeros(seats.shape[1])
    for _ in range(200):  # Newton's method, with short steps so that it cannot overshoot
        shares = seats * np.exp(logs)
        shares /= shares.sum(axis=1, keepdims=True)
        against_average, expected = special.expit(logs), games @ shares
        curvature = np.diag(expected + against_average * (1 - against_average))
        curvature -= shares.T @ (shares * games[:, None])
        step = np.linalg.solve(curvature, won - expected - against_average)
        logs += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-8:
            break
    return np.asarray((logs - logs.mean()) * ELO_PER_LOG)


def jackknife_error(left_out: Array, groups: int) -> Array:
    """Standard errors, from a statistic recomputed without the luck of each group of deals.

    Any one table's deals fall into `groups` of the groups.
    """
    return np.asarray(np.sqrt(len(left_out) * left_out.var(axis=0) * groups / (groups - 1)))


def real_leads(lead: Array, errors: Array, freedom: int, error: float) -> Array:
    """Which entries of an antisymmetric matrix are above 0, by Holm's method over all pairs."""
    rows, columns = np.triu_indices(len(lead), 1)
    real = np.zeros(lead.shape, bool)
    chances = 2 * special.stdtr(max(freedom, 1), -np.abs(lead / errors)[rows, columns])
    for tested, pair in enumerate(np.argsort(chances, kind="stable")):
        if freedom < 1 or chances[pair] > error / (len(chances) - tested):
            break
        real[rows[pair], columns[pair]] = real[columns[pair], rows[pair]] = True
    return np.asarray(real & (lead > 0))


def cycles(beats: Array) -> list[tuple[int, int, int]]:
    """Each (a, b, c) in which a beats b, b beats c and c beats a."""
    return [
        (a, b, c)
        for a, b, c in permutations(range(len(beats)), 3)
        if a < min(b, c) and beats[a, b] and beats[b, c] and beats[c, a]
    ]
