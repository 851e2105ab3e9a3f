"""One round: the opening, the turns, the ending and the score."""

import copy
from collections.abc import Collection, Iterable, Sequence
from itertools import filterfalse

from cfsim.errors import CfsimError
from cfsim.game.events import Event, RoundRecord, Score
from cfsim.game.rules import Rules, ranking
from cfsim.game.tiles import DOUBLE_BLANK, KEEP, Move, Tile
from cfsim.words import spaced


def playable_numbers(ends: Sequence[int], foot: int, toes_left: int) -> frozenset[int]:
    """Arms and toes come first; otherwise any open end will do."""
    if toes_left:
        return frozenset([foot])
    return frozenset(number for number, count in enumerate(ends) if count)


def legal_moves(rules: Rules, hand: Iterable[Tile], playable: frozenset[int]) -> tuple[Move, ...]:
    """Each tile on each number that it fits: dearest tile first, higher number first."""
    fitting = sorted(filterfalse(playable.isdisjoint, hand), key=ranking(rules))
    return tuple(
        Move(high, low, rules.cost(tile), high == low, covers, high + low - covers)
        for tile in fitting
        for high, low in [tile]
        for covers in (tile[:1] if high == low else tile)
        if covers in playable
    )


def effect_of_laying(
    toes: int, foot: int, toes_left: int, covers: int, shows: int
) -> tuple[int, int, int, int]:
    """How many ends a tile closes and opens, and then the foot and its toes left."""
    closed = 0 if toes_left else 1
    if covers == shows:
        return closed, 0, covers, toes
    return closed, 1, foot, max(toes_left - 1, 0)


def ends_after(
    rules: Rules, ends: Sequence[int], foot: int, toes_left: int, covers: int, shows: int
) -> tuple[list[int], int, int]:
    """The ends, the foot and its toes left, once a tile is laid."""
    closed, opened, foot, toes_left = effect_of_laying(rules.toes, foot, toes_left, covers, shows)
    ends = list(ends)
    ends[covers] -= closed
    ends[shows] += opened
    return ends, foot, toes_left


def may_keep_drawn(rules: Rules, events: Sequence[Event], seat: int) -> bool:
    """For the seat to move: whether its tile was just drawn, and need not be laid."""
    if rules.drawn_tile != "optional" or not events:
        return False
    return events[-1][:2] == (seat, "draw") and bool(events[-1].playable)


class Round:
    """A round in play. Draws and passes are forced, so it waits only for tiles to be laid."""

    def __init__(self, rules: Rules, hands: Iterable[Iterable[Tile]], yard: Iterable[Tile]) -> None:
        self.rules = rules
        self.hands = [list(hand) for hand in hands]
        self.yard = list(yard)
        self.dealt = tuple(map(tuple, self.hands)), tuple(self.yard)
        self.ends = [0] * (rules.set + 1)  # how many open ends show each number
        self.foot, self.toes_left = -1, 0  # the double being filled, and its empty arms or toes
        self.playable: frozenset[int] = frozenset()
        self.played: list[Tile] = []
        self.events: list[Event] = []
        self.seat = 0
        self.ending: str | None = None
        self._moves: tuple[Move, ...] | None = None

    @classmethod
    def deal(
        cls, rules: Rules, players: int, deck: Sequence[Tile], doubles: Collection[Tile]
    ) -> "Round":
        """Deal a shuffled set. `doubles` are those that may open the round."""
        if rules.opening == "set-aside":
            deck = [tile for tile in deck if tile not in doubles]
        size = rules.tiles_dealt(players)
        hands = [deck[seat * size : (seat + 1) * size] for seat in range(players)]
        return cls(rules, hands, deck[players * size :])

    def open(self, doubles: Collection[Tile], first_seat: int) -> None:
        """Find the highest of `doubles` and lay it. Any drawing starts with `first_seat`."""
        if self.rules.opening == "set-aside":
            self._lay_opening(None, max(doubles))
            self._give_turn(first_seat)
            return
        seat = first_seat
        while not (held := self._holders(doubles)):
            self._draw(seat)
            seat = self._after(seat)
        while self.rules.opening == "draw-together" and seat != first_seat and self.can_draw:
            self._draw(seat)
            seat = self._after(seat)
        double, holder = max(held)
        self.hands[holder].remove(double)
        self._lay_opening(holder, double)
        self._give_turn(self._after(holder))

    def take_up(self, events: Iterable[Event], played: Iterable[Tile], seat: int) -> None:
        """Make the present hands and yard those of a round that has had these events."""
        self.events = list(events)
        self.played = list(played)
        self.seat = seat
        hands = [list(hand) for hand in self.hands]
        yard = list(self.yard)
        for who, action, tile, _, _ in reversed(self.events):
            if who is not None and tile is not None and action == "play":
                hands[who].append(tile)
            elif who is not None and tile is not None:
                hands[who].remove(tile)
                yard.insert(0, tile)
        self.dealt = tuple(map(tuple, hands)), tuple(yard)

    def _holders(self, tiles: Collection[Tile]) -> list[tuple[Tile, int]]:
        return [(t, seat) for seat, hand in enumerate(self.hands) for t in hand if t in tiles]

    def _lay_opening(self, seat: int | None, double: Tile) -> None:
        self.events.append(Event(seat, "play", double))
        self.played.append(double)
        self.set_ends(self.ends, double.high, self.rules.opening_arms)

    def set_ends(self, ends: Sequence[int], foot: int, toes_left: int) -> None:
        self.ends = list(ends)
        self.foot = foot
        self.toes_left = toes_left
        self.playable = playable_numbers(ends, foot, toes_left)

    @property
    def can_draw(self) -> bool:
        return len(self.yard) > self.rules.yard_reserve

    @property
    def moves(self) -> tuple[Move, ...]:
        if self._moves is None:
            hand = () if self.ending else self.hands[self.seat]
            self._moves = legal_moves(self.rules, hand, self.playable)
        return self._moves

    @property
    def can_keep(self) -> bool:
        return not self.ending and may_keep_drawn(self.rules, self.events, self.seat)

    def move(self, tile: Tile | None, on: int) -> Move:
        for move in self.moves:
            if (move.tile, move.covers) == (tile, on):
                return move
        raise CfsimError(f"{tile} on {on} is not legal where it is played")

    def play(self, move: Move) -> None:
        """Lay a tile for the seat to move, and go on to the next seat that has one to lay."""
        if move == KEEP and self.can_keep:
            self._give_turn(self._after(self.seat))
            return
        if move not in (moves := self.moves):
            raise CfsimError(f"{move!r} is not a legal move. Choose from {list(moves)}.")
        self.events.append(Event(self.seat, "play", move.tile, move.covers, self.playable))
        self.hands[self.seat].remove(move.tile)
        self.played.append(move.tile)
        table = self.ends, self.foot, self.toes_left
        self.set_ends(*ends_after(self.rules, *table, move.covers, move.shows))
        self._give_turn(self._after(self.seat))

    def _give_turn(self, seat: int) -> None:
        self.seat = seat
        self._moves = None
        if not all(self.hands):
            self.ending = "out"
        while not self.ending:
            if self._is_blocked():
                self.ending = "blocked"
            elif self._fits(self.hands[self.seat]) or self._draw_or_pass():
                return
            else:
                self.seat = self._after(self.seat)

    def _draw_or_pass(self) -> bool:
        """The turn of a player who cannot play. True if it brings a tile to play now."""
        if not self.can_draw:
            self.events.append(Event(self.seat, "pass", playable=self.playable))
            if self.rules.round_ends == "first-pass":
                self.ending = "blocked"
            return False
        hand = self.hands[self.seat]
        self._draw(self.seat)
        while self.rules.draw == "until-fits" and self.can_draw and not self._fits(hand):
            self._draw(self.seat)
        return self.rules.drawn_tile != "wait" and self._fits(hand)

    def _is_blocked(self) -> bool:
        dead_yard = self.rules.round_ends == "dead-table" and not self._fits(self.yard)
        return (dead_yard or not self.can_draw) and not any(map(self._fits, self.hands))

    def _fits(self, tiles: Iterable[Tile]) -> bool:
        return not all(map(self.playable.isdisjoint, tiles))

    def _draw(self, seat: int) -> None:
        tile = self.yard.pop(0)
        self.hands[seat].append(tile)
        self.events.append(Event(seat, "draw", tile, playable=self.playable))

    def _after(self, seat: int) -> int:
        return (seat + 1) % len(self.hands)

    def score(self, seat: int) -> Score:
        hand = self.hands[seat]
        return Score(
            pips=sum(self.rules.cost(tile) for tile in hand if tile != DOUBLE_BLANK),
            double_blank=self.rules.double_blank if DOUBLE_BLANK in hand else 0,
            double_finish=self.rules.double_finish if self.finished_on_double(seat) else 0,
        )

    def finished_on_double(self, seat: int) -> bool:
        """Whether the penalty for a last double falls on `seat`."""
        plays = (event for event in reversed(self.events) if event.action == "play")
        last = next(plays, None)
        if last is None or last.seat != seat or not self.played[-1].is_double:
            return False
        charged_on = self.rules.double_finish_on
        return charged_on == "last-tile-played" or (
            charged_on == "going-out" and self.ending == "out"
        )

    def events_seen_by(self, seat: int) -> tuple[Event, ...]:
        return tuple(
            Event(e.seat, "draw", None, None, e.playable)
            if e.action == "draw" and e.seat != seat
            else e
            for e in self.events
        )

    def record(self) -> RoundRecord:
        seats = range(len(self.hands) if self.ending else 0)
        scores = tuple(sum(self.score(seat)) for seat in seats)
        return RoundRecord(*self.dealt, tuple(self.events), scores, self.ending)

    def copy(self) -> "Round":
        twin = copy.copy(self)
        twin.hands = [list(hand) for hand in self.hands]
        twin.yard = list(self.yard)
        twin.ends = list(self.ends)
        twin.played = list(self.played)
        twin.events = list(self.events)
        return twin

    def __repr__(self) -> str:
        hands = " | ".join(spaced(hand) for hand in self.hands)
        return f"<Round: {self.ending or f'seat {self.seat} to move'}; hands {hands}>"


def opening_doubles(rules: Rules, earlier: Sequence[Tile]) -> list[Tile]:
    """The doubles that may open the next round, given those that opened the `earlier` ones."""
    if rules.opening != "highest-held":
        number = abs(rules.set - len(earlier))
        return [Tile(number, number)]
    used = earlier if len(earlier) <= rules.set else earlier[rules.set + 1 :]
    return [Tile(n, n) for n in range(rules.set + 1) if Tile(n, n) not in used]
