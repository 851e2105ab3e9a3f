"""A game as one player wrote it down: her own hand, and the public moves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from cfsim.errors import CfsimError
from cfsim.game import chance
from cfsim.game.events import Event
from cfsim.game.presets import RulesLike, find_rules
from cfsim.game.record import Record
from cfsim.game.round import ends_after, legal_moves, playable_numbers
from cfsim.game.rules import SETS, Rules, ranking
from cfsim.game.tiles import Move, Tile
from cfsim.game.view import Dice, Facts, View, facts_of
from cfsim.notation import scoresheets
from cfsim.notation.rule_files import override
from cfsim.notation.scoresheets import Deed
from cfsim.notation.tiles import parse_numbers, parse_tiles
from cfsim.search.evidence import slots_of
from cfsim.words import counted, listed

MOST_ROUNDS = 100
MOST_LINES = 20_000
_MOST_TITLES = 30
_MOST_PROBLEMS = 5
_HAND_FIRST = "Your hand comes before the moves, as in hand: 9-4 6-6 3-0."


@dataclass
class SeenRound:
    """The round so far. Each deed is checked against all that the writer could see."""

    rules: Rules
    names: Sequence[str]
    me: int
    hand: list[Tile]
    earlier: list[Tile]
    """The opening doubles of the sheet's rounds before this one."""
    totals: tuple[int, ...]
    events: list[Event] = field(default_factory=list)
    played: list[Tile] = field(default_factory=list)
    mover: int | None = None
    has_drawn: bool = False
    is_over: bool = False
    shown: dict[Tile, int] = field(default_factory=dict)
    """The tiles that other players were seen to draw, with their seats."""

    def __post_init__(self) -> None:
        rules = self.rules
        players = len(self.names)
        if len(set(self.hand)) < len(self.hand):
            twice = next(tile for tile in self.hand if self.hand.count(tile) > 1)
            raise CfsimError(f"{twice} is listed twice, and a set has only one. Remove one.")
        if len(self.hand) != (size := rules.tiles_dealt(players)):
            raise CfsimError(
                f"The hand has {counted(len(self.hand), 'tile')}, but {players} players are dealt "
                f"{size} each. Check it, or give --rule hand_size={len(self.hand)}."
            )
        self.sizes = [size] * players
        self.yard = len(rules.tiles) - size * players - (rules.opening == "set-aside")
        self.ends = [0] * (rules.set + 1)
        self.foot = -1
        self.toes_left = 0

    @property
    def playable(self) -> frozenset[int]:
        return playable_numbers(self.ends, self.foot, self.toes_left)

    @property
    def can_draw(self) -> bool:
        return self.yard > (self.rules.yard_reserve if self.played else 0)

    @property
    def own_moves(self) -> tuple[Move, ...]:
        return legal_moves(self.rules, self.hand, self.playable)

    def view(self) -> View:
        rules = self.rules
        opening = self.played[0]
        is_on_way_up = rules.rounds == "down-and-up" and Tile(0, 0) in self.earlier
        number = rules.set + opening.high if is_on_way_up else rules.set - opening.high
        openings = [Tile(abs(rules.set - k), abs(rules.set - k)) for k in range(number)]
        if rules.opening == "highest-held":
            openings = list({*openings, *self.earlier} - {opening})
            number = len(self.earlier)
        dice = Dice(chance.luck_key(0, 0, number, len(self.played)))
        mover = None if self.is_over else self.mover
        return View(
            rules=rules,
            seat=self.me,
            round=min(number, rules.round_count - 1),
            hand=tuple(sorted(self.hand, key=ranking(rules))),
            played=tuple(self.played),
            foot=self.foot if self.toes_left else -1,
            toes_left=self.toes_left,
            yard_size=self.yard,
            events=tuple(self.events),
            _facts=Facts(
                tuple(self.ends), tuple(self.sizes), self.totals, mover, (*openings, opening), dice
            ),
        )

    def possible_view(self) -> View | None:
        """One that some deal allows. A draw that ends the sheet may have ended its turn, or not."""
        views = [self.view()]
        if self.has_drawn and self.mover is not None:
            views.append(replace(views[0], _facts=replace(facts_of(views[0]), mover=None)))
        return next((view for view in views if slots_of(view, {}).filling() is not None), None)

    def open(self, seat: int | None, double: Tile | None) -> None:
        if double is None or not double.is_double:
            raise CfsimError("A round opens with a double. Write that line first.")
        if self.played:
            raise CfsimError(f"The round has opened already, with {self.played[0]}. Remove one.")
        if (seat is None) != (self.rules.opening == "set-aside"):
            way_out = "Say who laid it" if seat is None else f"Write opening: {double}"
            raise CfsimError(f"These rules open a round in another way. {way_out}.")
        if self.events and all(event.seat != seat for event in self.events):
            raise CfsimError(
                f"Nobody would have drawn for {double} while it was in a hand. Check who drew."
            )
        self._take(seat, double)
        self.events.append(Event(seat, "play", double))
        self.foot, self.toes_left = double.high, self.rules.opening_arms
        self.mover = None if seat is None else self._after(seat)

    def begin_turn_of(self, seat: int, action: str = "play") -> None:
        """Ends a turn that drew, and fills in passes that were not written down."""
        if self.has_drawn and (
            seat != self.mover or (action == "play" and self.rules.drawn_tile == "wait")
        ):
            self._end_turn_after_drawing()
        while self.mover not in (None, seat) and not self.is_over:
            assert self.mover is not None
            if self.can_draw or (self.mover == self.me and self.own_moves):
                raise CfsimError(
                    f"It is {self.names[self.mover]}'s turn, and not {self.names[seat]}'s. "
                    "Add the missing line, or check the order of the players."
                )
            self._pass(self.mover)
        if self.is_over:
            raise CfsimError("The round is over. Start the next with a line hand: ...")
        self.mover = seat

    def do(self, seat: int, deed: Deed) -> tuple[View, Move] | None:
        """For a move of her own: what she knew, and the move."""
        if not self.played and self.rules.opening == "set-aside":
            raise CfsimError("The round's double is not down. First write a line opening: 9-9.")
        if not self.played and deed.action != "draw":
            self.open(seat, deed.tile)
            return None
        self.begin_turn_of(seat, deed.action)
        if deed.tile is not None and deed.action == "play":
            return self._play(seat, deed.tile, deed.on)
        if deed.action == "pass" and self.has_drawn:
            self._end_turn_after_drawing()
            return None
        if seat == self.me and self.own_moves:
            raise CfsimError(
                f"{self.own_moves[0].tile} fits, so it must be played. Check the hand."
            )
        if deed.action == "draw":
            self._draw(seat, deed.tile)
        elif self.can_draw:
            raise CfsimError(
                f"The yard holds {counted(self.yard, 'tile')}, so nobody may pass. Write draws."
            )
        else:
            self._pass(seat)
        return None

    def _play(self, seat: int, tile: Tile, on: int | None) -> tuple[View, Move] | None:
        fitting = legal_moves(self.rules, [tile], self.playable)
        moves = [m for m in fitting if on in (None, m.covers)]
        view = seat == self.me and self.view()
        self._take(seat, tile)
        if not moves:
            numbers = listed([str(n) for n in sorted(self.playable)], "or")
            why = f"{self.foot}-{self.foot} still needs {counted(self.toes_left, 'tile')}"
            why = why if self.toes_left else f"the open ends show {numbers}"
            raise CfsimError(
                f"{tile} cannot go {f'on {on}' if fitting else 'down'}: {why}. Check the tiles."
            )
        if len(moves) > 1:
            raise CfsimError(f"{tile} fits two ends. Write {moves[0]} or {moves[1]}.")
        self.events.append(Event(seat, "play", tile, moves[0].covers, self.playable))
        table = self.ends, self.foot, self.toes_left
        self.ends, self.foot, self.toes_left = ends_after(
            self.rules, *table, moves[0].covers, moves[0].shows
        )
        self.mover = self._after(seat)
        self.has_drawn = False
        return (view, moves[0]) if view else None

    def _take(self, seat: int | None, tile: Tile) -> None:
        if tile in self.played:
            raise CfsimError(f"{tile} is on the table already. Check the tile.")
        if (tile in self.hand) != (seat == self.me):
            place = "is not in your hand" if seat == self.me else "is in your own hand"
            raise CfsimError(f"{tile} {place}. Check the tile, the hand and what you drew.")
        if self.shown.get(tile, seat) != seat:
            raise CfsimError(f"{self.names[self.shown[tile]]} drew {tile}. Check the tile.")
        self.played.append(tile)
        self.hand = [each for each in self.hand if each != tile]
        if seat is not None:
            self.sizes[seat] -= 1
            self.is_over = not self.sizes[seat]

    def _draw(self, seat: int, tile: Tile | None) -> None:
        if not self.can_draw:
            raise CfsimError("The yard is empty, so nobody can draw. Write passes.")
        if self.has_drawn and self.rules.draw == "one":
            raise CfsimError(
                "A turn draws one tile. Check the turns, or give --rule draw=until-fits."
            )
        if seat == self.me and tile is None:
            raise CfsimError(f"Your own draw needs its tile. Write {self.names[seat]} draws 5-2.")
        if tile in [*self.hand, *self.played, *self.shown]:
            place = "in your own hand" if tile in self.hand else "seen before"
            raise CfsimError(f"{tile} was not in the yard: it was {place}. Check the tile.")
        if tile is not None and seat == self.me:
            self.hand.append(tile)
        elif tile is not None:
            self.shown[tile] = seat
        self.events.append(Event(seat, "draw", tile, None, self.playable))
        self.sizes[seat], self.yard = self.sizes[seat] + 1, self.yard - 1
        self.mover, self.has_drawn = (seat, True) if self.played else (self._after(seat), False)

    def _end_turn_after_drawing(self) -> None:
        assert self.mover is not None
        is_mine = self.mover == self.me
        must_lay = self.rules.drawn_tile == "play"
        if is_mine and must_lay and self.own_moves:
            raise CfsimError(
                f"The {self.own_moves[0].tile} that you drew fits, so it must be played. Add that "
                "line, or give --rule drawn_tile=optional."
            )
        if (
            self.rules.draw == "until-fits"
            and self.can_draw
            and (not self.own_moves if is_mine else must_lay)
        ):
            raise CfsimError(
                f"{self.names[self.mover]} must draw until a tile fits. Add those lines."
            )
        self.mover = self._after(self.mover)
        self.has_drawn = False

    def _pass(self, seat: int) -> None:
        self.events.append(Event(seat, "pass", playable=self.playable))
        self.mover = self._after(seat)
        latest = self.events[-2 * len(self.names) :]
        is_blocked = all(event.action == "pass" for event in latest)  # twice round the table
        self.is_over = is_blocked or self.rules.round_ends == "first-pass"

    def _after(self, seat: int) -> int:
        return (seat + 1) % len(self.names)


class Sheet:
    """`rules` and `changes` replace and amend the sheet's own, which `rules_named` looks up."""

    def __init__(
        self,
        text: str,
        source: object,
        rules: RulesLike = None,
        changes: Sequence[str] = (),
        rules_named: Callable[[str], Rules] = find_rules,
    ) -> None:
        self._lines = list(scoresheets.numbered_lines(text))
        if len(self._lines) > MOST_LINES:
            raise CfsimError(
                f"{source} is over the limit of {MOST_LINES:,} lines. Is it a scoresheet?"
            )
        self._may_have_title = scoresheets.has_players_heading(text)
        self._source = source
        self._asked = rules
        self._changes = changes
        self._rules_named = rules_named
        self._read(is_checking=False)
        if not self.rounds or not self.rounds[0].played:
            raise CfsimError(
                f"{source} has no moves. After the lines players: ... and hand: ..., write each "
                "turn, as in left 9-9."
            )
        if not all(map(_could_be_dealt, self.rounds)):
            self._read(is_checking=True)

    def _read(self, *, is_checking: bool) -> None:
        """Checking after every line finds the first that no deal allows."""
        self.names: list[str] = []
        self.rounds: list[SeenRound] = []
        self.choices: list[tuple[int, View, Move]] = []
        self.line_of_move: dict[int, int] = {}
        self._written = "standard"
        self._own_changes: list[str] = []
        self._totals: list[int] = []
        self._moves = 0
        self._titles_left = _MOST_TITLES if self._may_have_title else 0
        self._has_begun = False  # whether the players and the rules are settled
        self._is_lost = False  # after a wrong line, the rest of its round is read but not played
        problems: list[str] = []
        for number, line in self._lines:
            try:
                self._take_in(scoresheets.without_comment(line, self.names))
                self.line_of_move.setdefault(self._moves, number)
                if is_checking and self.rounds and not self._is_lost:
                    _require_a_deal(self.rounds[-1])
            except CfsimError as error:
                problems.append(f"line {number} ({line:.40}): {error}")
                self._is_lost = True
                if not self._has_begun or len(problems) == _MOST_PROBLEMS:
                    break
        if problems:
            raise CfsimError(f"{self._source}, " + "\nAlso ".join(problems))

    def _take_in(self, line: str) -> None:
        line = scoresheets.without_round_heading(line, self.names)
        if not line:
            return
        may_be_title = self._may_have_title and not self.names
        kind, rest = scoresheets.heading_of(line, may_be_title=may_be_title) or ("move", line)
        if kind == "move" and not self._has_begun and self._titles_left:
            self._take_title(line)
        elif kind in ("players", "rule") and self._has_begun:
            if kind == "rule" or scoresheets.names_in(rest) != self.names:
                raise CfsimError("That cannot change within a game. Put it before the first hand.")
        elif kind == "players":
            self.names = scoresheets.names_in(rest)
        elif kind == "rule" and "=" in rest:
            self._own_changes += rest.split(",")
        elif kind == "rule":
            self._written = rest
        elif not self.names:
            raise CfsimError(
                "The players come first, in order of play, as in players: me, left, right."
            )
        elif kind == "scores":
            self._take_scores(rest)
        elif kind == "hand":
            self._deal(rest)
        elif not self._has_begun:
            raise CfsimError(_HAND_FIRST)
        elif kind == "opening":
            double = next(iter(parse_tiles(rest, self.rules.set)), None)
            if not self._is_lost:
                self.rounds[-1].open(None, double)
        else:
            self._take_turns(scoresheets.turns_in(line, self.names, self.rules.set))

    def _take_title(self, line: str) -> None:
        self._titles_left -= 1
        scoresheets.check_title(line)
        try:
            scoresheets.turns_in(line, self.names, max(SETS))
        except CfsimError:
            return
        raise CfsimError(_HAND_FIRST)

    def _take_scores(self, text: str) -> None:
        totals = parse_numbers(text, "the scores")
        if len(totals) != len(self.names):
            raise CfsimError(f"Give {len(self.names)} totals, in the order of the players.")
        self._totals = totals
        if self.rounds and not self.rounds[-1].played:
            self.rounds[-1].totals = tuple(totals)

    def _take_turns(self, turns: list[tuple[int, Deed]]) -> None:
        for seat, deed in [] if self._is_lost else turns:
            if deed.action == "play" and self.rounds[-1].played:
                self._moves += 1
            if choice := self.rounds[-1].do(seat, deed):
                self.choices.append((self._moves, *choice))

    def _deal(self, hand: str) -> None:
        if len(self.rounds) == MOST_ROUNDS:
            raise CfsimError(f"A sheet holds at most {MOST_ROUNDS} rounds. Give each game its own.")
        if not self.rounds:
            own = (
                override(self._rules_named(self._written), self._own_changes)
                if self._asked is None
                else find_rules(self._asked)
            )
            self.rules = override(own, self._changes)
            self.me = scoresheets.own_seat(self.names)
            self._has_begun = True
        earlier = [each.played[0] for each in self.rounds if each.played]
        totals = tuple(self._totals or [0] * len(self.names))
        self._totals = []
        tiles = parse_tiles(hand, self.rules.set)
        self.rounds.append(SeenRound(self.rules, self.names, self.me, tiles, earlier, totals))
        self._is_lost = False

    def own_turn(self) -> View:
        """The view at the sheet's end."""
        last = self.rounds[-1]
        try:
            if (
                last.has_drawn
                and last.mover == self.me
                and not last.own_moves
                and last.rules.draw == "one"
            ):
                raise CfsimError("What you drew does not fit. Add the others' moves.")
            if not last.played:
                raise CfsimError("Its last round has not opened. Add that line.")
            last.begin_turn_of(self.me)
        except CfsimError as error:
            raise CfsimError(f"{self._source} does not end at your turn. {error}") from None
        return last.view()

    def as_record(self) -> Record:
        """With made-up hidden tiles, and no scores."""
        from cfsim.search.worlds import Worlds

        views = filter(None, (each.possible_view() for each in self.rounds if each.played))
        rounds = (Worlds(view, slots_of(view, {}), 0).round().record() for view in views)
        return Record(tuple(self.names), self.rules, tuple(rounds))


def _could_be_dealt(round_: SeenRound) -> bool:
    return not round_.played or round_.possible_view() is not None


def _require_a_deal(round_: SeenRound) -> None:
    if not _could_be_dealt(round_):
        raise CfsimError(
            "No deal allows it, given the numbers on which players drew or passed before, and the "
            "tiles that they were seen to draw. Check the draws and passes up to here."
        )
