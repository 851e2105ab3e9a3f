"""What a round's events say about where the hidden tiles can be.

Every tile that the player did not see arrive fills one slot: a place in an opponent's first hand,
one of their draws, or a place in the yard. Each slot admits a set of tiles, held as a bit for each
rank. The deals that agree with the view are the ways to give every slot a different tile.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from cfsim.game.board_counts import unexplained_ends
from cfsim.game.events import Event
from cfsim.game.openings import opening_doubles
from cfsim.game.rules import Rules, can_draw, ranking
from cfsim.game.tiles import Tile
from cfsim.game.view import View

Habit = Callable[[Tile], Any]
"""A sort key, for a player who always lays the dearest of the playable tiles with the best key."""


@dataclass(frozen=True)
class Slots:
    admits: list[int]
    """Forgotten plays first; then each opponent's, oldest first; then the yard."""
    of_seat: dict[int, range]

    def filling(self) -> list[int] | None:
        """One rank for each slot, or None if there is no way. This is Kuhn's matching."""
        slot_of: dict[int, int] = {}
        taken = tried = 0

        def place(slot: int) -> bool:
            nonlocal taken, tried
            while options := self.admits[slot] & ~tried:
                bit = (free := options & ~taken) & -free or options & -options
                tried |= bit
                if free or place(slot_of[bit]):
                    slot_of[bit] = slot
                    taken = taken | bit
                    return True
            return False

        for slot in sorted(range(len(self.admits)), key=lambda s: self.admits[s].bit_count()):
            tried = 0
            if not place(slot):
                return None
        return [bit.bit_length() - 1 for bit in sorted(slot_of, key=slot_of.__getitem__)]


def slots_of(view: View, habits: Mapping[int, Habit]) -> Slots:
    """`habits` are those that some seats are taken to follow."""
    unseen = _bits(view.rules, view.unseen_tiles)
    in_hands = sum(view.hand_sizes) - view.hand_size
    admits = _forgotten(view, view.unseen_count - in_hands - view.yard_size, unseen)
    of_seat = {}
    for seat in range(view.players):
        if seat != view.seat:
            theirs = _seat_slots(view, seat, habits.get(seat), unseen)
            of_seat[seat] = range(len(admits), len(admits) + len(theirs))
            admits += theirs
    return Slots(admits + [unseen] * view.yard_size, of_seat)


def _forgotten(view: View, count: int, unseen: int) -> list[int]:
    """Tiles on the table that the player cannot name. Some must be making the open ends."""
    rules = view.rules
    ends = unexplained_ends(view.board, view.played) if count else []
    showing = [unseen & _showing(rules, frozenset([n])) & ~_bits(rules, [Tile(n, n)]) for n in ends]
    return showing + [unseen] * (count - len(ends))


def _seat_slots(view: View, seat: int, habit: Habit | None, unseen: int) -> list[int]:
    """Walks back through the round, with the tiles that the hand could have held at each time."""
    rules = view.rules
    could_hold = unseen
    size = view.hand_sizes[seat]
    yard = view.yard_size
    drawn = []
    following = None
    opened_with = 0
    for event in reversed(view.events):
        if event.action == "play" and event.on is None:
            could_hold &= ~_passed_over(view, event)
        if event.seat == seat:
            fitting = _showing(rules, event.playable)
            seen = -1 if event.tile is None else 1 << ranking(rules)(event.tile)
            if event.action == "play" and event.tile is not None:
                could_hold = could_hold | seen
                size = size + 1
                if event.on is None:
                    opened_with = seen
                elif habit is not None:
                    could_hold &= ~_ruled_out_by(rules, habit, event)
            elif opened_with:  # the opener's last draw brought the double
                drawn.append(opened_with & seen)
                could_hold = could_hold & ~opened_with
                opened_with = 0
            else:
                if event.action == "draw":
                    drawn.append(
                        could_hold & seen & _drawable(view, event, following, yard, fitting)
                    )
                could_hold &= ~fitting
        yard = yard + (event.action == "draw")
        following = event
    return [could_hold] * (size - len(drawn)) + drawn[::-1]


def _drawable(view: View, draw: Event, following: Event | None, yard: int, fitting: int) -> int:
    """What a drawn tile can have been, given what came next."""
    rules = view.rules
    turn_goes_on = (view.mover if following is None else following.seat) == draw.seat
    if not draw.playable:
        return -1
    if turn_goes_on:
        return ~fitting if following is not None and following.action == "draw" else fitting
    if rules.drawn_tile == "play":
        return ~fitting
    return fitting if rules.draw == "until-fits" and can_draw(rules, yard) else -1


def _passed_over(view: View, opening: Event) -> int:
    """Doubles that would have opened the round instead, had anybody held them."""
    assert opening.tile is not None
    was_drawn_for = view.events[0].action == "draw"
    others = set(opening_doubles(view.rules, view.opening_doubles[:-1])) - {opening.tile}
    return _bits(view.rules, (tile for tile in others if was_drawn_for or tile > opening.tile))


def _ruled_out_by(rules: Rules, habit: Habit, play: Event) -> int:
    assert play.tile is not None
    if play.on != play.tile.high and play.tile.high in play.playable:
        return -1  # a habit covers the higher number, so nothing explains this move
    return _preferred(rules, habit)[play.tile] & _showing(rules, play.playable)


@lru_cache(maxsize=64)
def _preferred(rules: Rules, habit: Habit) -> dict[Tile, int]:
    order = sorted(rules.tiles, key=habit, reverse=True)
    return {tile: _bits(rules, order[:place]) for place, tile in enumerate(order)}


@lru_cache(maxsize=4096)
def _showing(rules: Rules, numbers: frozenset[int]) -> int:
    return _bits(rules, (tile for tile in rules.tiles if not numbers.isdisjoint(tile)))


def _bits(rules: Rules, tiles: Iterable[Tile]) -> int:
    return sum(1 << rank for rank in map(ranking(rules), tiles))
