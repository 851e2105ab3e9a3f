"""The report of a comparison."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfsim.experiments.compare import ComparisonData
from cfsim.reports import style
from cfsim.reports.base import ExperimentReport
from cfsim.reports.grids import (
    TERMS,
    Grid,
    percent,
    points,
    size_of,
    standing_columns,
)
from cfsim.reports.run import points_clause
from cfsim.results.finding import Panels
from cfsim.stats.intervals import Estimate

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class ComparisonReport(ExperimentReport[ComparisonData]):
    def conditions(self) -> str:
        field = self.data.field
        return self.usual_conditions(
            f"each against {', '.join(field)}" if field else "head to head"
        )

    def grids(self) -> list[Grid]:
        data = self.data
        columns = standing_columns(data.strategies)
        columns["strategy"].append("first minus second")
        columns["win rate"].append(percent(data.win_rate_lead, "+"))
        columns["margin"].append(points(data.margin_lead, "+"))
        intervals = f"Brackets hold {100 * (1 - data.error):g}% intervals"
        return [
            Grid.of(columns, note=f"{intervals}, which allow for having stopped early. {TERMS}")
        ]

    def verdict(self) -> str:
        data = self.data
        a, b = (side.name for side in data.strategies)
        if data.outcome == "a":
            return self._win(a, b, data.win_rate_lead, data.margin_lead)
        if data.outcome == "b":
            return self._win(b, a, -data.win_rate_lead, -data.margin_lead)
        if data.outcome == "equal":
            text = (
                f"{a} and {b} differ by less than the tolerance of {100 * data.tolerance:g}% in "
                f"win rate. That took {data.games:,} games."
            )
        else:
            text = (
                f"Undecided after {data.games:,} games: either may be better. "
                "Allow more games to decide."
            )
        if not data.differed:
            text += " No deal differed."
        if data.margin_lead.sign:
            ahead = a if data.margin_lead.sign > 0 else b
            text += f" In points, {ahead} is ahead by {size_of(data.margin_lead)} a game."
        return text

    def _win(self, winner: str, loser: str, wins: Estimate, margin: Estimate) -> str:
        return (
            f"{winner} is better than {loser}: it leads in win rate by {percent(wins, unit='')} "
            f"percentage points{points_clause(margin)} That took {self.data.games:,} games."
        )

    def figure(self, on: Panels = None) -> Figure:
        """Draw the lead in win rate, with its interval narrowing as more games are played."""
        data = self.data
        figure, (ax,) = style.stacked(3.6, caption=self.caption, on=on)
        games = [look.games for look in data.looks]
        leads = [look.lead for look in data.looks]
        lead, low, high = zip(*leads, strict=True)
        ax.axhspan(-data.tolerance, data.tolerance, color="#cccccc", label="within the tolerance")
        ax.axhline(0, color=style.GREY, linewidth=1)
        ax.fill_between(games, low, high, color=style.BLUE, alpha=0.15)
        spread = style.errors(leads)
        ax.errorbar(
            games, lead, spread, color=style.BLUE, marker="o", capsize=3, label="at each check"
        )
        ax.set(xscale="log", xlabel="games played", ylabel="lead in win rate")
        # The last interval is the answer, so the first ones may run off the edge.
        least = min(low[-1], -data.tolerance)
        most = max(high[-1], data.tolerance)
        ax.set_ylim(max(1.6 * least - 0.6 * most, -1.05), min(1.6 * most - 0.6 * least, 1.05))
        ax.minorticks_off()
        ticks = games[::-1][:: len(games) // 6 + 1]
        ax.set_xticks(ticks, [f"{count:,}" for count in ticks])
        ax.legend(
            frameon=False, fontsize=9, loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2
        )
        style.as_percent(ax.yaxis)
        a, b = (style.text(side.name) for side in data.strategies)
        style.title(ax, f"{a} minus {b}")
        return figure


REPORT = ComparisonReport
