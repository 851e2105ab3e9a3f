"""A card in words: how to use it, what its words mean, and what its lines are worth."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

from cfsim.cards.card import Card
from cfsim.cards.files import card_toml
from cfsim.notation.rule_files import rules_title
from cfsim.reports.grids import Grid, percent, points

if TYPE_CHECKING:
    from cfsim.experiments.fitting.worths import TestedLine
    from cfsim.experiments.study import Study

_NOTE_WIDTH = 100
_IN_ORDER = (
    "Go down the lines. Each keeps only those of the remaining moves that follow it best; "
    "if none follows it, all remain."
)
_WITH_POINTS = "Add up each move's points, and keep the moves with most."
_LAST = "Of the moves that are left, play the dearest tile; on the higher end, if it fits two."
_MEANINGS = {
    r"\b(open|clos|end)": "A number is open if an open end shows it after your move, and otherwise "
    "closed. To close it is to cover its last end. Toes that wait for a tile are not ends.",
    r"\b(show|play(ed|ing)? on)": "A tile is played on one of its numbers, and shows the other. A "
    "double shows its own.",
    r"\b(keep|kept)": "You keep the tiles that are still in your hand after the move.",
    r"\b(last|keep|kept|are un)": "A number's tiles are all that have it, its double too.",
    r"\blast (tile|two|three)": "Your last tiles of a number are counted before the move.",
    r"\bunseen": "A tile is unseen if it is neither on the table nor in your hand.",
    r"\bunplayed": "A tile is unplayed if it is not on the table after your move.",
    r"\b(dear|cheap) (double|and)": "A double is dear if it costs 10 or more, and otherwise cheap.",
    r"\bhold(ing|s)": "Count the tiles that anybody holds before your move.",
}


def instructions(card: Card) -> str:
    return f"{_WITH_POINTS if card.has_points else _IN_ORDER} {_LAST}"


def glossary(sentences: Sequence[str]) -> list[str]:
    """Explain those of the vocabulary's words that some sentences use."""
    text = " ".join(sentences).lower()
    return [meaning for words, meaning in _MEANINGS.items() if re.search(words, text)]


def card_file(study: Study) -> str:
    assert study.data.card is not None
    card = Card.read(study.data.card.rules)
    table = f"A Chicken Foot card for {study.data.players} players: {rules_title(study.rules)}."
    made_by = f"Found by: {' '.join(study.command.split())}"
    return card_toml(card, [table, instructions(card), *glossary(card.sentences), made_by])


def lines_grid(lines: Sequence[TestedLine], title: str, notes: Sequence[str]) -> Grid:
    rows = [
        [f"{number}. {line.text}", points(line.gain, "+"), percent(line.win_rate_gain, "+", "")]
        for number, line in enumerate(lines, 1)
    ]
    return Grid(["line", "points a game", "wins in 100"], rows, title, as_note(notes))


def as_note(paragraphs: Sequence[str]) -> str:
    return "\n".join(textwrap.fill(each, _NOTE_WIDTH) for each in paragraphs)
