"""The report of tuning."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfsim.reports import style
from cfsim.reports.grids import (
    percent,
    points,
)
from cfsim.reports.improvement import ImprovementReport
from cfsim.results.finding import Panels
from cfsim.training.tune import TuningData
from cfsim.words import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OBJECTIVES = {"margin": "margin", "wins": "win rate, in percent", "score": "minus own score"}


class TuningReport(ImprovementReport[TuningData]):
    def _work_done(self) -> str:
        return counted(len(self.data.history), "generation")

    def verdict(self) -> str:
        data = self.data
        wins = percent(data.win_rate_lead, "+", "")
        margin = points(data.margin_lead, "+")
        text = (
            f"Tuning changed the win rate by {wins} percentage points, and the margin by {margin}."
        )
        tuned = self.result.strategy
        if tuned.label != tuned.name:
            text += f" The result is {tuned.label}."
        is_worse = data.margin_lead.sign < 0 and data.win_rate_lead.value < 0
        remedy = "tune with more games and generations"
        return text + self._next_steps(is_worse=is_worse, remedy=remedy)

    def figure(self, on: Panels = None) -> Figure:
        """Draw the candidates' mean fitness in each generation."""
        history = self.data.history
        figure, (ax,) = style.stacked(3.2, on=on)
        ax.plot(range(1, len(history) + 1), history, color=style.BLUE)
        ax.set(xlabel="generation", ylabel=_OBJECTIVES[self.data.objective])
        style.whole_ticks(ax.xaxis)
        style.title(ax, "The average candidate, on its training deals")
        return figure


REPORT = TuningReport
