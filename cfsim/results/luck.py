"""How much of a game's outcome is skill, and how many games it takes for skill to show."""

import math

import msgspec
import numpy as np

from cfsim.arrays import Array
from cfsim.results.figures import Figures
from cfsim.runs.scores import by_place
from cfsim.stats.intervals import Estimate
from cfsim.stats.leading import games_to_lead


class Luck(msgspec.Struct):
    name: str
    skill_share: Estimate
    games_to_lead: Estimate


def luck_of(figures: Figures, scores: Array) -> list[Luck]:
    """Compute each entrant's `Luck` from `scores`, which are by rotation, seat and deal."""
    setup = figures.setup
    entrants = setup.entrants_at(range(scores.shape[-1]))
    # A row for each seat at the table, in the order of their entrants.
    order = entrants.argsort(axis=0, kind="stable")
    rows = np.take_along_axis(by_place(scores), order[None], axis=1).transpose(1, 0, 2)
    by_seat = rows.reshape(setup.players, -1)
    return [
        Luck(label, skill_share(figures, entrant), _games_to_lead(figures, entrant, by_seat))
        for entrant, label in enumerate(setup.labels)
    ]


def skill_share(figures: Figures, entrant: int) -> Estimate:
    """Return the share of the margin's mean square that its mean accounts for."""
    margin = figures.margin(entrant)
    variance = figures.margin_variance(entrant)

    def share(mean: float) -> float:
        return mean**2 / (mean**2 + variance) if mean else 0.0

    nearer, further = sorted([share(margin.low), share(margin.high)])
    return Estimate(share(margin.value), nearer if margin.sign else 0.0, further)


def _games_to_lead(figures: Figures, entrant: int, by_seat: Array) -> Estimate:
    """Count the games until one of an entrant's seats leads every seat of the others."""
    holders = sorted(figures.setup.table)
    rivals = [seat for seat, holder in enumerate(holders) if holder != entrant]
    if not rivals:
        return Estimate.exactly(math.inf)
    covariance = np.atleast_2d(np.cov(by_seat[rivals] - by_seat[holders.index(entrant)]))
    likely, least, most = np.array([figures.points_lead(entrant, holders[s]) for s in rivals]).T
    return Estimate(*(games_to_lead(leads, covariance) for leads in (likely, most, least)))
