"""The report of a tournament against a field."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfsim.experiments.ranking import RankingData
from cfsim.reports import style
from cfsim.reports.contest import StandingsReport, place_words
from cfsim.reports.grids import (
    INTERVALS,
    Grid,
    figure_columns,
    percent,
    points,
    rank_range,
)
from cfsim.results.finding import Panels
from cfsim.words import listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class RankingReport(StandingsReport[RankingData]):
    def conditions(self) -> str:
        deals = f"each on the same {self.data.deals:,} deals"
        return self.usual_conditions(f"{deals} against {self._field}")

    def grids(self) -> list[Grid]:
        rows = self.data.strategies
        columns = {
            "strategy": [row.name for row in rows],
            "rank": [rank_range(row.best_rank, row.worst_rank) for row in rows],
            **figure_columns(rows),
            "wins behind": ["", *(percent(row.win_rate_behind) for row in rows[1:])],
            "points behind": ["", *(points(row.margin_behind) for row in rows[1:])],
        }
        note = (
            f"{INTERVALS} Ranks and the last two columns compare strategies deal by deal, and "
            "allow for the many comparisons."
        )
        return [Grid.of(columns, note=note)]

    def standing_of(self, name: str) -> str:
        rows = self.data.strategies
        row = next(each for each in rows if each.name == name)
        place = place_words(rows.index(row) + 1, row.best_rank, row.worst_rank, len(rows))
        return f"{place} It won {percent(row.win_rate)} of its games against the field."

    def record_of(self, name: str) -> Grid:
        rows = self.data.strategies
        names = [f"{row.name} (you)" if row.name == name else row.name for row in rows]
        note = f"The entrants never met. Each played the same deals against {self._field}."
        return Grid.of({"entrant": names, **figure_columns(rows)}, note=note)

    @property
    def _field(self) -> str:
        return ", ".join(self.data.field)

    def verdict(self) -> str:
        first, *rest = self.data.strategies
        rivals = [row.name for row in rest if row.best_rank == 1]
        if rivals:
            text = f"Too close to call for first place: {', '.join([first.name, *rivals])}."
            if self.data.same_as_first:
                twins = listed([first.name, *self.data.same_as_first])
                text += f" No deal differed between {twins}."
            return text
        text = f"{first.name} is best against this field."
        larger_margins = [row.name for row in rest if row.margin_behind.sign < 0]
        if larger_margins:
            text += f" The margin disagrees: {larger_margins[0]} has a larger one."
        return text

    def figure(self, on: Panels = None) -> Figure:
        """Draw the win rates, and the paired differences from the first."""
        rows = self.data.strategies
        height = 1.1 + style.rows_height([row.name for row in rows])
        figure, (wins, behind) = style.stacked(height, height, caption=self.conditions(), on=on)
        style.strategy_bars(wins, {row.name: row.win_rate for row in rows})
        style.strategy_bars(behind, {row.name: row.win_rate_behind for row in rows})
        style.mark_even_share(wins, len(self.data.field) + 1, is_upright=True)
        style.title(wins, "Win rate against the field")
        style.title(behind, "Behind the best, on the same deals")
        wins.set_xlabel("games won, with 95% intervals")
        behind.set_xlabel("difference in the share of games won")
        for ax in wins, behind:
            style.as_percent(ax.xaxis)
        return figure


REPORT = RankingReport
