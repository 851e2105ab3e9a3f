"""The report of `measure_tips`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfsim.experiments.study.measure_tips import SMALLEST_EFFECT, MeasuredTip, TipsData
from cfsim.experiments.study.tips import better_rival
from cfsim.reports import style
from cfsim.reports.base import ExperimentReport
from cfsim.reports.cards import as_note
from cfsim.reports.grids import INTERVALS, Grid, percent
from cfsim.results.finding import Panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_EFFECT_COLOURS = {"helps": style.BLUE, "hurts": style.RED}
_OTHER_COLOUR = "#999999"


class TipsReport(ExperimentReport[TipsData]):
    template = "tips.html"

    def conditions(self) -> str:
        return self.usual_conditions(f"{self.data.players} players", of_games=" for each figure")

    def better_rival(self, tip: MeasuredTip) -> MeasuredTip | None:
        helpful = {each.name: each for each in self.data.tips if each.effect == "helps"}
        return helpful.get(better_rival(tip.name, helpful) or "")

    def effect(self, tip: MeasuredTip) -> str:
        return "second best" if self.better_rival(tip) else tip.effect

    def tips_that(self, effect: str) -> list[MeasuredTip]:
        return [tip for tip in self.data.tips if self.effect(tip) == effect]

    def grids(self) -> list[Grid]:
        rows = [
            [
                tip.words,
                _size_of_no_gain(tip) if tip.effect == "no gain" else self.effect(tip),
                percent(tip.win_rate),
                percent(tip.win_rate_gain, "+", ""),
            ]
            for tip in self.data.tips
        ]
        notes = [f"{INTERVALS} The gain is over the same simple player without the tip."]
        notes += [
            f'"{tip.words}" is better than no plan, but "{rival.words}" is better still.'
            for tip in self.data.tips
            if (rival := self.better_rival(tip))
        ]
        note = as_note([*notes, "Where a tip and a card disagree, follow the card."])
        headers = ["tip", "effect", "win rate", "gain, in 100 games"]
        return [Grid(headers, rows, f"Players' tips, against {self.data.field}", note)]

    def verdict(self) -> str:
        helpful = len(self.tips_that("helps"))
        if not helpful:
            return "No tip was found to help at this table."
        verb = "was" if helpful == 1 else "were"
        return f"{helpful} of {len(self.data.tips)} tips {verb} found to help at this table."

    def figure(self, on: Panels = None) -> Figure:
        """Draw what each tip does to the chance of winning."""
        tips = self.data.tips
        sentences = [tip.words for tip in tips]
        height = 1.1 + style.sentences_height(sentences)
        figure, (ax,) = style.stacked(height, caption=self.caption, on=on)
        gains = {tip.name: tip.win_rate_gain for tip in tips}
        style.bars(
            ax, gains, [_EFFECT_COLOURS.get(self.effect(tip), _OTHER_COLOUR) for tip in tips]
        )
        style.label_with_sentences(ax, sentences)
        ax.set_xlabel("change in the share of games won")
        style.as_percent(ax.xaxis)
        style.title(ax, "What each tip is worth")
        return figure


def _size_of_no_gain(tip: MeasuredTip) -> str:
    """Distinguish a gain that is known to be small from one that is too noisy to measure."""
    gain = tip.win_rate_gain
    return "little" if max(-gain.low, gain.high) < SMALLEST_EFFECT else "unclear"


REPORT = TipsReport
