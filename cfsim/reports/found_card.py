"""The report of `find_card`, and the file of the card that it found."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, NamedTuple

from cfsim.cards.card import Card
from cfsim.cards.files import card_toml
from cfsim.experiments.examples import Example
from cfsim.experiments.study.find_card import CardData
from cfsim.game.rules import Rules
from cfsim.notation.rule_files import rules_title
from cfsim.reports import style
from cfsim.reports.base import ExperimentReport
from cfsim.reports.cards import glossary, instructions, lines_grid
from cfsim.reports.examples import position_drawing
from cfsim.reports.grids import INTERVALS, TERMS, Grid, figure_columns, percent, points
from cfsim.results.figures import Standing
from cfsim.results.finding import Panels
from cfsim.words import listed, spaced

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class DrawnLine(NamedTuple):
    text: str
    worth: str
    choice: str
    svg: str


class CardReport(ExperimentReport[CardData]):
    template = "card.html"

    def conditions(self) -> str:
        return self.usual_conditions(f"{self.data.players} players", of_games=" for each figure")

    @property
    def instructions(self) -> str:
        return instructions(Card.read(self.data.card.rules))

    @property
    def glossary(self) -> str:
        return " ".join(glossary(self.data.card.rules))

    @property
    def worth_note(self) -> str:
        opponents = self.data.card.against[0].name
        games = f"over half as many games against {opponents}"
        return f"A line's worth is what the card loses without that line, {games}."

    def grids(self) -> list[Grid]:
        lines = self.data.card.lines
        if not lines:
            return [self._standings_grid()]
        notes = [self.instructions, self.glossary, self.worth_note]
        return [lines_grid(lines, "The card", notes), self._standings_grid()]

    def _standings_grid(self) -> Grid:
        card = self.data.card
        own = Standing(self.data.field, card.win_rate, card.margin)
        by_field = {each.name: each for each in [*card.against, own]}
        columns = {"opponents": list(by_field)} | figure_columns(list(by_field.values()))
        return Grid.of(columns, "The whole card", f"{INTERVALS} {TERMS}")

    def drawn_lines(self) -> list[DrawnLine]:
        rules = self.result.rules
        drawn = []
        for line in self.data.card.lines:
            worth = f"Worth {points(line.gain, '+')} points a game."
            shown = line.example
            choice = _choice_in(shown, rules) if shown else ""
            svg = position_drawing(shown, rules).svg(rules.set) if shown else ""
            drawn.append(DrawnLine(line.text, worth, choice, svg))
        return drawn

    def verdict(self) -> str:
        card = self.data.card
        wins = [f"{percent(each.win_rate)} of games against {each.name}" for each in card.against]
        start = "With the card you win"
        if not card.lines:
            start = "No line was found to beat playing the highest-scoring tile, which wins"
        return f"{start} {listed(wins)}. An even share is {1 / self.data.players:.1%}."

    def figure(self, on: Panels = None) -> Figure:
        """Draw what each line is worth."""
        lines = self.data.card.lines
        figure, (ax,) = style.stacked(1 + 0.55 * len(lines), caption=self.caption, on=on)
        gains = {f"{number}. {line.text}": line.gain for number, line in enumerate(lines, 1)}
        if gains:
            style.bars(ax, gains, style.BLUE)
        ax.set_yticks(range(len(gains)), [textwrap.fill(text, 44) for text in gains], size=9)
        ax.set_xlabel("points a game lost without the line")
        style.title(ax, "What each line is worth")
        return figure


def card_file(data: CardData) -> str:
    """Write the card as TOML, with comments that say how to use it and how it was found."""
    card = Card.read(data.card.rules)
    table = f"A Chicken Foot card for {data.players} players: {rules_title(Rules(**data.rules))}."
    made_by = f"Found by: {' '.join(data.command.split())}"
    return card_toml(card, [table, instructions(card), *glossary(card.sentences), made_by])


def _choice_in(shown: Example, rules: Rules) -> str:
    seen = [*shown.hand.split(), *(play.partition(" ")[0] for play in shown.plays)]
    doubles = (f"{n}-{n}" for n in reversed(range(rules.set + 1)))
    unseen = spaced(double for double in doubles if double not in seen)
    return (
        f"Suppose that you hold {shown.hand}. Unseen doubles: {unseen}. "
        f"Play {shown.a} rather than {shown.b}."
    )


REPORT = CardReport
