"""A card in words: how to use it, and what its lines are worth."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from cfsim.cards.card import Card
from cfsim.cards.lines import reworded
from cfsim.reports.grids import Grid, percent, points
from cfsim.reports.pages import page

if TYPE_CHECKING:
    from cfsim.experiments.fitting.ablation import MeasuredLine

_NOTE_WIDTH = 100
_IN_ORDER = (
    "Go down the lines, and cross out the moves that break each one. If that would cross out all "
    "that are left, skip the line."
)
_WITH_POINTS = "Add up each move's points, and cross out all but those with most."
_COUNTING = "Where a line says most or fewest, keep only the moves that do best."
_LAST = (
    "Then play the tile that would score most against you. Of equal tiles, play the one with the "
    "higher number. If it fits two ends, cover the higher."
)


def instructions(card: Card, last: str = _LAST) -> str:
    if card.has_points:
        return f"{_WITH_POINTS} {last}"
    counts = any(re.search(r"\b(most|fewest) ", line.short_form) for line in card.lines)
    return " ".join([_IN_ORDER, *([_COUNTING] if counts else []), last])


def card_html(cards: Mapping[str, Card], then: str = "") -> str:
    """Show some cards of one kind as numbered lists, each under its title."""
    first = next(iter(cards.values()))
    last = f"Then {then} chooses among the moves that are left." if then else _LAST
    lists = {title: card.sentences for title, card in cards.items()}
    return page("card_list.html", lists=lists, instructions=instructions(first, last))


def lines_grid(lines: Sequence[MeasuredLine], title: str, notes: Sequence[str]) -> Grid:
    columns = {
        "line": [f"{number}. {reworded(line.text)}" for number, line in enumerate(lines, 1)],
        "points a game": [points(line.gain, "+") for line in lines],
        "wins in 100": [percent(line.win_rate_gain, "+", "") for line in lines],
    }
    return Grid.of(columns, title, as_note(notes))


def as_note(paragraphs: Sequence[str]) -> str:
    return "\n".join(textwrap.fill(each, _NOTE_WIDTH) for each in paragraphs)
