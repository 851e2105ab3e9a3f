"""One round of a scoresheet: which round of the game it is, and what its writer knew."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from cfsim.errors import Argument, CfsimError
from cfsim.game.events import SeenRound
from cfsim.game.hidden_round import HiddenRound
from cfsim.game.openings import (
    has_schedule,
    is_double_set_aside,
    is_opening_fixed,
    passed_over,
    round_double,
    scheduled_double,
    scheduled_doubles,
    scheduled_round,
)
from cfsim.game.rules import Rules
from cfsim.game.tiles import DOUBLE_BLANK, Move, Tile
from cfsim.game.turns import may_draw_several
from cfsim.game.view import View, with_earlier_rounds
from cfsim.notation.sheet_turns import SheetAction
from cfsim.notation.tiles import refuse_repeats
from cfsim.search.evidence import slots_of
from cfsim.words import counted

_NAME_THE_ROUND = "Name the round above its hand, as in: the 5-5 round."


class RoundStart(NamedTuple):
    """Where in its game a round comes, if that is known from outside the sheet."""

    number: int
    earlier: tuple[Tile, ...]
    """The opening doubles of the earlier rounds."""


class SheetRound:
    """A round of a scoresheet, as far as it has been read. A `HiddenRound` checks its actions.

    `me` is the writer's seat, and `earlier` are the opening doubles of the sheet's earlier rounds.
    `expected_number` is the round's number if none was skipped, or None for the sheet's first.
    """

    def __init__(
        self,
        rules: Rules,
        names: Sequence[str],
        me: int,
        hand: Sequence[Tile],
        earlier: Sequence[Tile],
        totals: tuple[int, ...],
        expected_number: int | None,
    ) -> None:
        refuse_repeats(hand)
        size = rules.tiles_dealt(len(names))
        if len(hand) != size:
            raise CfsimError(
                f"The hand has {counted(len(hand), 'tile')}, but {len(names)} players are dealt "
                f"{size} each. Check it, or give ",
                Argument("rules", {"hand_size": len(hand)}),
                ".",
            )
        self.totals = totals
        self.named_double: Tile | None = None
        """The double that a heading above the round names."""
        self.known_start: RoundStart | None = None
        self.recalled: tuple[SeenRound, ...] = ()
        """The sheet's earlier rounds."""
        self._dealt = hand
        self._rules = rules
        self._earlier = earlier
        self._expected_number = expected_number
        self._round = HiddenRound(rules, names, me, hand)

    @property
    def opening(self) -> Tile | None:
        """The opening double, once it has been played."""
        return self._round.opening

    @property
    def double(self) -> Tile:
        """The double that the round is named after. The round must have opened."""
        number, openings = self._number_and_openings()
        return round_double(self._rules, number, openings[-1])

    def view(self) -> View:
        """Return what the writer knows now. The round must have opened."""
        view = self._round.view(*self._number_and_openings(), self.totals)
        return with_earlier_rounds(view, self.recalled)

    def recalled_after(self) -> tuple[SeenRound, ...]:
        """Give what the writer remembers once this round is over."""
        if self.opening is None:
            return self.recalled
        _, openings = self._number_and_openings()
        return *self.recalled, SeenRound.of(
            self._round.me, self._dealt, self._round.events, openings
        )

    def _number_and_openings(self) -> tuple[int, tuple[Tile, ...]]:
        """Work out which round this is, since a sheet may start in the middle of a game."""
        rules = self._rules
        opening = self._round.played[0]
        if self.known_start:
            return self.known_start.number, (*self.known_start.earlier, opening)
        number = self._stated_number() if self._is_opening_ambiguous else self._number_of(opening)
        scheduled = scheduled_doubles(rules, number)
        if has_schedule(rules):
            return number, (*scheduled, opening)
        used = {*scheduled, *self._earlier} - {opening}
        return len(self._earlier), (*used, opening)

    def _number_of(self, double: Tile) -> int:
        is_on_way_up = self._rules.rounds == "down-and-up" and DOUBLE_BLANK in self._earlier
        return scheduled_round(self._rules, double, is_on_way_up=is_on_way_up)

    def _stated_number(self) -> int:
        """Count on from the previous round, unless a heading shows that rounds were skipped."""
        named = self._named_in_set
        if self._expected_number is None:
            return 0 if named is None else self._number_of(named)
        expected_double = scheduled_double(self._rules, self._expected_number)
        if named is None or named in (self.opening, expected_double):
            return self._expected_number
        return self._number_of(named)

    @property
    def _named_in_set(self) -> Tile | None:
        return self.named_double if self.named_double in self._rules.tiles else None

    @property
    def _is_opening_ambiguous(self) -> bool:
        """Whether the round has its own double, but may have been opened by another."""
        return has_schedule(self._rules) and not is_opening_fixed(self._rules)

    def possible_view(self) -> View | None:
        """Return a view that is consistent with some deal, or None if there is no such deal."""
        views = [self.view()]
        if self._round.has_drawn:  # a draw at the end of the sheet may have ended its turn, or not
            views.append(replace(views[0], mover=None))
        return next((view for view in views if slots_of(view, {}).filling() is not None), None)

    def could_be_dealt(self) -> bool:
        return self.opening is None or self.possible_view() is not None

    @property
    def _has_writer_just_drawn(self) -> bool:
        return self._round.has_drawn and self._round.mover == self._round.me

    def view_at_own_turn(self) -> View:
        """Advance to the writer's turn, if only unwritten passes come before it."""
        can_play = bool(self._round.own_moves)
        if self._has_writer_just_drawn and not can_play and not may_draw_several(self._rules):
            raise CfsimError("The tile that you drew does not fit. Add the other players' moves.")
        if self.opening is None:
            raise CfsimError("Its last round has no opening double. Add that line.")
        self._round.start_turn(self._round.me, "play" if can_play else "draw")
        return self.view()

    def open(self, seat: int | None, double: Tile | None) -> None:
        """Play the opening double. `seat` is None if it was set aside."""
        was_drawn_for = bool(self._round.events)
        self._round.open(seat, double)
        if self._is_opening_ambiguous:
            self._require_a_known_round()
            self._require_no_earlier_double(was_drawn_for=was_drawn_for)

    def _require_a_known_round(self) -> None:
        is_known = self.known_start or self._named_in_set or self._expected_number is not None
        if any(self.totals) and not is_known:
            raise CfsimError(
                f"The scores show that the game is under way, and {self.opening} may open any "
                f"round. {_NAME_THE_ROUND}"
            )

    def _require_no_earlier_double(self, *, was_drawn_for: bool) -> None:
        number, openings = self._number_and_openings()
        for double in passed_over(self._rules, openings, was_drawn_for=was_drawn_for):
            if double in self._round.hand:
                raise CfsimError(
                    f"Your {double} would have opened the {scheduled_double(self._rules, number)} "
                    f"round. Is this a later one? {_NAME_THE_ROUND}"
                )

    def view_if_kept(self, seat: int, written: SheetAction) -> View | None:
        """Return the writer's view, if this action shows that they kept a playable drawn tile."""
        ends_writers_turn = seat != self._round.me or written.action == "pass"
        if not (self._has_writer_just_drawn and ends_writers_turn):
            return None
        view = self.view()
        return view if view.can_keep else None

    def apply(self, seat: int, written: SheetAction) -> tuple[View, Move] | None:
        """Apply an action. If the writer played a tile, return their view and the move."""
        if self.opening is None and is_double_set_aside(self._rules):
            raise CfsimError("The opening double is missing. First write a line like opening: 9-9.")
        if written.action == "draw":
            self._round.draw(seat, written.tile)
        elif self.opening is None:
            self.open(seat, written.tile)
        elif written.tile is None:
            self._round.pass_turn(seat)
        else:
            self._round.start_turn(seat, "play")
            before = self.view() if seat == self._round.me else None
            move = self._round.play(seat, written.tile, written.on)
            return None if before is None else (before, move)
        return None
