"""The gap between two moves, divided into the ways in which a round scores."""

from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.layout import FINISHED_ON_DOUBLE, HOLDS_DOUBLE_BLANK
from cfsim.game.rules import finish_penalty
from cfsim.game.view import View
from cfsim.search.traces import Traces


class Cause(StrEnum):
    OWN_PIPS = auto()
    OWN_DOUBLE_BLANK = auto()
    OWN_DOUBLE_FINISH = auto()
    THEIR_PIPS = auto()
    THEIR_DOUBLE_BLANK = auto()
    THEIR_DOUBLE_FINISH = auto()


class Part(NamedTuple):
    cause: str
    """The value of a `Cause`."""
    points: float


def opponents_of(view: View) -> list[int]:
    """List the other seats in their order of play."""
    return [(view.seat + k) % view.players for k in range(1, view.players)]


def margins_by_cause(view: View, traces: Traces) -> dict[Cause, Array]:
    """Divide each rollout's margin exactly. A cause that the rules do not score is left out."""
    rules = view.rules
    blank = (traces.flags & HOLDS_DOUBLE_BLANK != 0) * float(rules.double_blank)
    finish = (traces.flags & FINISHED_ON_DOUBLE != 0) * float(finish_penalty(rules))
    scored = {(Cause.OWN_PIPS, Cause.THEIR_PIPS): traces.points - blank - finish}
    if rules.double_blank:
        scored[Cause.OWN_DOUBLE_BLANK, Cause.THEIR_DOUBLE_BLANK] = blank
    if finish_penalty(rules):
        scored[Cause.OWN_DOUBLE_FINISH, Cause.THEIR_DOUBLE_FINISH] = finish
    margins = {}
    for (own, theirs), points in scored.items():
        margins[own] = -points[view.seat]
        margins[theirs] = points[opponents_of(view)].mean(axis=0)
    return margins


def gaps_by_cause(view: View, traces: Traces) -> dict[Cause, Array]:
    """Return the first move's lead over the second, by batch and deal, the largest cause first."""
    gaps = {
        cause: first - second for cause, (first, second) in margins_by_cause(view, traces).items()
    }
    return dict(sorted(gaps.items(), key=lambda item: -item[1].mean()))


def parts_of(gap: float, gaps: dict[Cause, Array]) -> list[Part]:
    """Divide the judge's gap as the rollouts divide theirs.

    The judge's estimate has less noise, so the two differ a little. Each part takes a share of that
    difference in proportion to its size, so a cause that made no difference stays at 0.
    """
    means = np.array([each.mean() for each in gaps.values()])
    sizes = np.abs(means) if means.any() else np.array([c is Cause.OWN_PIPS for c in gaps])
    points = means + (gap - means.sum()) * sizes / sizes.sum()
    parts = [Part(cause.value, float(each)) for cause, each in zip(gaps, points, strict=True)]
    return sorted(parts, key=lambda part: -part.points)
