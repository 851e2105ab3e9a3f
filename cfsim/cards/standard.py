"""Our cards for the standard game, which advice and reviews also quote."""

import tomllib
from functools import cache
from pathlib import Path

from cfsim.cards.card import Card
from cfsim.cards.files import card_from_table

FOLDER = Path(__file__).parent / "standard_cards"


@cache
def standard_card(series: str, players: int) -> Card:
    """Read the "pocket" or the "points" card: the one for two players, or else the one for four."""
    path = FOLDER / f"{series}-{2 if players == 2 else 4}.toml"
    return card_from_table(tomllib.loads(path.read_text("utf-8")), path)
