"""`tournament --field`: candidates ranked in the same seat, on the same deals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from cfsim.experiments.contest import Contest
from cfsim.experiments.driver import Driver
from cfsim.results.figures import Standing
from cfsim.results.finding import Experiment, ExperimentData, Panels, Presentation, frame_of
from cfsim.results.grids import INTERVALS, percent, points, win_rate_grid
from cfsim.runs.match import addresses, distinct_labels
from cfsim.stats.intervals import ERROR, Estimate
from cfsim.strategies.base import BaseStrategy
from cfsim.words import listed

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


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

    def summary(self) -> pd.DataFrame:
        """By strategy, best first: win_rate, margin, the ranks that it may hold, and how far it is
        behind the first."""
        return frame_of(self._data.strategies, "strategy")

    def plot(self, ax: Panels = None) -> Figure:
        """Win rates, and the paired differences from the first."""
        from cfsim.plots import experiments

        return experiments.ranking_figure(self._data, ax)

    def _presentation(self) -> Presentation:
        rows = self._data.strategies
        grid = win_rate_grid(
            rows,
            f"{INTERVALS} Ranks and the last two columns pair the deals, and allow for the many "
            "comparisons.",
            ["strategy", "rank", "win rate", "margin", "wins behind", "points behind"],
            rank=["-".join(map(str, sorted({row.best_rank, row.worst_rank}))) for row in rows],
            wins_behind=["", *(percent(row.win_rate_behind) for row in rows[1:])],
            points_behind=["", *(points(row.margin_behind) for row in rows[1:])],
        )
        against = (
            f"each on the same {self._data.deals:,} deals against {', '.join(self._data.field)}"
        )
        return Presentation(self._conditions(against), [grid])

    def _verdict(self) -> str:
        first, *rest = self._data.strategies
        if rivals := [row.name for row in rest if row.best_rank == 1]:
            text = f"Too close to call for first place: {', '.join([first.name, *rivals])}."
            if twins := self._data.same_as_first:
                text += f" No deal differed between {listed([first.name, *twins])}."
            return text
        text = f"{first.name} is best against this field."
        if richer := [row.name for row in rest if row.margin_behind.sign < 0]:
            text += f" The margin disagrees: that of {richer[0]} is larger."
        return text


def rank(
    driver: Driver[Any],
    candidates: Sequence[BaseStrategy],
    field: Sequence[BaseStrategy],
    games: int,
) -> Ranking:
    contest = Contest(driver, candidates, field)
    count = len(candidates)
    deals = contest.setup.deals_for(games)
    players = contest.setup.players
    with driver.working():
        # Passes over all the candidates, so that whatever is finished is paired.
        step = 2 * min(table.backend.deals_together for table in contest.tables)
        with driver.until_stopped(deals * players * count, lambda: contest.deals):
            while contest.deals < deals:
                contest.play_to(min(2 * contest.deals + step, deals))
        words = "tournament", addresses(candidates), "--field", addresses(field), "--games", games
        labels = distinct_labels(candidates)
        first, *rest = contest.ranked("win_rate")
        data = RankingData(
            **driver.facts(contest.deals * players * count, *words),
            deals=contest.deals,
            players=players,
            field=[each.label for each in field],
            strategies=_ranked(contest, labels),
            same_as_first=tuple(labels[k] for k in rest if not contest.differed(first, k)),
        )
        return driver.kept(Ranking(data))


def _ranked(contest: Contest, labels: Sequence[str]) -> list[Ranked]:
    order = contest.ranked("win_rate")
    error = ERROR / (len(order) * (len(order) - 1) // 2)  # any pair could have come out on top
    rows = []
    for own in order:
        signs = [
            contest.lead("win_rate", own, other, error).sign for other in order if other != own
        ]
        wins, margin = (contest.lead(measure, own) for measure in ("win_rate", "margin"))
        behind = [
            Estimate(0.0, 0.0, 0.0) if own == order[0] else contest.lead(m, order[0], own, error)
            for m in ("win_rate", "margin")
        ]
        ranks = 1 + signs.count(-1), len(order) - signs.count(1)
        rows.append(Ranked(labels[own], wins, margin, *ranks, *behind))
    return rows
