"""What the players' draws, passes and plays give away about the numbers in their hands."""

from collections.abc import Sequence
from typing import NamedTuple

from cfsim.game.board import Board
from cfsim.game.events import Event
from cfsim.game.rules import Rules
from cfsim.game.turns import is_drawn_tile_optional, may_play_drawn

NumbersBySeat = tuple[frozenset[int], ...]


class Lacked(NamedTuple):
    """The numbers that each seat has shown that it lacks."""

    ever: NumbersBySeat
    """The numbers that were playable when it drew or passed."""
    still: NumbersBySeat
    """The numbers among those that no tile drawn since could show."""


def lacked_in(events: Sequence[Event], rules: Rules, players: int, mover: int | None) -> Lacked:
    """Work out what each seat lacks. `mover` is the seat to move after these events."""
    ever: list[frozenset[int]] = [frozenset()] * players
    still = list(ever)
    before_latest_draw = list(ever)
    for index, (seat, action, _, _, playable) in enumerate(events):
        if seat is None or not playable:
            continue
        if action == "play":
            if may_play_drawn(rules) and _lays_its_only_draw(events, index):
                still[seat] = before_latest_draw[seat] | playable
            continue
        ever[seat] |= playable
        before_latest_draw[seat] = still[seat]
        if action == "pass":
            still[seat] |= playable
        elif _may_have_kept_a_fit(events, index, rules, mover):
            still[seat] = frozenset()
        else:
            still[seat] = playable
    return Lacked(tuple(ever), tuple(still))


def _lays_its_only_draw(events: Sequence[Event], play: int) -> bool:
    """Say whether the play at that index laid the only tile drawn in its turn."""

    def is_draw_of_this_turn(index: int) -> bool:
        if index < 0:
            return False
        event = events[index]
        return event.seat == events[play].seat and event.is_draw_in_play

    return is_draw_of_this_turn(play - 1) and not is_draw_of_this_turn(play - 2)


def _may_have_kept_a_fit(
    events: Sequence[Event], draw: int, rules: Rules, mover: int | None
) -> bool:
    """Say whether the draw at that index may have left a tile that fits in the hand."""
    if not is_drawn_tile_optional(rules):
        return not may_play_drawn(rules)
    next_to_act = events[draw + 1].seat if draw + 1 < len(events) else mover
    return next_to_act != events[draw].seat


def declined_in(events: Sequence[Event], board: Board, players: int) -> NumbersBySeat:
    """Work out which numbers were playable when each seat laid a non-double.

    Where no play is known, as in a typed position, everybody is assumed to have seen these ends.
    """
    if not any(event.action == "play" for event in events):
        return (board.open_numbers,) * players
    declined: list[frozenset[int]] = [frozenset()] * players
    for seat, _, tile, on, playable in events:
        if seat is not None and tile is not None and on is not None and not tile.is_double:
            declined[seat] |= playable
    return tuple(declined)
