"""Reading a scoresheet line by line, and reporting the lines that are wrong."""

from collections.abc import Callable, Iterable, Sequence

from cfsim.advice.sheet_rounds import RoundStart, SheetRound
from cfsim.errors import CfsimError
from cfsim.game.record import Decision
from cfsim.game.rules import SETS, Rules
from cfsim.game.tiles import KEEP, Tile
from cfsim.notation import scoresheets
from cfsim.notation.sheet_players import names_in, own_seat, scores_in
from cfsim.notation.sheet_turns import SheetAction, turns_in
from cfsim.notation.tiles import parse_tiles

MOST_ROUNDS = 100
_MOST_TITLES = 30
_MOST_PROBLEMS = 20
_HAND_FIRST = "Your hand comes before the moves, as in hand: 9-4 6-6 3-0."


class SheetReader:
    """One pass over a sheet.

    `rules_for` is given the name of the sheet's rules, which may be empty, and its changes to them.
    """

    def __init__(
        self,
        rules_for: Callable[[str, Sequence[str]], Rules],
        start: RoundStart | None,
        *,
        may_have_title: bool,
    ) -> None:
        self.names: list[str] = []
        self.rules = Rules()
        self.me = 0
        self.rounds: list[SheetRound] = []
        self.own_moves: list[Decision] = []
        self.line_of_move: dict[int, int] = {}
        self.totals_before: dict[int, tuple[int, ...]] = {}
        """The totals that the sheet gives, by the index of the round that follows them."""
        self._rules_for = rules_for
        self._start = start
        self._rules_name = ""
        self._rule_changes: list[str] = []
        self._totals: list[int] = []
        self._moves = 0
        self._named_double: Tile | None = None  # the next round's double, if a heading named it
        self._may_have_title = may_have_title
        self._titles_left = _MOST_TITLES if may_have_title else 0
        self._has_begun = False  # whether the players and the rules are settled
        self._has_error = False  # after a wrong line, the rest of its round is read but not played

    def read(
        self, lines: Iterable[tuple[int, str]], *, checked_round: int | None
    ) -> list[CfsimError]:
        """Read the numbered lines, and list the first few problems.

        After every line of `checked_round`, it asks whether some deal allows it, which is slow.
        """
        problems = []
        for number, line in lines:
            try:
                moves_before = self._moves
                self._read_line(scoresheets.without_comment(line, self.names))
                self.line_of_move |= dict.fromkeys(range(moves_before + 1, self._moves + 1), number)
                if checked_round == len(self.rounds) - 1:
                    self._require_a_deal()
            except CfsimError as error:
                problems.append(CfsimError(f"line {number} ({line:.40}): ", error))
                self._has_error = True
                if not self._has_begun or len(problems) == _MOST_PROBLEMS:
                    break
        return problems

    def _require_a_deal(self) -> None:
        if self.rounds and not self._has_error and not self.rounds[-1].could_be_dealt():
            raise CfsimError(
                "No deal allows this, given the numbers on which players drew or passed, and "
                "the tiles that they were seen to draw. Check the draws and passes up to here."
            )

    def _read_line(self, line: str) -> None:
        named = scoresheets.double_in_round_heading(line, self.names)
        if named and self.rounds and self.rounds[-1].opening is None:
            self.rounds[-1].named_double = named
        elif named:
            self._named_double = named
        line = scoresheets.without_round_heading(line, self.names)
        if not line:
            return
        may_be_title = self._may_have_title and not self.names
        kind, rest = scoresheets.heading_of(line, may_be_title=may_be_title) or ("move", line)
        if kind == "move" and not self._has_begun and self._titles_left:
            self._read_title(line)
        elif kind in ("players", "rule") and self._has_begun:
            if kind == "rule" or names_in(rest) != self.names:
                raise CfsimError("This cannot change during a game. Put it above the first hand.")
        elif kind == "players":
            self.names = names_in(rest)
        elif kind == "rule":
            self._read_rules(rest)
        elif not self.names:
            raise CfsimError(
                "The players come first, in order of play, as in players: me, left, right."
            )
        elif kind == "scores":
            self._read_scores(rest)
        elif kind == "hand":
            self._deal(rest)
        elif not self._has_begun:
            raise CfsimError(_HAND_FIRST)
        elif kind == "opening":
            double = next(iter(parse_tiles(rest, self.rules.set)), None)
            if not self._has_error:
                self.rounds[-1].open(None, double)
        else:
            self._read_turns(turns_in(line, self.names, self.rules.set))

    def _read_title(self, line: str) -> None:
        """Skip a line above the first hand, unless it reads as a setting or as a move."""
        self._titles_left -= 1
        scoresheets.check_title(line)
        try:
            turns_in(line, self.names, max(SETS))
        except CfsimError:
            return
        raise CfsimError(_HAND_FIRST)

    def _read_rules(self, text: str) -> None:
        name, changes = scoresheets.rules_in(text)
        if not name and not changes:
            raise CfsimError("Put the rules after the colon, as in rules: family or rule: toes=2.")
        self._rules_name = name or self._rules_name
        self._rule_changes += changes

    def _read_scores(self, text: str) -> None:
        totals = scores_in(text, self.names)
        if len(totals) != len(self.names):
            raise CfsimError(f"Give {len(self.names)} totals, in the order of the players.")
        self._totals = totals
        has_opened = bool(self.rounds) and self.rounds[-1].opening is not None
        finished = len(self.rounds) if has_opened else max(len(self.rounds) - 1, 0)
        self.totals_before[finished] = tuple(totals)
        if self.rounds and self.rounds[-1].opening is None:
            self.rounds[-1].totals = tuple(totals)

    def _read_turns(self, turns: list[tuple[int, SheetAction]]) -> None:
        if self._has_error:
            return
        round_ = self.rounds[-1]
        place = len([each for each in self.rounds[:-1] if each.opening is not None])
        for seat, written in turns:
            kept_in = round_.view_if_kept(seat, written)
            if kept_in is not None:
                self.own_moves.append(Decision(self._moves + 1, place, kept_in, KEEP))
            if written.action == "play" and round_.opening is not None:
                self._moves += 1
            own = round_.apply(seat, written)
            if own is not None:
                self.own_moves.append(Decision(self._moves, place, *own))

    def _deal(self, hand: str) -> None:
        if len(self.rounds) == MOST_ROUNDS:
            raise CfsimError(f"A sheet holds at most {MOST_ROUNDS} rounds. Use one for each game.")
        if not self.rounds:
            self.rules = self._rules_for(self._rules_name, self._rule_changes)
            self.me = own_seat(self.names)
            self._has_begun = True
        earlier = [each.opening for each in self.rounds if each.opening is not None]
        totals = tuple(self._totals or [0] * len(self.names))
        self._totals = []
        tiles = parse_tiles(hand, self.rules.set)
        number = self._next_number()
        round_ = SheetRound(self.rules, self.names, self.me, tiles, earlier, totals, number)
        round_.named_double = self._named_double
        round_.known_start = None if self.rounds else self._start
        round_.recalled = self.rounds[-1].recalled_after() if self.rounds else ()
        self._named_double = None
        self.rounds.append(round_)
        self._has_error = False

    def _next_number(self) -> int | None:
        """Give the number of the round after the last, if the sheet has a last."""
        if self.rounds and self.rounds[-1].opening is not None:
            return (self.rounds[-1].view().round + 1) % self.rules.round_count
        return None
