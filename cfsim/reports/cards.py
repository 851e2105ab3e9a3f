"""A card in words: how to use it, what its words mean, and what its lines are worth."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

from cfsim.cards.card import Card
from cfsim.cards.lines import reworded
from cfsim.reports.grids import Grid, percent, points

if TYPE_CHECKING:
    from cfsim.experiments.fitting.ablation import MeasuredLine

_NOTE_WIDTH = 100
_IN_ORDER = (
    "Go down the lines, and cross out the moves that break each one. If that would cross out all "
    "that are left, skip the line."
)
_WITH_POINTS = "Add up each move's points, and cross out all but those with most."
_LAST = (
    "Then play the tile that would cost most if you were left with it. Of equal tiles, play the "
    "one with the higher number. If it may still go on two ends, cover the higher."
)
_MEANINGS = {
    r"\b(most|fewest) ": "Where a line says most or fewest, keep only the moves that do best.",
    r"\b(open|clos|end)": "A number is open if any end shows it after your move, even an old one.",
    r"\bclos": (
        "You close a number by covering its last end, even with a double. Filling a toe closes "
        "nothing. Any number that is not open is closed."
    ),
    r"\b(show|play(ed|ing)? on)": (
        "You play on the number that you cover, and show the tile's other one. A double shows "
        "its own."
    ),
    r"\b(keep|kept)": "You keep the tiles that are still in your hand after the move.",
    r"of which": '"Of which" counts the tiles that have the number, its double included.',
    r"\blast (tile|two|three)": (
        "Your last tiles are those of either number on the tile. Count them before you move, the "
        "double included."
    ),
    r"\bunseen": "Unseen is neither on the table nor in your hand.",
    r"\bunplayed": "Unplayed is not on the table after your move: a double that you lay is played.",
    r"\b(high|low)-scoring": "A high-scoring double costs 10 or more.",
    r"\bholding": '"Holding" counts your tiles before you move.',
    r"\bholds fewer": '"Holds fewer" means fewer tiles than you hold before you move.',
}


def instructions(card: Card) -> str:
    return f"{_WITH_POINTS if card.has_points else _IN_ORDER} {_LAST}"


def glossary(sentences: Sequence[str]) -> list[str]:
    """Explain the special words that appear in these sentences."""
    text = " ".join(map(reworded, sentences)).lower()
    return [meaning for words, meaning in _MEANINGS.items() if re.search(words, text)]


def lines_grid(lines: Sequence[MeasuredLine], title: str, notes: Sequence[str]) -> Grid:
    columns = {
        "line": [f"{number}. {reworded(line.text)}" for number, line in enumerate(lines, 1)],
        "points a game": [points(line.gain, "+") for line in lines],
        "wins in 100": [percent(line.win_rate_gain, "+", "") for line in lines],
    }
    return Grid.of(columns, title, as_note(notes))


def as_note(paragraphs: Sequence[str]) -> str:
    return "\n".join(textwrap.fill(each, _NOTE_WIDTH) for each in paragraphs)
