"""The log of a round's events, for compiled strategies that read `view.events`.

Lanes have different numbers of events, so the log is written one lane at a time. An event is one
word, beside the numbers that were playable.
"""

from collections.abc import Iterator
from typing import NamedTuple

from cfsim.engine.tileset import Numbers, Rank, double_of
from cfsim.game.rules import MOST_PLAYERS
from cfsim.simd.control import each_set_bit, loop, when
from cfsim.simd.lanes import Lanes, Number, lanes_where, smaller, where
from cfsim.simd.memory import Block

PLAY, OPEN, DRAW, PASS = range(4)
NOBODY = MOST_PLAYERS
_SEAT_AT = 8
_ACTION_AT = 12
_ON_LOW_AT = 14


class LaneEvent(NamedTuple):
    action: Number
    seat: Number
    tile: Rank
    is_on_low: Number
    playable: Numbers

    @classmethod
    def of(cls, word: Lanes, playable: Numbers, tile_count: int) -> "LaneEvent":
        return cls(
            action=word >> _ACTION_AT & 3,
            seat=(word >> _SEAT_AT & 15).within(0, NOBODY),
            tile=(word & 255).within(0, tile_count - 1),
            is_on_low=word >> _ON_LOW_AT & 1 != 0,
            playable=playable,
        )

    @property
    def word(self) -> Number:
        flags = self.action << _ACTION_AT | self.is_on_low << _ON_LOW_AT
        return self.tile | self.seat << _SEAT_AT | flags


def log_opening(block: Block) -> None:
    """Start the log with the draws that looked for the opening double, and then its play."""
    block.event_count = 0
    double = double_of(block, block.opening).highest_scoring(block)
    for lane in _each_lane(block, block.first_draw > block.yard_start):
        for place in loop(lane.yard_start, lane.first_draw):
            seat = (lane.lead_seat + (place - lane.yard_start).within(0, 255)) % lane.players
            _add(lane, LaneEvent(DRAW, seat.within(0, NOBODY), lane.deck[place], 0, 0))
    opener = where(block.opened_by < 0, NOBODY, block.opened_by).within(0, NOBODY)
    _add_where(block, block.is_used != 0, LaneEvent(OPEN, opener, double, 0, 0))


def log_draws_and_passes(block: Block, seat: Number) -> None:
    for lane in _each_lane(block, block.just_lacked != 0):
        for place in loop((lane.drawn - lane.just_drew).within(0, lane.tile_count), lane.drawn):
            _add(lane, LaneEvent(DRAW, seat, lane.deck[place], 0, lane.just_lacked))
        with when(lane.just_drew == 0):
            _add(lane, LaneEvent(PASS, seat, 0, 0, lane.just_lacked))


def log_play(block: Block, seat: Number, covered: Numbers) -> None:
    """Log the tile that is about to cover a number."""
    is_on_low = covered != 1 << block.high[block.tile]
    _add_where(block, covered != 0, LaneEvent(PLAY, seat, block.tile, is_on_low, block.open))


def _each_lane(block: Block, chosen: Lanes) -> Iterator[Block]:
    return (block.at(block.first + place) for place in each_set_bit(lanes_where(chosen)))


def _add_where(block: Block, chosen: Lanes, event: LaneEvent) -> None:
    """Add each lane's own event. The spare last row hands it from the vector to the lanes."""
    spare = block.most_events
    block.events[spare] = event.word
    block.playable_at_events[spare] = event.playable
    for lane in _each_lane(block, chosen):
        _append(lane, lane.events[spare], lane.playable_at_events[spare])


def _add(lane: Block, event: LaneEvent) -> None:
    _append(lane, event.word, event.playable)


def _append(lane: Block, word: Number, playable: Numbers) -> None:
    row = smaller(lane.event_count, lane.most_events)
    lane.events[row] = word
    lane.playable_at_events[row] = playable
    lane.event_count = row + 1
