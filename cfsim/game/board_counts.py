"""What the open ends and the hand sizes imply about how many tiles were played and drawn."""

import math
from collections import Counter
from collections.abc import Sequence

from cfsim.errors import CfsimError
from cfsim.game.board import Board
from cfsim.game.rules import Rules, deck_size
from cfsim.game.tiles import Tile
from cfsim.game.turns import does_pass_end_round


def feet_on_table(rules: Rules, places: int) -> int | None:
    """Count the feet that give that many ends and empty toes; None if no number of them does.

    Each foot turns one end into `toes` of them.
    """
    if rules.toes == 1:
        return 0 if places == rules.opening_arms else None
    feet, rest = divmod(places - rules.opening_arms, rules.toes - 1)
    return None if feet < 0 or rest else feet


def missing_ends(rules: Rules, places: int) -> int:
    """Count how many ends must be added to reach a number of ends that the rules allow."""
    if places < rules.opening_arms:
        return rules.opening_arms - places
    return 0 if rules.toes == 1 else (rules.opening_arms - places) % (rules.toes - 1)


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


def possible_yards(rules: Rules, board: Board, hand_sizes: Sequence[int]) -> range:
    """Give the sizes of the yard that the counts allow. The first hand is the one to move."""
    outside_hands = len(rules.tiles) - sum(hand_sizes)
    fewest_laid = fewest_on_table(rules, board.places) - board.toes_left
    largest = min(outside_hands - fewest_laid, _largest_yard(rules, hand_sizes))
    return range(max(outside_hands - _most_on_table(rules, board), 0), largest + 1)


def _most_on_table(rules: Rules, board: Board) -> int:
    feet = feet_on_table(rules, board.places)
    if feet is None or rules.toes == 1:  # the ends do not show how many doubles were played
        return len(rules.tiles)
    if board.toes_left and not feet:  # the opening double is still being filled
        return 1 + sum(board.ends)
    doubles = rules.set + 1
    return len(rules.tiles) - doubles + 1 + feet


def _largest_yard(rules: Rules, hand_sizes: Sequence[int]) -> int:
    """Return the dealt yard's size, minus the fewest draws that can have led to these hands."""
    try:
        dealt = rules.tiles_dealt(len(hand_sizes))
    except CfsimError:  # the rules do not say what such a table is dealt
        return len(rules.tiles)
    at_first = deck_size(rules) - dealt * len(hand_sizes)
    shed = [dealt - size for size in hand_sizes]
    without_passes = at_first - min(_fewest_draws(shed, first) for first in range(len(shed)))
    if does_pass_end_round(rules):
        return without_passes
    with_passes = at_first - sum(max(-tiles, 0) for tiles in shed)
    return max(without_passes, min(with_passes, rules.yard_reserve))


def _fewest_draws(shed: Sequence[int], first: int) -> int:
    """Count the draws needed to explain how unevenly the hands shrank, if `first` moved first.

    A turn that draws leaves a hand at most two tiles larger than one that only plays.
    """
    extra_turn = [seat >= first for seat in range(len(shed))]
    circuits = max(max(tiles, 0) - extra for tiles, extra in zip(shed, extra_turn, strict=True))
    return sum(
        max(math.ceil((circuits + extra - tiles) / 2), -tiles)
        for tiles, extra in zip(shed, extra_turn, strict=True)
    )
