"""Ratings from wins at many tables, and which of many differences are significant."""

from itertools import permutations

import numpy as np
from scipy import special

from cfsim.arrays import Array
from cfsim.stats.intervals import Estimate

ELO_PER_LOG = 400 / np.log(10)
# A player has full weight in the average if the weaker of it and its nearest rival wins at least
# this share of their games, which is a gap of 380 Elo.
_SHARE_FOR_FULL_WEIGHT = 0.1
_FARTHEST = 1e6


def luce_ratings(seats: Array, wins: Array) -> Array:
    """Fit Elo ratings, averaging 0, under which a seat wins in proportion to its strength.

    `seats[table, player]` counts seats, and `wins[table, player]` games won. With two seats this
    is the Bradley-Terry model. One pseudo-observation, a tie with an average player,
    keeps every rating finite.
    """
    games = wins.sum(axis=1)
    won = wins.sum(axis=0) + 0.5
    logs = np.zeros(seats.shape[1])
    for _ in range(200):  # Newton's method, with short steps so that it cannot overshoot
        shares = seats * np.exp(logs)
        shares /= shares.sum(axis=1, keepdims=True)
        against_average = special.expit(logs)
        expected = games @ shares
        curvature = np.diag(expected + against_average * (1 - against_average))
        curvature -= shares.T @ (shares * games[:, None])
        step = np.linalg.solve(curvature, won - expected - against_average)
        logs += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-8:
            break
    return np.asarray((logs - logs.mean()) * ELO_PER_LOG)


def comparable_group(seats: Array, wins: Array, including: int | None = None) -> Array:
    """Mark the largest group of players with finite rating differences, or a given player's group.

    Each of them has won games against the others, directly or through a chain of players. For a
    player who never lost to the group, or never beat it, the games give only a bound.
    """
    from scipy.sparse.csgraph import connected_components

    took_from = (wins > 0).T.astype(int) @ (seats > 0)
    _, group_of = connected_components(took_from, connection="strong")
    if including is None:
        # Among groups of one size, that of the most ordinary player is nearest to all the rest.
        sizes = np.bincount(group_of)[group_of]
        including = int(np.lexsort((np.abs(luce_ratings(seats, wins)), -sizes))[0])
    return np.asarray(group_of == group_of[including])


def group_ratings(seats: Array, wins: Array, group: Array, anchor: int | None = None) -> Array:
    """Rate a `comparable_group` by its games among itself. Zero is the anchor, or else the average.

    A player far from all others counts for less in that average. Its rating swings by hundreds
    with each rare upset, and would swing everybody's.
    """
    has_seats = seats[:, group].any(axis=1)
    ratings = luce_ratings(seats[has_seats][:, group], wins[has_seats][:, group])
    if anchor is not None:
        return np.asarray(ratings - ratings[group[:anchor].sum()])
    if len(ratings) == 1:
        return ratings
    nearest = np.sort(np.abs(ratings[:, None] - ratings), axis=1)[:, 1]
    weights = np.minimum(special.expit(-nearest / ELO_PER_LOG) / _SHARE_FOR_FULL_WEIGHT, 1.0) ** 2
    return np.asarray(ratings - np.average(ratings, weights=weights))


def rating_bound(
    seats: Array, wins: Array, group: Array, ratings: Array, player: int, error: float
) -> Estimate:
    """Bound the rating of a player outside a group: at least, or at most, so much.

    At the bound, such a one-sided record against the group has probability `error` / 2. `wins`
    must count independent events, and `ratings` are the group's.
    """
    from scipy.optimize import brentq

    met = (seats[:, player] > 0) & seats[:, group].any(axis=1)
    won = wins[met, player]
    lost = wins[met][:, group].sum(axis=1)
    if not won.any() and not lost.any():
        return Estimate(0.0, -np.inf, np.inf)
    their_strength = seats[met][:, group] @ np.exp(ratings / ELO_PER_LOG)
    handicap = np.log(seats[met, player] / their_strength)

    def log_probability_excess(rating: float) -> float:
        odds = rating / ELO_PER_LOG + handicap
        log_chance = won @ special.log_expit(odds) + lost @ special.log_expit(-odds)
        return float(log_chance - np.log(error / 2))

    bound = float(brentq(log_probability_excess, -_FARTHEST, _FARTHEST))
    return Estimate(bound, bound, np.inf) if won.any() else Estimate(bound, -np.inf, bound)


def jackknife_error(left_out: Array, groups: int) -> Array:
    """Return standard errors, from a statistic recomputed with each group of deals left out.

    Any one table's deals fall into `groups` of the groups.
    """
    return np.asarray(np.sqrt(len(left_out) * left_out.var(axis=0) * groups / (groups - 1)))


def significant_leads(lead: Array, errors: Array, freedom: int, error: float) -> Array:
    """Mark the entries of an antisymmetric matrix that are above 0, by Holm's method."""
    rows, columns = np.triu_indices(len(lead), 1)
    significant = np.zeros(lead.shape, bool)
    p_values = 2 * special.stdtr(max(freedom, 1), -np.abs(lead / errors)[rows, columns])
    for tested, pair in enumerate(np.argsort(p_values, kind="stable")):
        if freedom < 1 or p_values[pair] > error / (len(p_values) - tested):
            break
        significant[rows[pair], columns[pair]] = significant[columns[pair], rows[pair]] = True
    return np.asarray(significant & (lead > 0))


def cycles(beats: Array) -> list[tuple[int, int, int]]:
    """List each (a, b, c) in which a beats b, b beats c and c beats a."""
    return [
        (a, b, c)
        for a, b, c in permutations(range(len(beats)), 3)
        if a < min(b, c) and beats[a, b] and beats[b, c] and beats[c, a]
    ]
