"""The report of `measure_tips`."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

from cfsim.experiments.study.measure_tips import SMALLEST_EFFECT, MeasuredTip, TipsData
from cfsim.reports import style
from cfsim.reports.base import ExperimentReport
from cfsim.reports.grids import INTERVALS, Grid, percent
from cfsim.results.finding import Panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_EFFECT_COLOURS = {"helps": style.BLUE, "hurts": style.RED, "no gain": "#999999"}


class TipsReport(ExperimentReport[TipsData]):
    template = "tips.html"

    def conditions(self) -> str:
        return self.usual_conditions(f"{self.data.players} players", of_games=" for each figure")

    def grids(self) -> list[Grid]:
        rows = [
            [tip.words, _effect(tip), percent(tip.win_rate), percent(tip.win_rate_gain, "+", "")]
            for tip in self.data.tips
        ]
        note = f"{INTERVALS} The gain is over the same player without the tip."
        headers = ["tip", "effect", "win rate", "gain, in 100 games"]
        return [Grid(headers, rows, f"Players' tips, against {self.data.field}", note)]

    def verdict(self) -> str:
        helpful = sum(tip.effect == "helps" for tip in self.data.tips)
        if not helpful:
            return "No tip was found to help at this table."
        verb = "was" if helpful == 1 else "were"
        return f"{helpful} of {len(self.data.tips)} tips {verb} found to help at this table."

    def figure(self, on: Panels = None) -> Figure:
        """Draw what each tip does to the chance of winning."""
        tips = self.data.tips
        figure, (ax,) = style.stacked(1 + 0.42 * len(tips), caption=self.caption, on=on)
        gains = {tip.name: tip.win_rate_gain for tip in tips}
        style.bars(ax, gains, [_EFFECT_COLOURS[tip.effect] for tip in tips])
        ax.set_yticks(range(len(gains)), [textwrap.fill(tip.words, 44) for tip in tips], size=9)
        ax.set_xlabel("change in the share of games won")
        style.as_percent(ax.xaxis)
        style.title(ax, "What each tip is worth")
        return figure


def _effect(tip: MeasuredTip) -> str:
    """Distinguish a gain that is known to be small from one that is too noisy to measure."""
    if tip.effect != "no gain":
        return tip.effect
    gain = tip.win_rate_gain
    return "little" if max(-gain.low, gain.high) < SMALLEST_EFFECT else "unclear"


REPORT = TipsReport
