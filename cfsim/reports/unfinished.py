"""The report of an experiment that stopped before it had a finding."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfsim.experiments.unfinished import UnfinishedData
from cfsim.reports import style
from cfsim.reports.base import ExperimentReport
from cfsim.reports.grids import (
    INTERVALS,
    TERMS,
    Grid,
    standing_columns,
)
from cfsim.results.finding import Panels
from cfsim.words import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_TABLES_DRAWN = 20


class UnfinishedReport(ExperimentReport[UnfinishedData]):
    def conditions(self) -> str:
        return self.usual_conditions(f"a partial {self.data.kind}")

    def grids(self) -> list[Grid]:
        tables = [table for table in self.data.tables for _ in table.strategies]
        rows = [row for table in self.data.tables for row in table.strategies]
        columns = {"table": [table.table for table in tables]}
        if len({table.rules for table in tables}) > 1:
            columns["rules"] = [table.rules for table in tables]
        columns["games"] = [f"{table.games:,}" for table in tables]
        note = f"{INTERVALS} Results are per seat. {TERMS}"
        return [Grid.of(columns | standing_columns(rows), note=note)]

    def verdict(self) -> str:
        data = self.data
        return (
            f"This {data.kind} is partial, and has no verdict: {len(data.tables)} of its "
            f"{counted(data.tables_wanted, 'table')} had games played. Resume it to finish."
        )

    def figure(self, on: Panels = None) -> Figure:
        """Draw the win rates at the first tables that hold games."""
        rates = {
            f"{table.table.removeprefix('table-')} {row.name}": row.win_rate
            for table in self.data.tables[:_MOST_TABLES_DRAWN]
            for row in table.strategies
        }
        figure, (ax,) = style.stacked(1.1 + 0.26 * len(rates), caption=self.caption, on=on)
        style.bars(ax, rates, style.BLUE)
        style.as_percent(ax.xaxis)
        style.title(ax, f"Win rates at the first tables of a partial {self.data.kind}")
        return figure


REPORT = UnfinishedReport
