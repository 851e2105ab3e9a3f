"""The report of training a network."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from cfsim.reports import style
from cfsim.reports.grids import (
    Grid,
    figure_columns,
    percent,
    points,
)
from cfsim.reports.improvement import ImprovementReport
from cfsim.results.finding import Panels
from cfsim.training.train import TrainingData

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ROWS = 20


class TrainingReport(ImprovementReport[TrainingData]):
    def _work_done(self) -> str:
        minutes = self.data.curve[-1].seconds / 60
        return f"{minutes:.1f} minutes of {'self-play' if self.data.self_play else 'play'}"

    def grids(self) -> list[Grid]:
        curve = self.data.curve
        shown = curve[:: math.ceil(len(curve) / _MOST_ROWS)]
        columns = {
            "minutes": [f"{each.seconds / 60:.1f}" for each in shown],
            "positions": [f"{each.positions:,}" for each in shown],
            **figure_columns(shown),
        }
        return [Grid.of(columns, "Learning curve"), *super().grids()]

    def verdict(self) -> str:
        data = self.data
        text = (
            f"The network wins {percent(data.strategies[0].win_rate)} of games. "
            f"Training changed its margin by {points(data.margin_lead, '+')} points."
        )
        is_worse = data.margin_lead.sign < 0
        return text + self._next_steps(is_worse=is_worse, remedy="train for longer")

    def figure(self, on: Panels = None) -> Figure:
        """Draw the learning curve."""
        figure, (ax,) = style.stacked(3.2, caption=self.caption, on=on)
        style.line(ax, 0, "margin", {point.seconds / 60: point.margin for point in self.data.curve})
        ax.axhline(0, color=style.GREY, linewidth=1)
        ax.set(xlabel="minutes", ylabel="margin, points a game")
        field = style.text(", ".join(dict.fromkeys(self.data.field)))
        style.title(ax, f"Learning curve, against {field}")
        return figure


REPORT = TrainingReport
