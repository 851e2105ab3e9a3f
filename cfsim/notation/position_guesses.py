"""Guesses at what a typed position leaves out."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from cfsim.errors import CfsimError
from cfsim.game.board import Board
from cfsim.game.board_counts import possible_yards
from cfsim.game.rules import MOST_PLAYERS, Rules
from cfsim.game.tiles import Tile


def likely_opponents(
    rules: Rules, board: Board, hand_size: int, laid: int, count: int | None, yard: int | None
) -> list[int]:
    """Guess the opponents' hand sizes. Prefer sizes near the player's own, then few opponents.

    At least `laid` tiles are on the table. `count` and `yard` are None if they are not known.
    """
    room = len(rules.tiles) - hand_size - laid - (yard or 0)
    counts = [count] if count else _counts_that_can_be_dealt(rules)
    for size in sorted(range(1, room + 1), key=lambda size: abs(size - hand_size)):
        for others in counts:
            yards = possible_yards(rules, board, [hand_size, *[size] * others])
            fits_yard = bool(yards) if yard is None else yard in yards
            if fits_yard and size * others + (yards.start if yard is None else 0) <= room:
                return [size] * others
    others = count or 1
    return [max(min(hand_size, room // others), 1)] * others


def _counts_that_can_be_dealt(rules: Rules) -> list[int]:
    counts = []
    for others in range(1, MOST_PLAYERS):
        with suppress(CfsimError):
            rules.tiles_dealt(others + 1)
            counts.append(others)
    return counts


def likely_yard(rules: Rules, hand_sizes: Sequence[int], spare: int) -> int:
    """Guess the yard: all the spare tiles if possible, or else shrunk in step with the hands."""
    players = len(hand_sizes)
    try:
        dealt = rules.tiles_dealt(players) * players
    except CfsimError:
        dealt = 3 * len(rules.tiles) // 4  # about what the standard deals give out
    at_first = len(rules.tiles) - dealt
    if spare <= at_first:
        return spare
    return round(at_first * min(sum(hand_sizes) / dealt, 1))


def seats_still_lacking(
    lacked: Mapping[int, frozenset[int]], unseen: Collection[Tile], hand_sizes: Sequence[int]
) -> list[int]:
    """List the seats that can still lack the numbers that they drew on, earlier ones first.

    For every group of those seats, enough unseen tiles must remain to fill their hands.
    """
    seats = []
    groups: list[tuple[set[Tile], int]] = [(set(), 0)]
    for seat, numbers in lacked.items():
        may_hold = set(filter(numbers.isdisjoint, unseen))
        joined = [(tiles | may_hold, held + hand_sizes[seat]) for tiles, held in groups]
        if all(len(tiles) >= held for tiles, held in joined):
            groups += joined
            seats.append(seat)
    return seats
