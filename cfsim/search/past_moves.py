"""The moves that the opponents have made in this round, and the positions that they faced."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from cfsim.engine.stepping import move_numbers
from cfsim.game.events import is_from_the_start
from cfsim.game.replay import replay
from cfsim.game.round import move_of
from cfsim.game.view import View
from cfsim.search.evidence import Slots

_MOST_CHOICES = 30  # so that the chance of them all fits a float


class PastMove(NamedTuple):
    before: View
    """What its player knew, except for the hand."""
    move: int
    """Its number, as a `Turn` has it."""
    slots: slice
    """Those of the tiles that its player had received by then, played or not."""

    @property
    def seat(self) -> int:
        return self.before.seat

    @property
    def was_just_drawn(self) -> bool:
        """Whether its tile came from the yard, so that no other could have been played."""
        latest = self.before.events[-1]
        return latest.action == "draw" and latest.seat == self.seat


def past_choices(view: View, slots: Slots) -> list[PastMove]:
    """List the opponents' latest moves that may have been chosen among others."""
    choices = (past for past in past_moves(view, slots) if not past.was_just_drawn)
    return list(islice(choices, _MOST_CHOICES))


def past_moves(view: View, slots: Slots) -> Iterator[PastMove]:
    """Yield the opponents' moves, the latest first."""
    if not is_from_the_start(view.events):
        return
    steps = list(replay(view.rules, view.events))
    sizes = list(view.hand_sizes)
    draws_since = [0] * view.players
    laid = len(view.played)
    for index in reversed(range(len(steps))):
        event = steps[index].event
        seat = event.seat
        if seat is None or not event.playable:  # back at the opening
            return
        if event.action == "draw":
            sizes[seat] -= 1
            draws_since[seat] += 1
        elif event.action == "play":
            assert event.tile is not None and event.on is not None
            sizes[seat] += 1
            laid -= 1
            if seat == view.seat:
                continue
            before = replace(
                view,
                seat=seat,
                mover=seat,
                hand=(),
                played=view.played[:laid],
                board=steps[index].before,
                yard_size=view.yard_size + sum(draws_since),
                events=view.events[:index],
                hand_sizes=tuple(sizes),
            )
            move = move_numbers(view.rules)[move_of(view.rules, event.tile, event.on)]
            own = slots.of_seat[seat]
            yield PastMove(before, move, slice(own.start, own.stop - draws_since[seat]))
