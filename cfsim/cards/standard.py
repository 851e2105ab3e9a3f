"""Our cards for the standard game, whose lines give advice its reasons."""

from functools import cache
from pathlib import Path

from cfsim.cards.files import card_from_table
from cfsim.cards.lines import Concern, Line
from cfsim.files.settings import read_toml

FOLDER = Path(__file__).parent / "standard_cards"
_DEAREST = Line(Concern("cost"), 1)


@cache
def rules_of_thumb(players: int) -> list[Line]:
    """List the pocket card's lines, then those with most points, and last the dearest tile."""
    table = "2" if players == 2 else "4"
    paths = (FOLDER / f"{kind}-{table}.toml" for kind in ("pocket", "points"))
    pocket, points = (card_from_table(read_toml(path), path) for path in paths)
    weightiest = sorted(points.lines, key=lambda line: -abs(line.weight))
    plain = [Line(line.concern, 1 if line.weight > 0 else -1, line.moment) for line in weightiest]
    return [line for line in dict.fromkeys([*pocket.lines, *plain, _DEAREST]) if line.is_sayable]
