"""One round: the opening, the turns, the ending and the score."""

import copy
from collections.abc import Collection, Iterable, Sequence
from itertools import filterfalse

from cfsim.errors import CfsimError
from cfsim.game import turns
from cfsim.game.board import Board
from cfsim.game.events import Ending, Event, RoundRecord, Score
from cfsim.game.openings import is_double_set_aside
from cfsim.game.replay import Holdings, board_after
from cfsim.game.rules import Rules, can_draw, ranking
from cfsim.game.tiles import DOUBLE_BLANK, KEEP, Move, Tile
from cfsim.words import spaced


def move_of(rules: Rules, tile: Tile, covers: int) -> Move:
    """Make the move that lays a tile on one of its numbers."""
    high, low = tile
    return Move(high, low, rules.cost(tile), high == low, covers, tile.other_half(covers))


def legal_moves(rules: Rules, hand: Iterable[Tile], playable: frozenset[int]) -> tuple[Move, ...]:
    """List the legal moves: highest-scoring tile first, and then on the higher number."""
    moves = []
    for tile in sorted(filterfalse(playable.isdisjoint, hand), key=ranking(rules)):
        high, low = tile
        if high in playable:
            moves.append(move_of(rules, tile, high))
        if low in playable and low != high:
            moves.append(move_of(rules, tile, low))
    return tuple(moves)


def next_seat(seat: int, players: int) -> int:
    return (seat + 1) % players


class Round:
    """A round in play. Draws and passes are forced, so it waits only for tiles to be laid."""

    def __init__(self, rules: Rules, hands: Iterable[Iterable[Tile]], yard: Iterable[Tile]) -> None:
        self.rules = rules
        self.hands = [list(hand) for hand in hands]
        self.yard = list(yard)
        self.dealt = Holdings(tuple(map(tuple, self.hands)), tuple(self.yard))
        self.board = Board.empty(rules)
        self.played: list[Tile] = []
        self.events: list[Event] = []
        self.seat = 0
        self.ending: Ending | None = None
        self._moves: tuple[Move, ...] | None = None

    @classmethod
    def deal(
        cls, rules: Rules, players: int, deck: Sequence[Tile], doubles: Collection[Tile]
    ) -> "Round":
        """Deal a shuffled set. `doubles` are those that may open the round."""
        if is_double_set_aside(rules):
            deck = [tile for tile in deck if tile not in doubles]
        size = rules.tiles_dealt(players)
        hands = [deck[seat * size : (seat + 1) * size] for seat in range(players)]
        return cls(rules, hands, deck[players * size :])

    def open(self, doubles: Sequence[Tile], first_seat: int) -> None:
        """Lay the first of `doubles` that anybody holds. Any drawing starts with `first_seat`."""
        if is_double_set_aside(self.rules):
            self._lay(Event(None, "play", doubles[0]))
            self._give_turn(first_seat)
            return
        seat = first_seat
        while not self._holders(doubles):
            self._draw(seat)
            seat = self._after(seat)
        double, holder = self._holders(doubles)[0]
        while self.rules.opening == "draw-together" and seat != first_seat and self.can_draw:
            self._draw(seat)
            seat = self._after(seat)
        self._lay(Event(holder, "play", double))
        self._give_turn(self._after(holder))

    def resume(
        self, board: Board, events: Iterable[Event], played: Iterable[Tile], seat: int
    ) -> None:
        """Continue a round in which these events led to the present hands and yard."""
        self.board = board
        self.events = list(events)
        self.played = list(played)
        self.seat = seat
        for event in reversed(self.events):
            self.dealt = self.dealt.before(event)

    def _holders(self, tiles: Sequence[Tile]) -> list[tuple[Tile, int]]:
        """List which of the tiles are in a hand, each with its seat."""
        return [
            (tile, seat) for tile in tiles for seat, hand in enumerate(self.hands) if tile in hand
        ]

    def _lay(self, play: Event) -> None:
        assert play.tile is not None
        if play.seat is not None:
            self.hands[play.seat].remove(play.tile)
        self.events.append(play)
        self.played.append(play.tile)
        self.board = board_after(self.rules, self.board, play)

    @property
    def can_draw(self) -> bool:
        return can_draw(self.rules, len(self.yard))

    @property
    def moves(self) -> tuple[Move, ...]:
        if self._moves is None:
            hand = () if self.ending else self.hands[self.seat]
            self._moves = legal_moves(self.rules, hand, self.board.playable)
        return self._moves

    @property
    def can_keep(self) -> bool:
        return not self.ending and turns.may_keep_drawn(self.rules, self.events, self.seat)

    def move(self, tile: Tile | None, on: int) -> Move:
        for move in self.moves:
            if move.tile == tile and move.covers == on:
                return move
        raise CfsimError(f"{tile} on {on} is not legal where it is played")

    def play(self, move: Move) -> None:
        """Lay a tile for the seat to move, and advance to the next seat that can play."""
        if move == KEEP and self.can_keep:
            self._give_turn(self._after(self.seat))
            return
        if move not in self.moves:
            raise CfsimError(f"{move!r} is not a legal move. Choose from {list(self.moves)}.")
        self._lay(Event.of_move(self.seat, move, self.board.playable))
        self._give_turn(self._after(self.seat))

    def _give_turn(self, seat: int) -> None:
        self.seat = seat
        self._moves = None
        if turns.is_anybody_out(map(len, self.hands)):
            self.ending = "out"
        while not self.ending:
            if turns.is_blocked(self.rules, self.board, self.hands, self.yard, len(self.yard)):
                self.ending = "blocked"
            elif self._can_play() or self._draw_or_pass():
                return
            else:
                self.seat = self._after(self.seat)

    def _draw_or_pass(self) -> bool:
        """Take the turn of a player who cannot play, and say whether they now have a move."""
        if not self.can_draw:
            self.events.append(Event(self.seat, "pass", playable=self.board.playable))
            if turns.does_pass_end_round(self.rules):
                self.ending = "blocked"
            return False
        self._draw(self.seat)
        while turns.must_draw_again(self.rules, len(self.yard)) and not self._can_play():
            self._draw(self.seat)
        return turns.may_play_drawn(self.rules) and self._can_play()

    def _can_play(self) -> bool:
        return turns.has_playable_tile(self.board, self.hands[self.seat])

    def _draw(self, seat: int) -> None:
        tile = self.yard.pop(0)
        self.hands[seat].append(tile)
        self.events.append(Event(seat, "draw", tile, playable=self.board.playable))

    def _after(self, seat: int) -> int:
        return next_seat(seat, len(self.hands))

    def score(self, seat: int) -> Score:
        hand = self.hands[seat]
        return Score(
            pips=sum(self.rules.cost(tile) for tile in hand if tile != DOUBLE_BLANK),
            double_blank=self.rules.double_blank if DOUBLE_BLANK in hand else 0,
            double_finish=self.rules.double_finish if self.finished_on_double(seat) else 0,
        )

    def finished_on_double(self, seat: int) -> bool:
        """Say whether the penalty for a last double falls on `seat`."""
        plays = (event for event in reversed(self.events) if event.action == "play")
        last = next(plays, None)
        if last is None or last.seat != seat or not self.played[-1].is_double:
            return False
        if self.rules.double_finish_on == "going-out":
            return self.ending == "out"
        return self.rules.double_finish_on == "last-tile-played"

    def record(self) -> RoundRecord:
        scores: tuple[int, ...] = ()
        if self.ending:
            scores = tuple(sum(self.score(seat)) for seat in range(len(self.hands)))
        return RoundRecord(
            self.dealt.hands, self.dealt.yard, tuple(self.events), scores, self.ending
        )

    def copy(self) -> "Round":
        duplicate = copy.copy(self)
        duplicate.hands = [list(hand) for hand in self.hands]
        duplicate.yard = list(self.yard)
        duplicate.played = list(self.played)
        duplicate.events = list(self.events)
        return duplicate

    def __repr__(self) -> str:
        hands = " | ".join(spaced(hand) for hand in self.hands)
        return f"<Round: {self.ending or f'seat {self.seat} to move'}; hands {hands}>"
