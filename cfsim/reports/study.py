"""The report of a study."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, NamedTuple

from cfsim.cards.card import Card
from cfsim.experiments.examples import Example
from cfsim.experiments.study import MATTERS, StudyData, TestedTip
from cfsim.game.rules import Rules
from cfsim.reports import style
from cfsim.reports.base import ExperimentReport
from cfsim.reports.cards import glossary, instructions, lines_grid
from cfsim.reports.examples import position_drawing
from cfsim.reports.grids import (
    INTERVALS,
    Grid,
    percent,
    points,
)
from cfsim.results.finding import Panels
from cfsim.words import listed, spaced

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_EFFECT_COLOURS = {"helps": style.BLUE, "hurts": style.RED, "no gain": "#999999"}


class DrawnLine(NamedTuple):
    text: str
    worth: str
    choice: str
    svg: str


class StudyReport(ExperimentReport[StudyData]):
    template = "study.html"

    def conditions(self) -> str:
        return self.usual_conditions(f"{self.data.players} players", of_games=" for each figure")

    def grids(self) -> list[Grid]:
        return [*self._card_grids(), self._tips_grid()]

    def _card_grids(self) -> list[Grid]:
        card = self.data.card
        if card is None or not card.lines:
            return []
        worth = (
            f"Each line's worth is the card's gain over the card without it, among {self.rival}."
        )
        notes = [self.instructions, " ".join(self.glossary), worth]
        return [lines_grid(card.lines, "The card", notes)]

    def _tips_grid(self) -> Grid:
        data = self.data
        rows = [
            [tip.words, _effect(tip), percent(tip.win_rate), percent(tip.win_rate_gain, "+", "")]
            for tip in data.tips
        ]
        if data.card:
            rows.insert(0, ["(The whole card)", "", percent(data.card.win_rate), ""])
        note = f"{INTERVALS} The gain is over the same player without the tip."
        headers = ["tip", "effect", "win rate", "gain, in 100 games"]
        return Grid(headers, rows, f"Players' tips, among {data.field}", note)

    @property
    def rival(self) -> str:
        """The opponents among whom the lines were measured."""
        return self.data.card.against[0].name if self.data.card else ""

    @property
    def instructions(self) -> str:
        return instructions(Card.read(self.data.card.rules if self.data.card else []))

    @property
    def glossary(self) -> list[str]:
        return glossary(self.data.card.rules if self.data.card else [])

    def drawn_lines(self) -> list[DrawnLine]:
        rules = self.result.rules
        drawn = []
        for line in self.data.card.lines if self.data.card else []:
            worth = f"Worth {points(line.gain, '+')} points a game."
            shown = line.example
            choice = _choice_in(shown, rules) if shown else ""
            svg = position_drawing(shown, rules).svg(rules.set) if shown else ""
            drawn.append(DrawnLine(line.text, worth, choice, svg))
        return drawn

    def card_verdict(self) -> str:
        data = self.data
        if data.card is None:
            return ""
        wins = [
            f"{percent(each.win_rate)} of games among {each.name}" for each in data.card.against
        ]
        start = "With the card you win"
        if not data.card.lines:
            start = "No line was found to beat playing the highest-scoring tile, which wins"
        return f"{start} {listed(wins)}. An even share is {1 / data.players:.1%}."

    def verdict(self) -> str:
        helpful = [tip for tip in self.data.tips if tip.effect == "helps"]
        tips = "No tip was found to help at this table."
        if helpful:
            tips = f"{len(helpful)} of {len(self.data.tips)} tips were found to help at this table."
        return f"{self.card_verdict()} {tips}".strip()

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


def _effect(tip: TestedTip) -> str:
    """Tell a gain that is shown to be small from one that the games could not measure."""
    if tip.effect != "no gain":
        return tip.effect
    gain = tip.win_rate_gain
    return "little" if max(-gain.low, gain.high) < MATTERS else "unclear"


def _choice_in(shown: Example, rules: Rules) -> str:
    seen = [*shown.hand.split(), *(play.partition(" ")[0] for play in shown.plays)]
    doubles = (f"{n}-{n}" for n in reversed(range(rules.set + 1)))
    unseen = spaced(double for double in doubles if double not in seen)
    return (
        f"Say that you hold {shown.hand}. Unseen doubles: {unseen}. "
        f"Play {shown.a}, and not {shown.b}."
    )


REPORT = StudyReport
