"""The report of `find_card`, and the file of the card that it found."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from cfsim.cards.card import Card
from cfsim.cards.files import card_toml
from cfsim.experiments.examples import Example
from cfsim.experiments.study.find_card import CardData
from cfsim.game.rules import Rules
from cfsim.notation.rule_files import rules_title
from cfsim.reports import style
from cfsim.reports.base import ExperimentReport
from cfsim.reports.cards import as_note, instructions, lines_grid
from cfsim.reports.examples import position_drawing
from cfsim.reports.grids import INTERVALS, TERMS, Grid, figure_columns, percent, points
from cfsim.reports.line_reasons import line_reason
from cfsim.results.figures import Standing
from cfsim.results.finding import Panels
from cfsim.words import counted, listed, spaced

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A card's type is as large as one sheet allows. These were found by printing in Chromium.
_MOST_POSITIONS_PRINTED = 5
_LARGEST_TYPE = 8.5  # points
_SHEET_CAPACITY = 325_000  # characters, times the square of the type size
_FIXED_CHARACTERS = 1000  # the room that headings, instructions and the table take
_CHARACTERS_BETWEEN_LINES = 60
_WIDTH_BESIDE_A_POSITION = 0.78


class DrawnLine(NamedTuple):
    text: str
    reason: str
    worth: str
    choice: str
    svg: str


class CardReport(ExperimentReport[CardData]):
    template = "card.html"

    def conditions(self) -> str:
        return self.usual_conditions(
            f"{self.data.players} players", of_games=" at most for each figure"
        )

    @property
    def instructions(self) -> str:
        return instructions(Card.read(self.data.card.rules))

    @property
    def one_idea(self) -> str:
        return "".join(each.rules[0] for each in self.data.card.shorter[:1])

    @property
    def beginners_card(self) -> list[str]:
        return [sentence for each in self.data.card.shorter[1:] for sentence in each.rules]

    @property
    def _worth_note(self) -> str:
        opponents = self.data.card.against[0].name
        compared = "compare the card with and without it"
        return f"Each line's worth and reason {compared}, against {opponents}."

    def grids(self) -> list[Grid]:
        lines = self.data.card.lines
        if not lines:
            return [self._standings_grid()]
        reasons = [[f"{k}. {each}"] for k, each in enumerate(reasons_in(self.data), 1)]
        return [
            lines_grid(lines, "The card", [self.instructions]),
            Grid(["why each line helps"], reasons),
            self.wins_grid(),
            self._standings_grid(),
        ]

    def measurements(self) -> list[Grid]:
        lines = self.data.card.lines
        by_line = [lines_grid(lines, "What each line is worth", [])] if lines else []
        return [*by_line, self._standings_grid()]

    def wins_grid(self) -> Grid:
        """Say how often each length of card wins, against the usual opponents and `master`."""
        card = self.data.card
        rows = {}
        for name, short in zip(["the one idea", "the beginner's card"], card.shorter, strict=False):
            numbers = [str(card.rules.index(rule) + 1) for rule in short.rules]
            which = f"{'line' if len(numbers) == 1 else 'lines'} {listed(numbers)}"
            rows[f"{name} ({which})"] = short.against, short.against_master
        rows["the whole card"] = card.against[0], card.against_master
        columns = {"playing by": list(rows)}
        for standings in zip(*rows.values(), strict=True):
            rates = [percent(each.win_rate) for each in standings]
            columns.setdefault(f"against {standings[0].name}", rates)
        note = (
            f"An even share is {1 / self.data.players:.1%}. master is a neural network, trained by "
            f"playing itself. {self._worth_note} {INTERVALS}"
        )
        return Grid.of(columns, "How often you win", as_note([note]))

    def _standings_grid(self) -> Grid:
        card = self.data.card
        own = Standing(self.data.field, card.win_rate, card.margin)
        by_field = {each.name: each for each in [own, card.against_master, *card.against]}
        columns = {"opponents": list(by_field)} | figure_columns(list(by_field.values()))
        return Grid.of(
            columns, "The whole card, against each kind of opponent", f"{INTERVALS} {TERMS}"
        )

    def drawn_lines(self) -> list[DrawnLine]:
        rules = self.result.rules
        drawn = []
        for line, reason in zip(self.data.card.lines, reasons_in(self.data), strict=True):
            worth = f"Worth {points(line.gain, '+')} points a game."
            shown = line.example
            choice = _choice_in(shown, rules) if shown else ""
            svg = position_drawing(shown, rules).svg(rules.set) if shown else ""
            drawn.append(DrawnLine(line.text, reason, worth, choice, svg))
        return drawn

    @property
    def prints_positions(self) -> bool:
        return len(self.data.card.lines) <= _MOST_POSITIONS_PRINTED

    def type_size(self, lines: Sequence[DrawnLine]) -> float:
        size: float = sum(len(line.text + line.reason + line.worth) for line in lines)
        size += _CHARACTERS_BETWEEN_LINES * len(lines)
        if self.prints_positions:
            size = (size + sum(len(line.choice) for line in lines)) / _WIDTH_BESIDE_A_POSITION
        size += _FIXED_CHARACTERS + len(self.one_idea) + sum(map(len, self.beginners_card))
        return round(min(math.sqrt(_SHEET_CAPACITY / size), _LARGEST_TYPE), 1)

    def verdict(self) -> str:
        card = self.data.card
        standings = {each.name: each for each in card.against}
        standings.setdefault(card.against_master.name, card.against_master)
        wins = [
            f"{percent(each.win_rate)} of games against {name}" for name, each in standings.items()
        ]
        start = "With the card you win"
        if not card.lines:
            start = "No line was found to beat playing the highest-scoring tile, which wins"
        return f"{start} {listed(wins)}. An even share is {1 / self.data.players:.1%}."

    def figure(self, on: Panels = None) -> Figure:
        """Draw what each line is worth."""
        lines = self.data.card.lines
        gains = {f"{number}. {line.text}": line.gain for number, line in enumerate(lines, 1)}
        height = 1.1 + style.sentences_height(gains)
        figure, (ax,) = style.stacked(height, caption=self.caption, on=on)
        if gains:
            style.bars(ax, gains, style.BLUE)
        style.label_with_sentences(ax, gains)
        ax.set_xlabel("points a game lost without the line")
        style.title(ax, "What each line is worth")
        return figure


def reasons_in(data: CardData) -> list[str]:
    rules = Rules(**data.rules)
    return [line_reason(line.changes, rules, data.players) for line in data.card.lines]


def card_file(data: CardData) -> str:
    """Write the card as TOML, with comments that say how to use it and how it was found."""
    card = Card.read(data.card.rules)
    table = f"A Chicken Foot card for {data.players} players: {rules_title(Rules(**data.rules))}."
    made_by = f"Found by: {' '.join(data.command.split())}"
    return card_toml(card, [table, instructions(card), made_by])


def _choice_in(shown: Example, rules: Rules) -> str:
    seen = [*shown.hand.split(), *(play.partition(" ")[0] for play in shown.plays)]
    doubles = (f"{n}-{n}" for n in reversed(range(rules.set + 1)))
    unseen = spaced(double for double in doubles if double not in seen)
    table = f"the ends are {shown.ends}"
    if shown.toes:
        table = f"{shown.foot}-{shown.foot} needs {counted(shown.toes, 'more tile')}"
        table += "" if shown.ends == spaced([]) else f". The ends are {shown.ends}"
    return (
        f"For example, you hold {shown.hand}, and {table}. Doubles in another hand or the yard: "
        f"{unseen}. Play {shown.a} rather than {shown.b}."
    )


REPORT = CardReport
