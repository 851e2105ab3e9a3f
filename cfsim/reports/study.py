"""The report of a study."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

from cfsim.experiments.study import StudyData
from cfsim.reports import style
from cfsim.reports.base import ExperimentReport, Listing
from cfsim.reports.grids import (
    INTERVALS,
    Grid,
    figure_columns,
    percent,
    points,
)
from cfsim.results.finding import Panels
from cfsim.stats.intervals import Estimate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_EFFECT_COLOURS = {"helps": style.BLUE, "hurts": style.RED, "no gain": "#999999"}


class StudyReport(ExperimentReport[StudyData]):
    template = "study.html"

    def conditions(self) -> str:
        return self.usual_conditions(f"{self.data.players} players", of_games=" for each tip")

    def grids(self) -> list[Grid]:
        tips = self.data.tips
        columns = {"tip": [tip.words for tip in tips], "effect": [tip.effect for tip in tips]}
        even = 1 / self.data.players
        note = f"{INTERVALS} One seat takes the tip. Without it, it would win {even:.1%}."
        return [Grid.of(columns | figure_columns(tips), note=note)]

    def listing(self) -> Listing:
        rules = self.data.card.rules if self.data.card else []
        title = "The card. A later rule only breaks ties; last, play your dearest tile."
        return Listing(title, [f"{number}. {words}" for number, words in enumerate(rules, 1)])

    def verdict(self) -> str:
        data = self.data
        helpful = [tip for tip in data.tips if tip.effect == "helps"]
        text = "No tip surely helps at this table."
        if helpful:
            text = f"{len(helpful)} of {len(data.tips)} tips help at this table."
        if data.card:
            text += (
                f" With the card you win {percent(data.card.win_rate)} of games, by a margin of "
                f"{points(data.card.margin, '+')}, among players who lay doubles first and then "
                f"their dearest tile. An even share is {1 / data.players:.1%}."
            )
        return text

    def figure(self, on: Panels = None) -> Figure:
        """Draw what each tip does to the chance of winning."""
        tips = self.data.tips
        figure, (ax,) = style.stacked(1 + 0.42 * len(tips), caption=self.caption, on=on)
        even = 1 / self.data.players
        gains = {tip.name: Estimate(*(rate - even for rate in tip.win_rate)) for tip in tips}
        style.bars(ax, gains, [_EFFECT_COLOURS[tip.effect] for tip in tips])
        ax.set_yticks(range(len(gains)), [textwrap.fill(tip.words, 44) for tip in tips], size=9)
        ax.set_xlabel("change in the share of games won")
        style.as_percent(ax.xaxis)
        style.title(ax, "What each tip is worth")
        return figure


REPORT = StudyReport
