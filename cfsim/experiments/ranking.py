"""`tournament --field`: candidates ranked in the same seat, on the same deals."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from cfsim.experiments.contest import Contest
from cfsim.experiments.driver import Driver, passes
from cfsim.results.figures import Standing
from cfsim.results.finding import Experiment, ExperimentData, frame_of
from cfsim.runs.scores import Measure
from cfsim.stats.intervals import ERROR, Estimate
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.lookup.names import addresses

if TYPE_CHECKING:
    import pandas as pd


class Ranked(Standing):
    best_rank: int
    worst_rank: int
    win_rate_behind: Estimate
    margin_behind: Estimate
    """The first candidate's figure less this one's."""


class RankingData(ExperimentData, kw_only=True):
    deals: int
    players: int
    field: list[str]
    strategies: list[Ranked]
    same_as_first: tuple[str, ...] = ()
    """Those whose margin was the first's on every deal."""


class Ranking(Experiment[RankingData]):
    """Made by `cfsim.tournament` when it is given a field."""

    _reported_in = "ranking"

    def summary(self) -> pd.DataFrame:
        """Give a row for each strategy, best first, with its ranks and its gaps to the first."""
        return frame_of(self._data.strategies, "strategy")


def rank(
    driver: Driver[Any],
    candidates: Sequence[BaseStrategy],
    field: Sequence[BaseStrategy],
    games: int,
) -> Ranking:
    contest = Contest(driver, candidates, field)
    deals = contest.setup.deals_for(games)
    words = "tournament", addresses(candidates), "--field", addresses(field), "--games", games
    with driver.working():
        with driver.until_stopped(deals * contest.games_a_deal, lambda: contest.deals):
            for part in passes(deals, contest.tables):
                contest.play_to(part.stop)
        order = contest.ranked(Measure.WINS)
        twins = [other for other in order[1:] if not contest.differed(order[0], other)]
        data = RankingData(
            **driver.facts(contest.deals * contest.games_a_deal, *words),
            deals=contest.deals,
            players=contest.setup.players,
            field=[each.label for each in field],
            strategies=[_ranked(contest, order, candidate) for candidate in order],
            same_as_first=tuple(contest.labels[twin] for twin in twins),
        )
        return driver.kept(Ranking(data))


def _ranked(contest: Contest, order: Sequence[int], own: int) -> Ranked:
    error = ERROR / math.comb(len(order), 2)  # any pair could have come out on top
    signs = [contest.lead(Measure.WINS, own, other, error).sign for other in order if other != own]

    def behind(measure: Measure) -> Estimate:
        if own == order[0]:
            return Estimate.exactly(0.0)
        return contest.lead(measure, order[0], own, error)

    return Ranked(
        **msgspec.structs.asdict(contest.standing(own)),
        best_rank=1 + signs.count(-1),
        worst_rank=len(order) - signs.count(1),
        win_rate_behind=behind(Measure.WINS),
        margin_behind=behind(Measure.MARGIN),
    )
