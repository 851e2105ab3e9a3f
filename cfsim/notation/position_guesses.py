"""Guesses at what a typed position leaves out."""

from collections.abc import Collection, Mapping, Sequence

from cfsim.errors import CfsimError
from cfsim.game.rules import Rules
from cfsim.game.tiles import Tile


def likely_yard(rules: Rules, hand_sizes: Sequence[int], spare: int) -> int:
    """Guess the yard: all the spare tiles if they could be, or else as shrunk as the hands are."""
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

    Every group of them needs as many tiles that they may hold as they do hold.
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
