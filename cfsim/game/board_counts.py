"""What a board's ends tell of the tiles that made them."""

from collections import Counter
from collections.abc import Sequence

from cfsim.game.board import Board
from cfsim.game.rules import Rules
from cfsim.game.tiles import Tile


def feet_on_table(rules: Rules, places: int) -> int | None:
    """Count the feet that give that many ends and empty toes; None if no number of them does.

    Each foot turns one end into `toes` of them.
    """
    if rules.toes == 1:
        return 0 if places == rules.opening_arms else None
    feet, rest = divmod(places - rules.opening_arms, rules.toes - 1)
    return None if feet < 0 or rest else feet


def fewest_on_table(rules: Rules, places: int) -> int:
    """Count the tiles that it takes to make that many ends, once every toe is filled."""
    feet = feet_on_table(rules, places)
    if feet is None:
        return 0
    return 1 + rules.opening_arms + feet * (1 + rules.toes)


def unexplained_ends(board: Board, played: Sequence[Tile]) -> list[int]:
    """List the ends that none of the tiles `played` can be showing, as some were forgotten."""
    showing = Counter(number for tile in played if not tile.is_double for number in tile)
    return [
        number for number, count in enumerate(board.ends) for _ in range(count - showing[number])
    ]
