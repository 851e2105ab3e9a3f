"""Our cards for the standard game, whose lines are also quoted as reasons in advice."""

import tomllib
from functools import cache
from pathlib import Path

from cfsim.cards.card import Card
from cfsim.cards.files import card_from_table
from cfsim.cards.lines import Feature, Line

FOLDER = Path(__file__).parent / "standard_cards"
_PLAY_HIGHEST_SCORING = Line(Feature("cost"), 1)


@cache
def standard_card(series: str, players: int) -> Card:
    """Read the "pocket" or the "points" card: the one for two players, or else the one for four."""
    path = FOLDER / f"{series}-{2 if players == 2 else 4}.toml"
    return card_from_table(tomllib.loads(path.read_text("utf-8")), path)


@cache
def rules_of_thumb(players: int) -> list[Line]:
    """List the pocket card's lines, then those with most points, and last the tile's cost."""
    pocket = standard_card("pocket", players)
    points = standard_card("points", players)
    by_points = sorted(points.lines, key=lambda line: -abs(line.weight))
    plain = [Line(line.feature, 1 if line.weight > 0 else -1, line.condition) for line in by_points]
    return [
        line
        for line in dict.fromkeys([*pocket.lines, *plain, _PLAY_HIGHEST_SCORING])
        if line.has_sentence
    ]
