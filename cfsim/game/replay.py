"""Replaying a round's events, to find the board and the hands after each."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cfsim.game.board import Board
from cfsim.game.events import Event, RoundRecord
from cfsim.game.rules import Rules
from cfsim.game.tiles import Tile


class Step(NamedTuple):
    """An event, with the board on either side of it."""

    event: Event
    before: Board
    after: Board


def replay(rules: Rules, events: Iterable[Event]) -> Iterator[Step]:
    """Go through a round's events from its start. They are assumed to be legal."""
    board = Board.empty(rules)
    for event in events:
        step = Step(event, board, board_after(rules, board, event))
        yield step
        board = step.after


def board_after(rules: Rules, board: Board, event: Event) -> Board:
    """Give the board once an event has happened."""
    if event.laid is None:
        return board
    if event.on is None:
        return Board.opened_with(rules, event.laid)
    return board.after_laying(event.on, event.laid.other_half(event.on))


class Holdings(NamedTuple):
    """The tiles that are not on the table. The yard is in drawing order."""

    hands: tuple[tuple[Tile, ...], ...]
    yard: tuple[Tile, ...]

    def after(self, event: Event) -> "Holdings":
        """Give the holdings once an event has happened."""
        if event.seat is None or event.action == "pass":
            return self
        hand = self.hands[event.seat]
        if event.action == "draw":
            return Holdings(self._with_hand(event.seat, (*hand, self.yard[0])), self.yard[1:])
        return Holdings(self._with_hand(event.seat, _without(hand, event.tile)), self.yard)

    def before(self, event: Event) -> "Holdings":
        """Give the holdings with an event taken back."""
        if event.seat is None or event.tile is None:
            return self
        hand = self.hands[event.seat]
        if event.action == "draw":
            hands = self._with_hand(event.seat, _without(hand, event.tile))
            return Holdings(hands, (event.tile, *self.yard))
        return Holdings(self._with_hand(event.seat, (*hand, event.tile)), self.yard)

    def _with_hand(self, seat: int, hand: tuple[Tile, ...]) -> tuple[tuple[Tile, ...], ...]:
        return (*self.hands[:seat], hand, *self.hands[seat + 1 :])


def replay_with_hands(rules: Rules, round_: RoundRecord) -> Iterator[tuple[Step, Holdings]]:
    """Replay a recorded round, giving with each step the holdings after it."""
    holdings = Holdings(round_.hands, round_.yard)
    for step in replay(rules, round_.events):
        holdings = holdings.after(step.event)
        yield step, holdings


def _without(hand: tuple[Tile, ...], gone: Tile | None) -> tuple[Tile, ...]:
    return tuple(tile for tile in hand if tile != gone)
