"""Our cards for the standard game, whose lines give advice its reasons."""

import tomllib
from functools import cache
from pathlib import Path

from cfsim.cards.card import Card
from cfsim.cards.files import card_from_table
from cfsim.cards.lines import Concern, Line

FOLDER = Path(__file__).parent / "standard_cards"
_DEAREST = Line(Concern("cost"), 1)


@cache
def standard_card(series: str, players: int) -> Card:
    """Read the "pocket" or the "points" card: that for two players, or else that for four."""
    path = FOLDER / f"{series}-{2 if players == 2 else 4}.toml"
    return card_from_table(tomllib.loads(path.read_text("utf-8")), path)


@cache
def rules_of_thumb(players: int) -> list[Line]:
    """List the pocket card's lines, then those with most points, and last the dearest tile."""
    pocket = standard_card("pocket", players)
    points = standard_card("points", players)
    weightiest = sorted(points.lines, key=lambda line: -abs(line.weight))
    plain = [Line(line.concern, 1 if line.weight > 0 else -1, line.moment) for line in weightiest]
    return [line for line in dict.fromkeys([*pocket.lines, *plain, _DEAREST]) if line.is_sayable]
