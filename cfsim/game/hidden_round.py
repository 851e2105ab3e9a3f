"""A round as one player sees it, with the other hands and the yard hidden.

A `Round` knows every tile, so it draws and passes by itself. Here each action is reported, as on a
scoresheet, and is refused if the player can see that it breaks a rule.
"""

from collections.abc import Sequence

from cfsim.errors import Argument, CfsimError
from cfsim.game import chance, turns
from cfsim.game.board import Board
from cfsim.game.events import Action, Ending, Event
from cfsim.game.openings import is_double_set_aside
from cfsim.game.replay import board_after
from cfsim.game.round import legal_moves, next_seat
from cfsim.game.rules import Rules, can_draw, deck_size, sorted_by_cost
from cfsim.game.tiles import Move, Tile
from cfsim.game.view import RandomStream, View
from cfsim.words import counted, listed


class HiddenRound:
    """A round in play, as seen from seat `me`, which was dealt `hand`.

    `names` are the players' names by seat, for error messages.
    """

    def __init__(self, rules: Rules, names: Sequence[str], me: int, hand: Sequence[Tile]) -> None:
        self.rules = rules
        self.me = me
        self.hand = list(hand)
        self.events: list[Event] = []
        self.played: list[Tile] = []
        self.mover: int | None = None
        """The seat to move. None until an action has shown whose turn it is."""
        self.has_drawn = False
        """Whether the mover has drawn in this turn."""
        self._names = names
        self._board = Board.empty(rules)
        self._hand_sizes = [len(hand)] * len(names)
        self._yard_size = deck_size(rules) - sum(self._hand_sizes)
        self._seen_drawn: dict[Tile, int] = {}  # tiles that others showed, with their seats
        self._passed: set[int] = set()  # seats that have passed since the last tile was played

    @property
    def opening(self) -> Tile | None:
        """The opening double, once it has been played."""
        return self.played[0] if self.played else None

    @property
    def own_moves(self) -> tuple[Move, ...]:
        return legal_moves(self.rules, self.hand, self._board.playable)

    @property
    def ending(self) -> Ending | None:
        """How the round ended, or None if this player cannot yet tell that it has."""
        if turns.is_anybody_out(self._hand_sizes):
            return "out"
        if self._is_over or (self.opening is not None and self._is_known_to_be_blocked()):
            return "blocked"
        return None

    @property
    def _is_over(self) -> bool:
        """Whether an action has ended the round. Players may not notice a block at once."""
        has_ended_by_pass = bool(self._passed) and turns.does_pass_end_round(self.rules)
        return has_ended_by_pass or turns.is_anybody_out(self._hand_sizes)

    def _is_known_to_be_blocked(self) -> bool:
        unseen = set(self.rules.tiles).difference(self.hand, self.played)
        may_play = set(range(len(self._names))) - self._passed
        hands = [self.hand if seat == self.me else unseen for seat in may_play]
        return turns.is_blocked(self.rules, self._board, hands, unseen, self._yard_size)

    @property
    def _can_draw(self) -> bool:
        if self.opening is None:  # even the reserve is drawn to find the opening double
            return self._yard_size > 0
        return can_draw(self.rules, self._yard_size)

    def view(self, number: int, openings: tuple[Tile, ...], totals: tuple[int, ...]) -> View:
        """Return what the player knows, given the round's number and the game so far."""
        return View(
            rules=self.rules,
            seat=self.me,
            round=min(number, self.rules.round_count - 1),
            hand=sorted_by_cost(self.rules, self.hand),
            played=tuple(self.played),
            board=self._board,
            yard_size=self._yard_size,
            events=tuple(self.events),
            hand_sizes=tuple(self._hand_sizes),
            totals=totals,
            mover=None if self._is_over else self.mover,
            opening_doubles=openings,
            _random=RandomStream(chance.luck_key(0, 0, number, len(self.played))),
        )

    def open(self, seat: int | None, double: Tile | None) -> None:
        """Play the opening double. `seat` is None if it was set aside."""
        if double is None or not double.is_double:
            raise CfsimError("A round opens with a double. Write that line first.")
        if self.opening is not None:
            raise CfsimError(f"The round has opened already, with {self.opening}. Remove one.")
        if seat is None and not is_double_set_aside(self.rules):
            raise CfsimError(f"Under these rules a player opens. Say who played {double}.")
        if seat is not None and is_double_set_aside(self.rules):
            raise CfsimError(
                f"Under these rules the opening double is set aside, and no player lays it. "
                f"Replace this line with opening: {double}."
            )
        if self.events and all(event.seat != seat for event in self.events):
            raise CfsimError(
                f"Nobody would have drawn for {double} while it was in a hand. Check who drew."
            )
        self._move_to_table(seat, double)
        self._add(Event(seat, "play", double))
        if seat is not None:
            self._end_turn(seat)

    def play(self, seat: int, tile: Tile, on: int | None) -> Move:
        """Play a tile. `on` is the number that it covers, and is needed only if it fits two."""
        self.start_turn(seat, "play")
        was_blocked = self.ending == "blocked"
        self._move_to_table(seat, tile)
        move = self._matching_move(tile, on)
        if was_blocked:
            raise CfsimError(
                f"{self._names[seat]} has passed on these ends and nobody else can play, so the "
                "round is blocked. Check the passes."
            )
        self._add(Event.of_move(seat, move, self._board.playable))
        self._passed.clear()
        self._end_turn(seat)
        return move

    def draw(self, seat: int, tile: Tile | None) -> None:
        """Draw one tile, which is None if another player drew it without showing it."""
        self.start_turn(seat, "draw")
        self._require_no_move(seat)
        if not self._can_draw:
            raise CfsimError("The yard is empty, so nobody can draw. Write 'passes' instead.")
        if self.has_drawn and not turns.may_draw_several(self.rules):
            raise CfsimError(
                "A player draws only one tile in a turn. Check the turns, or give ",
                Argument("rules", {"draw": "until-fits"}),
                ".",
            )
        self._move_to_hand(seat, tile)
        self._add(Event(seat, "draw", tile, playable=self._board.playable))
        if self.opening is None:
            self._end_turn(seat)
        else:
            self.has_drawn = True

    def pass_turn(self, seat: int) -> None:
        """Pass, or end a turn without playing the tile that was drawn."""
        self.start_turn(seat, "pass")
        if self.has_drawn:
            self._end_turn_after_drawing()
            return
        self._require_no_move(seat)
        if self._can_draw:
            yard = counted(self._yard_size, "tile")
            raise CfsimError(f"The yard holds {yard}, so nobody may pass. Write 'draws' instead.")
        self._pass(seat)

    def start_turn(self, seat: int, action: Action) -> None:
        """Make it a seat's turn: end a turn that drew, and add the passes that were left out."""
        must_wait = action == "play" and not turns.may_play_drawn(self.rules)
        if self.has_drawn and (seat != self.mover or must_wait):
            self._end_turn_after_drawing()
        while self.mover is not None and self.mover != seat and not self._is_over:
            if self._can_draw or (self.mover == self.me and self.own_moves):
                raise CfsimError(
                    f"The next to play is {self._names[self.mover]}, not {self._names[seat]}. "
                    "Add the missing line, or check the order of the players."
                )
            self._pass(self.mover)
        if self._is_over:
            raise CfsimError("The round is over. Start the next one with a 'hand:' line.")
        self.mover = seat

    def _require_no_move(self, seat: int) -> None:
        if seat == self.me and self.own_moves:
            tile = self.own_moves[0].tile
            raise CfsimError(f"{tile} fits, so it must be played. Check the hand.")

    def _matching_move(self, tile: Tile, on: int | None) -> Move:
        board = self._board
        fitting = legal_moves(self.rules, [tile], board.playable)
        moves = [move for move in fitting if on in (None, move.covers)]
        if len(moves) == 1:
            return moves[0]
        if moves:
            raise CfsimError(f"{tile} fits two ends. Write {moves[0]} or {moves[1]}.")
        if board.toes_left:
            why = f"{board.foot}-{board.foot} still needs {counted(board.toes_left, 'tile')}"
        else:
            numbers = [str(number) for number in sorted(board.playable)]
            why = f"the open ends show {listed(numbers, 'or')}"
        where = f" on {on}" if fitting else ""
        raise CfsimError(f"{tile} cannot be played{where}: {why}. Check the tiles.")

    def _move_to_table(self, seat: int | None, tile: Tile) -> None:
        is_mine = seat == self.me
        if tile in self.played:
            raise CfsimError(f"{tile} is on the table already. Check the tile.")
        if (tile in self.hand) != is_mine:
            place = "is not in your hand" if is_mine else "is in your own hand"
            raise CfsimError(f"{tile} {place}. Check the tile, the hand and what you drew.")
        if self._seen_drawn.get(tile, seat) != seat:
            raise CfsimError(f"{self._names[self._seen_drawn[tile]]} drew {tile}. Check the tile.")
        self.played.append(tile)
        if is_mine:
            self.hand.remove(tile)
        if seat is not None:
            self._hand_sizes[seat] -= 1

    def _move_to_hand(self, seat: int, tile: Tile | None) -> None:
        if seat == self.me and tile is None:
            raise CfsimError(f"Name the tile that you drew, as in: {self._names[seat]} draws 5-2.")
        if tile in [*self.hand, *self.played, *self._seen_drawn]:
            place = "in your own hand" if tile in self.hand else "seen before"
            raise CfsimError(f"{tile} was not in the yard: it was {place}. Check the tile.")
        if tile is not None and seat == self.me:
            self.hand.append(tile)
        elif tile is not None:
            self._seen_drawn[tile] = seat
        self._hand_sizes[seat] += 1
        self._yard_size -= 1

    def _end_turn_after_drawing(self) -> None:
        assert self.mover is not None
        is_mine = self.mover == self.me
        must_play = turns.must_play_drawn(self.rules)
        if is_mine and must_play and self.own_moves:
            raise CfsimError(
                f"The {self.own_moves[0].tile} that you drew fits, so it must be played. Add that "
                "line, or give ",
                Argument("rules", {"drawn_tile": "optional"}),
                ".",
            )
        # Another player's tile is known not to fit only if it would have had to be played.
        is_known_not_to_fit = not self.own_moves if is_mine else must_play
        if is_known_not_to_fit and turns.must_draw_again(self.rules, self._yard_size):
            raise CfsimError(
                f"{self._names[self.mover]} must draw until a tile fits. Add those lines."
            )
        self._end_turn(self.mover)

    def _pass(self, seat: int) -> None:
        self._add(Event(seat, "pass", playable=self._board.playable))
        self._passed.add(seat)
        self._end_turn(seat)

    def _add(self, event: Event) -> None:
        self.events.append(event)
        self._board = board_after(self.rules, self._board, event)

    def _end_turn(self, seat: int) -> None:
        self.mover = next_seat(seat, len(self._names))
        self.has_drawn = False
