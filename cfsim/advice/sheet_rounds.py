"""One round of a scoresheet, followed deed by deed as its writer saw it."""

from collections.abc import Sequence
from dataclasses import replace

from cfsim.errors import Argument, CfsimError
from cfsim.game import chance
from cfsim.game.board import Board
from cfsim.game.events import Action, Event
from cfsim.game.openings import (
    has_schedule,
    is_opening_fixed,
    passed_over,
    round_double,
    scheduled_double,
    scheduled_doubles,
    scheduled_round,
)
from cfsim.game.replay import board_after
from cfsim.game.round import legal_moves, next_seat
from cfsim.game.rules import Rules, can_draw, dearest_first, deck_size
from cfsim.game.tiles import DOUBLE_BLANK, Move, Tile
from cfsim.game.view import Dice, View
from cfsim.notation.sheet_turns import Deed
from cfsim.notation.tiles import refuse_repeats
from cfsim.search.evidence import slots_of
from cfsim.words import counted, listed

_NAME_THE_ROUND = "Name the round above its hand, as in: the 5-5 round."


class SheetRound:
    """The round so far. Each deed is checked against all that the writer could see.

    `me` is the writer's seat, and `earlier` the opening doubles of the sheet's rounds before this.
    `next_number` is that of the round after the one before this, if the sheet has one.
    """

    def __init__(
        self,
        rules: Rules,
        names: Sequence[str],
        me: int,
        hand: Sequence[Tile],
        earlier: Sequence[Tile],
        totals: tuple[int, ...],
        next_number: int | None,
    ) -> None:
        players = len(names)
        refuse_repeats(hand)
        size = rules.tiles_dealt(players)
        if len(hand) != size:
            raise CfsimError(
                f"The hand has {counted(len(hand), 'tile')}, but {players} players are dealt "
                f"{size} each. Check it, or give ",
                Argument("rules", {"hand_size": len(hand)}),
                ".",
            )
        self.totals = totals
        self.named_double: Tile | None = None
        """The double that a heading above the round names."""
        self._rules = rules
        self._names = names
        self._me = me
        self._hand = list(hand)
        self._earlier = earlier
        self._next_number = next_number
        self._board = Board.empty(rules)
        self._events: list[Event] = []
        self._played: list[Tile] = []
        self._hand_sizes = [size] * players
        self._yard_size = deck_size(rules) - size * players
        self._shown: dict[Tile, int] = {}  # what others were seen to draw, with their seats
        self._mover: int | None = None
        self._has_drawn = False  # whether the mover has drawn in this turn
        self._is_over = False

    @property
    def opening(self) -> Tile | None:
        """The opening double, once it is down."""
        return self._played[0] if self._played else None

    @property
    def double(self) -> Tile:
        """The double that the round is named after. It must have opened."""
        number, openings = self._number_and_openings()
        return round_double(self._rules, number, openings[-1])

    def view(self) -> View:
        """Give what the writer knows now. The round must have opened."""
        number, openings = self._number_and_openings()
        return View(
            rules=self._rules,
            seat=self._me,
            round=min(number, self._rules.round_count - 1),
            hand=dearest_first(self._rules, self._hand),
            played=tuple(self._played),
            board=self._board,
            yard_size=self._yard_size,
            events=tuple(self._events),
            hand_sizes=tuple(self._hand_sizes),
            totals=self.totals,
            mover=None if self._is_over else self._mover,
            opening_doubles=openings,
            dice=Dice(chance.luck_key(0, 0, number, len(self._played))),
        )

    def _number_and_openings(self) -> tuple[int, tuple[Tile, ...]]:
        """Tell which round this is. A sheet may start in mid-game."""
        rules = self._rules
        opening = self._played[0]
        number = self._number_as_told() if self._is_double_in_doubt else self._number_of(opening)
        scheduled = scheduled_doubles(rules, number)
        if has_schedule(rules):
            return number, (*scheduled, opening)
        used = {*scheduled, *self._earlier} - {opening}
        return len(self._earlier), (*used, opening)

    def _number_of(self, double: Tile) -> int:
        is_on_way_up = self._rules.rounds == "down-and-up" and DOUBLE_BLANK in self._earlier
        return scheduled_round(self._rules, double, is_on_way_up=is_on_way_up)

    def _number_as_told(self) -> int:
        """Go by the round before, unless a heading shows that some were left out."""
        named = self._named_in_set
        if self._next_number is None:
            return 0 if named is None else self._number_of(named)
        next_double = scheduled_double(self._rules, self._next_number)
        if named is None or named in (self.opening, next_double):
            return self._next_number
        return self._number_of(named)

    @property
    def _named_in_set(self) -> Tile | None:
        return self.named_double if self.named_double in self._rules.tiles else None

    @property
    def _is_double_in_doubt(self) -> bool:
        """Whether the round has its own double, but may have been opened by another."""
        return has_schedule(self._rules) and not is_opening_fixed(self._rules)

    def possible_view(self) -> View | None:
        """Give a view that some deal allows, or None if no deal does."""
        views = [self.view()]
        if self._has_drawn:  # a draw that ends the sheet may have ended its turn, or not
            views.append(replace(views[0], mover=None))
        return next((view for view in views if slots_of(view, {}).filling() is not None), None)

    def could_be_dealt(self) -> bool:
        return self.opening is None or self.possible_view() is not None

    def view_at_own_turn(self) -> View:
        """Go on to the writer's turn, if nothing but unwritten passes comes before it."""
        has_drawn_in_vain = self._has_drawn and self._mover == self._me and not self._own_moves
        if has_drawn_in_vain and self._rules.draw == "one":
            raise CfsimError("What you drew does not fit. Add the others' moves.")
        if self.opening is None:
            raise CfsimError("Its last round has not opened. Add that line.")
        self._begin_turn_of(self._me, "play")
        return self.view()

    def open(self, seat: int | None, double: Tile | None) -> None:
        """Lay the opening double. `seat` is None if it was set aside."""
        if double is None or not double.is_double:
            raise CfsimError("A round opens with a double. Write that line first.")
        if self.opening is not None:
            raise CfsimError(f"The round has opened already, with {self.opening}. Remove one.")
        if (seat is None) != (self._rules.opening == "set-aside"):
            way_out = "Say who laid it" if seat is None else f"Write opening: {double}"
            raise CfsimError(f"These rules open a round in another way. {way_out}.")
        if self._events and all(event.seat != seat for event in self._events):
            raise CfsimError(
                f"Nobody would have drawn for {double} while it was in a hand. Check who drew."
            )
        self._take(seat, double)
        if self._is_double_in_doubt:
            self._require_a_known_round()
            self._require_no_earlier_double()
        self._note(Event(seat, "play", double))
        self._mover = None if seat is None else self._after(seat)

    def _require_a_known_round(self) -> None:
        if any(self.totals) and self._next_number is None and self._named_in_set is None:
            raise CfsimError(
                f"The scores show that the game is under way, and {self.opening} may open any "
                f"round. {_NAME_THE_ROUND}"
            )

    def _require_no_earlier_double(self) -> None:
        number, openings = self._number_and_openings()
        for double in passed_over(self._rules, openings, was_drawn_for=bool(self._events)):
            if double in self._hand:
                raise CfsimError(
                    f"Your {double} would have opened the {scheduled_double(self._rules, number)} "
                    f"round. Is this a later one? {_NAME_THE_ROUND}"
                )

    def view_if_kept(self, seat: int, deed: Deed) -> View | None:
        """Give what the writer knew, if this deed shows that she kept a tile that she could lay."""
        is_over_for_her = seat != self._me or deed.action == "pass"
        if not (self._has_drawn and self._mover == self._me and is_over_for_her):
            return None
        view = self.view()
        return view if view.can_keep else None

    def do(self, seat: int, deed: Deed) -> tuple[View, Move] | None:
        """Follow a deed. For a move of the writer's own, give what she knew, and the move."""
        if self.opening is None and self._rules.opening == "set-aside":
            raise CfsimError("The round's double is not down. First write a line opening: 9-9.")
        if self.opening is None and deed.action != "draw":
            self.open(seat, deed.tile)
            return None
        self._begin_turn_of(seat, deed.action)
        if deed.tile is not None and deed.action == "play":
            known = self.view() if seat == self._me else None
            move = self._play(seat, deed.tile, deed.on)
            return None if known is None else (known, move)
        if deed.action == "pass" and self._has_drawn:
            self._end_turn_after_drawing()
        elif seat == self._me and self._own_moves:
            raise CfsimError(
                f"{self._own_moves[0].tile} fits, so it must be played. Check the hand."
            )
        elif deed.action == "draw":
            self._draw(seat, deed.tile)
        elif self._can_draw:
            yard = counted(self._yard_size, "tile")
            raise CfsimError(f"The yard holds {yard}, so nobody may pass. Write draws.")
        else:
            self._pass(seat)
        return None

    @property
    def _can_draw(self) -> bool:
        if self.opening is None:  # even the reserve is drawn to find the opening double
            return self._yard_size > 0
        return can_draw(self._rules, self._yard_size)

    @property
    def _own_moves(self) -> tuple[Move, ...]:
        return legal_moves(self._rules, self._hand, self._board.playable)

    def _begin_turn_of(self, seat: int, action: Action) -> None:
        """End a turn that drew, and fill in passes that were not written down."""
        must_wait = action == "play" and self._rules.drawn_tile == "wait"
        if self._has_drawn and (seat != self._mover or must_wait):
            self._end_turn_after_drawing()
        while self._mover is not None and self._mover != seat and not self._is_over:
            if self._can_draw or (self._mover == self._me and self._own_moves):
                raise CfsimError(
                    f"The next to play is {self._names[self._mover]}, and not {self._names[seat]}. "
                    "Add the missing line, or check the order of the players."
                )
            self._pass(self._mover)
        if self._is_over:
            raise CfsimError("The round is over. Start the next with a line hand: ...")
        self._mover = seat

    def _play(self, seat: int, tile: Tile, on: int | None) -> Move:
        self._take(seat, tile)
        move = self._move_meant(tile, on)
        self._note(Event.of_move(seat, move, self._board.playable))
        self._end_turn_of(seat)
        return move

    def _move_meant(self, tile: Tile, on: int | None) -> Move:
        board = self._board
        fitting = legal_moves(self._rules, [tile], board.playable)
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
        where = f"on {on}" if fitting else "down"
        raise CfsimError(f"{tile} cannot go {where}: {why}. Check the tiles.")

    def _take(self, seat: int | None, tile: Tile) -> None:
        """Move a tile from a seat's hand to the table."""
        is_mine = seat == self._me
        if tile in self._played:
            raise CfsimError(f"{tile} is on the table already. Check the tile.")
        if (tile in self._hand) != is_mine:
            place = "is not in your hand" if is_mine else "is in your own hand"
            raise CfsimError(f"{tile} {place}. Check the tile, the hand and what you drew.")
        if self._shown.get(tile, seat) != seat:
            raise CfsimError(f"{self._names[self._shown[tile]]} drew {tile}. Check the tile.")
        self._played.append(tile)
        if is_mine:
            self._hand.remove(tile)
        if seat is not None:
            self._hand_sizes[seat] -= 1
            self._is_over = self._hand_sizes[seat] == 0

    def _draw(self, seat: int, tile: Tile | None) -> None:
        if not self._can_draw:
            raise CfsimError("The yard is empty, so nobody can draw. Write passes.")
        if self._has_drawn and self._rules.draw == "one":
            raise CfsimError(
                "A turn draws one tile. Check the turns, or give ",
                Argument("rules", {"draw": "until-fits"}),
                ".",
            )
        if seat == self._me and tile is None:
            raise CfsimError(f"Your own draw needs its tile. Write {self._names[seat]} draws 5-2.")
        if tile in [*self._hand, *self._played, *self._shown]:
            place = "in your own hand" if tile in self._hand else "seen before"
            raise CfsimError(f"{tile} was not in the yard: it was {place}. Check the tile.")
        if tile is not None and seat == self._me:
            self._hand.append(tile)
        elif tile is not None:
            self._shown[tile] = seat
        self._note(Event(seat, "draw", tile, playable=self._board.playable))
        self._hand_sizes[seat] += 1
        self._yard_size -= 1
        if self.opening is None:
            self._end_turn_of(seat)
        else:
            self._has_drawn = True

    def _end_turn_after_drawing(self) -> None:
        assert self._mover is not None
        is_mine = self._mover == self._me
        must_lay = self._rules.drawn_tile == "play"
        if is_mine and must_lay and self._own_moves:
            raise CfsimError(
                f"The {self._own_moves[0].tile} that you drew fits, so it must be played. Add that "
                "line, or give ",
                Argument("rules", {"drawn_tile": "optional"}),
                ".",
            )
        has_no_fit = not self._own_moves if is_mine else must_lay
        if self._rules.draw == "until-fits" and self._can_draw and has_no_fit:
            raise CfsimError(
                f"{self._names[self._mover]} must draw until a tile fits. Add those lines."
            )
        self._end_turn_of(self._mover)

    def _pass(self, seat: int) -> None:
        self._note(Event(seat, "pass", playable=self._board.playable))
        self._end_turn_of(seat)
        twice_round_the_table = self._events[-2 * len(self._names) :]
        is_blocked = all(event.action == "pass" for event in twice_round_the_table)
        self._is_over = is_blocked or self._rules.round_ends == "first-pass"

    def _note(self, event: Event) -> None:
        self._events.append(event)
        self._board = board_after(self._rules, self._board, event)

    def _end_turn_of(self, seat: int) -> None:
        self._mover = self._after(seat)
        self._has_drawn = False

    def _after(self, seat: int) -> int:
        return next_seat(seat, len(self._names))
