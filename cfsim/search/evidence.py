"""What a round's events say about where the hidden tiles can be.

Every tile that the player did not see arrive fills one slot: a place in an opponent's first hand,
one of their draws, or a place in the yard. Each slot admits a set of tiles, held as a bit for each
rank. The deals that agree with the view are the ways to give every slot a different tile.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from cfsim.errors import CfsimError
from cfsim.game.board_counts import unexplained_ends
from cfsim.game.events import Event
from cfsim.game.openings import passed_over
from cfsim.game.rules import Rules, ranking
from cfsim.game.tiles import Tile
from cfsim.game.turns import must_draw_again, must_play_drawn
from cfsim.game.view import View
from cfsim.search.completions import forgotten_count

_ANY_TILE = -1  # every bit set

Habit = Callable[[Tile], float]
"""A sort key, for a player who always plays the tile with the best key. Cost breaks ties."""


@dataclass(frozen=True)
class Slots:
    """The tiles that each slot admits, and which slots are whose."""

    admits: list[int]
    """Forgotten plays first; then each opponent's, oldest first; then the yard."""
    of_seat: dict[int, range]

    def checked_filling(self) -> list[int]:
        filling = self.filling()
        if filling is None:
            raise CfsimError(
                "No deal fits this position: too few tiles are unseen to show its ends and also "
                "fill the hands. Check the ends, and list only draws on numbers that the player "
                "still lacks."
            )
        return filling

    def filling(self) -> list[int] | None:
        """Find a different rank for each slot by Kuhn's matching, or None if there is no way."""
        slot_of: dict[int, int] = {}
        taken = 0
        tried = 0

        def place(slot: int) -> bool:
            nonlocal taken, tried
            while options := self.admits[slot] & ~tried:
                free = options & ~taken
                bit = _lowest_bit(free or options)
                tried |= bit
                if free or place(slot_of[bit]):
                    slot_of[bit] = slot
                    taken |= bit
                    return True
            return False

        for slot in sorted(range(len(self.admits)), key=lambda s: self.admits[s].bit_count()):
            tried = 0
            if not place(slot):
                return None
        return [bit.bit_length() - 1 for bit in sorted(slot_of, key=slot_of.__getitem__)]


def slots_of(view: View, habits: Mapping[int, Habit]) -> Slots:
    """Work out a view's slots. `habits` are those that some seats are assumed to follow."""
    unseen = _bits(view.rules, view.unseen_tiles)
    admits = _forgotten_slots(view, unseen)
    of_seat = {}
    for seat in range(view.players):
        if seat != view.seat:
            theirs = _seat_slots(view, seat, habits.get(seat), unseen)
            of_seat[seat] = range(len(admits), len(admits) + len(theirs))
            admits += theirs
    return Slots(admits + [unseen] * view.yard_size, of_seat)


def _forgotten_slots(view: View, unseen: int) -> list[int]:
    """Give a slot to each tile on the table that the player cannot name. Some make open ends."""
    rules = view.rules
    count = forgotten_count(view)
    ends = unexplained_ends(view.board, view.played) if count else []
    showing = [unseen & _showing(rules, frozenset([n])) & ~_bits(rules, [Tile(n, n)]) for n in ends]
    return showing + [unseen] * (count - len(ends))


def _seat_slots(view: View, seat: int, habit: Habit | None, unseen: int) -> list[int]:
    """Give a slot to each tile that an opponent has received.

    It walks back through the round, with the tiles that the hand could have held at each time.
    """
    rules = view.rules
    could_hold = unseen
    size = view.hand_sizes[seat]
    yard = view.yard_size
    drawn = []
    following = None
    opened_with = 0
    for event in reversed(view.events):
        if event.action == "play" and event.on is None:
            could_hold &= ~_passed_over(view)
        if event.seat == seat:
            fitting = _showing(rules, event.playable)
            seen = _ANY_TILE if event.tile is None else 1 << ranking(rules)(event.tile)
            if event.action == "play" and event.tile is not None:
                could_hold |= seen
                size += 1
                if event.on is None:
                    opened_with = seen
                elif habit is not None:
                    could_hold &= ~_ruled_out_by(rules, habit, event)
            elif opened_with:  # the opener's last draw brought the double
                drawn.append(opened_with & seen)
                could_hold &= ~opened_with
                opened_with = 0
            else:
                if event.action == "draw":
                    drawn.append(
                        could_hold & seen & _drawable(view, event, following, yard, fitting)
                    )
                could_hold &= ~fitting
        if event.action == "draw":
            yard += 1
        following = event
    return [could_hold] * (size - len(drawn)) + drawn[::-1]


def _drawable(view: View, draw: Event, following: Event | None, yard: int, fitting: int) -> int:
    """Say what a drawn tile can have been, given what came next."""
    rules = view.rules
    next_to_act = view.mover if following is None else following.seat
    if not draw.playable:
        return _ANY_TILE
    if next_to_act == draw.seat:
        return ~fitting if following is not None and following.action == "draw" else fitting
    if must_play_drawn(rules):
        return ~fitting
    return fitting if must_draw_again(rules, yard) else _ANY_TILE


def _passed_over(view: View) -> int:
    """Give the doubles that would have opened the round instead, had anybody held them."""
    was_drawn_for = view.events[0].action == "draw"
    doubles = passed_over(view.rules, view.opening_doubles, was_drawn_for=was_drawn_for)
    return _bits(view.rules, doubles)


def _ruled_out_by(rules: Rules, habit: Habit, play: Event) -> int:
    """Give the tiles that a player with that habit would have laid instead."""
    assert play.tile is not None
    if play.on != play.tile.high and play.tile.high in play.playable:
        return _ANY_TILE  # a habit covers the higher number, so nothing explains this move
    return _preferred(rules, habit)[play.tile] & _showing(rules, play.playable)


@lru_cache(maxsize=64)
def _preferred(rules: Rules, habit: Habit) -> dict[Tile, int]:
    """Give for each tile those that the habit puts before it."""
    order = sorted(rules.tiles, key=habit, reverse=True)
    return {tile: _bits(rules, order[:place]) for place, tile in enumerate(order)}


@lru_cache(maxsize=4096)
def _showing(rules: Rules, numbers: frozenset[int]) -> int:
    return _bits(rules, (tile for tile in rules.tiles if not numbers.isdisjoint(tile)))


def _bits(rules: Rules, tiles: Iterable[Tile]) -> int:
    return sum(1 << rank for rank in map(ranking(rules), tiles))


def _lowest_bit(bits: int) -> int:
    return bits & -bits
