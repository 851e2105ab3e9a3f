"""What one player knows. It is a copy: nothing in it leads back to the hidden tiles."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from cfsim.errors import CfsimError
from cfsim.game import chance
from cfsim.game.events import Event, listed_ends
from cfsim.game.round import Round, ends_after, legal_moves, may_keep_drawn, playable_numbers
from cfsim.game.rules import Rules, finish_penalty, ranking
from cfsim.game.tiles import Move, Tile
from cfsim.reporting import from_reports
from cfsim.words import spaced


@dataclass
class Dice:
    """The numbers behind `view.random()` for one turn."""

    key: int = field(default=0, repr=False)
    call: int = 0


@dataclass(frozen=True)
class Facts:
    """What a view answers from, and does not show as it stands. Tuples are by number or by seat."""

    ends: tuple[int, ...]
    hand_sizes: tuple[int, ...]
    totals: tuple[int, ...]
    mover: int | None
    """The seat to move, or None once the game is over."""
    opening_doubles: tuple[Tile, ...]
    """Those that opened the rounds so far."""
    dice: Dice = field(compare=False)


Lacking = tuple[list[frozenset[int]], list[frozenset[int]]]
"""By seat, the numbers ever lacked and those lacked still."""


class Supplier:
    """Gives a view's fields when they are first looked at."""

    __slots__ = ()

    def supply(self, name: str) -> Any:
        """Or `_unseen_tiles`; or `_lacking`, for which None means that the events must tell."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True, repr=False)
class View:
    """The table from one seat. Methods that take `k` speak of the player k seats on: 0 is you."""

    rules: Rules
    seat: int
    round: int
    """Counted from 0."""
    hand: tuple[Tile, ...]
    """Dearest first."""
    played: tuple[Tile, ...]
    foot: int
    """The number of the double whose arms or toes are being filled, or -1."""
    toes_left: int
    yard_size: int
    events: tuple[Event, ...]
    """This round so far. Tiles that others drew are left out, unless they were shown."""
    _facts: Facts

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        """The legal moves, in the order that `greedy` prefers; none when it is another's turn."""
        is_to_move = self._facts.mover == self.seat
        return legal_moves(self.rules, self.hand, self._playable) if is_to_move else ()

    @property
    def can_keep(self) -> bool:
        """Whether its tile was just drawn, and the rules let it play `cfsim.KEEP` instead."""
        if supplier := vars(self).get("_supplier"):
            return bool(supplier.supply("can_keep"))
        return bool(self.moves) and may_keep_drawn(self.rules, self.events, self.seat)

    @cached_property
    def playable(self) -> tuple[int, ...]:
        """The numbers that can be played on, in rising order."""
        return tuple(sorted(self._playable))

    def after(self, move: Move) -> "View":
        """This seat's view once it has made one of its `moves`, before anyone else acts."""
        if not isinstance(move, Move) or move not in self.moves:
            raise CfsimError(
                f"{move!r:.40} is not one of view.moves, so there is no view after it."
            )
        facts = self._facts
        laid = move.tile
        ends, foot, toes_left = ends_after(
            self.rules, facts.ends, self.foot, self.toes_left, move.covers, move.shows
        )
        sizes = tuple(size - (seat == self.seat) for seat, size in enumerate(facts.hand_sizes))
        known = {
            "hand": tuple(tile for tile in self.hand if tile != laid),
            "foot": foot if toes_left else -1,
            "toes_left": toes_left,
            "_facts": replace(facts, ends=tuple(ends), hand_sizes=sizes, mover=self._seat_on(1)),
        }
        return supplied_view(type(self), known, _After(self, move))

    @property
    def players(self) -> int:
        return len(self._facts.hand_sizes)

    @property
    def highest(self) -> int:
        """The highest number in the set."""
        return self.rules.set

    @property
    def toes(self) -> int:
        """How many toes a new chicken foot has."""
        return self.rules.toes

    @property
    def finish_penalty(self) -> int:
        """What going out on a double costs."""
        return finish_penalty(self.rules)

    @property
    def rounds_left(self) -> int:
        """Rounds to come after this one."""
        return self.rules.round_count - self.round - 1

    def cost_of(self, a: int, b: int) -> int:
        return self.rules.cost(self._tile(a, b))

    @property
    def hand_size(self) -> int:
        return len(self.hand)

    @cached_property
    def hand_cost(self) -> int:
        return sum(map(self.rules.cost, self.hand))

    @cached_property
    def doubles_held(self) -> int:
        return sum(tile.is_double for tile in self.hand)

    def holds(self, a: int, b: int) -> bool:
        return self._tile(a, b) in self.hand

    def held(self, n: int) -> int:
        """Tiles in the hand that show n, the one being weighed included."""
        return self._held[_in_set(n, self.rules.set)]

    def open_ends(self, n: int) -> int:
        """Open ends that show n, those that wait for a foot to be filled included."""
        return self._facts.ends[_in_set(n, self.rules.set)]

    def is_unseen(self, a: int, b: int) -> bool:
        return self._tile(a, b) in self._unseen_tiles

    def unseen(self, n: int) -> int:
        """Tiles that show n and are neither played nor in this hand."""
        return self._unseen[_in_set(n, self.rules.set)]

    @property
    def unseen_count(self) -> int:
        return len(self._unseen_tiles)

    @cached_property
    def unseen_cost(self) -> int:
        return sum(map(self.rules.cost, self._unseen_tiles))

    def tiles_of(self, k: int) -> int:
        return self._facts.hand_sizes[self._seat_on(k)]

    def score_of(self, k: int) -> int:
        """Their total from the rounds before this one."""
        return self._facts.totals[self._seat_on(k)]

    @cached_property
    def fewest_opponent_tiles(self) -> int:
        return min(self.tiles_of(k) for k in range(1, self.players))

    def lacks(self, k: int, n: int) -> bool:
        """Whether they drew or passed in this round while n was playable."""
        return _in_set(n, self.rules.set) in self._lacking[0][self._seat_on(k)]

    def still_lacks(self, k: int, n: int) -> bool:
        """Whether they lacked n, and have drawn no tile since that could show it."""
        return _in_set(n, self.rules.set) in self._lacking[1][self._seat_on(k)]

    def replies(self, covers: int, shows: int) -> int:
        """After a legal move: the unseen tiles that the next player may hold and could play."""
        return self._after(covers, shows)[0]

    def follow_ups(self, covers: int, shows: int) -> int:
        """After a legal move: the tiles left in the hand that fit an open end."""
        return self._after(covers, shows)[1]

    def _after(self, covers: int, shows: int) -> tuple[int, int]:
        """Replies and follow-ups. They are kept, because many features ask for them."""
        if (covers, shows) not in self._answers:
            laid = self._tile(covers, shows)
            table = (self._facts.ends, self.foot, self.toes_left)
            ends, foot, toes_left = ends_after(self.rules, *table, covers, shows)
            playable = playable_numbers(ends, foot, toes_left)
            self._answers[covers, shows] = (
                len(self._next_may_hold) - sum(map(playable.isdisjoint, self._next_may_hold)),
                len([t for t in self.hand if (ends[t.high] or ends[t.low]) and t != laid]),
            )
        return self._answers[covers, shows]

    @cached_property
    def _answers(self) -> dict[tuple[int, int], tuple[int, int]]:
        return {}

    @cached_property
    def _next_may_hold(self) -> list[Tile]:
        return [t for t in self._unseen_tiles if self._lacking[1][self._seat_on(1)].isdisjoint(t)]

    def random(self) -> float:
        """Uniform on [0, 1), and the same whenever this game is played again."""
        self._facts.dice.call += 1
        return float(chance.uniform(self._facts.dice.key, self._facts.dice.call - 1))

    @cached_property
    def _playable(self) -> frozenset[int]:
        return playable_numbers(self._facts.ends, self.foot, self.toes_left)

    @cached_property
    def _unseen_tiles(self) -> frozenset[Tile]:
        if supplier := vars(self).get("_supplier"):
            return frozenset(supplier.supply("_unseen_tiles"))
        return frozenset(self.rules.tiles).difference(self.hand, self.played)

    @cached_property
    def _held(self) -> list[int]:
        return self._count_numbers(self.hand)

    @cached_property
    def _unseen(self) -> list[int]:
        return self._count_numbers(tuple(self._unseen_tiles))

    def _count_numbers(self, tiles: Sequence[Tile]) -> list[int]:
        counts = [0] * len(self._facts.ends)
        for high, low in tiles:
            counts[high] += 1
            counts[low] += high != low
        return counts

    @cached_property
    def _lacking(self) -> Lacking:
        if (supplier := vars(self).get("_supplier")) and (known := supplier.supply("_lacking")):
            return known  # type: ignore[no-any-return]
        ever: list[frozenset[int]] = [frozenset()] * self.players
        still = list(ever)
        before = list(ever)  # as it stood before the seat's latest draw
        for index, (seat, action, _, _, playable) in enumerate(self.events):
            if seat is None or not playable:
                continue
            if action == "play":
                if self.rules.drawn_tile != "wait" and self._drew_just_one(seat, index):
                    still[seat] = before[seat] | playable
                continue
            ever[seat] |= playable
            before[seat] = still[seat]
            if action == "pass":
                still[seat] |= playable
            else:
                still[seat] = frozenset() if self._may_have_kept_a_fit(index) else playable
        return ever, still

    def _may_have_kept_a_fit(self, draw: int) -> bool:
        if self.rules.drawn_tile != "optional":
            return self.rules.drawn_tile == "wait"
        following = self.events[draw + 1 : draw + 2]
        return (following[0].seat if following else self._facts.mover) != self.events[draw].seat

    def _drew_just_one(self, seat: int, index: int) -> bool:
        """Whether the play at `index` laid the only tile drawn in its turn."""
        recent = self.events[max(index - 2, 0) : index]
        drew = [e.seat == seat and e.action == "draw" and bool(e.playable) for e in recent]
        return drew in ([True], [False, True])

    def _seat_on(self, k: int) -> int:
        return (self.seat + k) % len(self._facts.hand_sizes)

    def _tile(self, a: int, b: int) -> Tile:
        return _tile_of(a, b, self.rules.set)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name not in self.__dataclass_fields__ or "_supplier" not in vars(self):
                raise AttributeError(
                    f"'View' object has no attribute '{name}'", name=name, obj=self
                )
            value = vars(self)[name] = self._supplier.supply(name)
            return value

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.__dataclass_fields__})

    def _repr_svg_(self) -> str:
        return svg_of(self)

    def __repr__(self) -> str:
        foot = f"; {self.toes_left} to fill on {self.foot}-{self.foot}" if self.toes_left else ""
        others = spaced(self.tiles_of(k) for k in range(1, self.players))
        ends = listed_ends(self._facts.ends)
        return (
            f"round {self.round}, seat {self.seat}: hand {spaced(self.hand)}; "
            f"ends {ends}{foot}; others hold {others}; yard {self.yard_size}"
        )


def supplied_view(kind: type[View], known: dict[str, Any], supplier: Supplier) -> View:
    view = object.__new__(kind)
    vars(view).update(known, _supplier=supplier)
    return view


@dataclass
class _After(Supplier):
    before: View
    move: Move

    def supply(self, name: str) -> Any:
        before = self.before
        move = self.move
        if name == "played":
            return (*before.played, move.tile)
        if name == "events":
            return (
                *before.events,
                Event(before.seat, "play", move.tile, move.covers, before._playable),
            )
        if name == "can_keep":
            return False
        if name == "_lacking":
            supplier = vars(before).get("_supplier")
            return supplier and supplier.supply("_lacking_once_played")
        return getattr(before, name)


def view_from(
    round_: Round, seat: int, openings: Sequence[Tile], totals: tuple[int, ...], luck: int
) -> View:
    mover = None if round_.ending else round_.seat
    sizes = tuple(map(len, round_.hands))
    return View(
        rules=round_.rules,
        seat=seat,
        round=len(openings) - 1,
        hand=tuple(sorted(round_.hands[seat], key=ranking(round_.rules))),
        played=tuple(round_.played),
        foot=round_.foot if round_.toes_left else -1,
        toes_left=round_.toes_left,
        yard_size=len(round_.yard),
        events=round_.events_seen_by(seat),
        _facts=Facts(tuple(round_.ends), sizes, totals, mover, tuple(openings), Dice(luck)),
    )


def facts_of(view: View) -> Facts:
    return view._facts


def unseen_tiles(view: View) -> frozenset[Tile]:
    return view._unseen_tiles


def numbers_lacked(view: View) -> Lacking:
    return view._lacking


def numbers_declined(view: View) -> list[frozenset[int]]:
    """By seat, the numbers that were playable when it laid a tile that was no double.

    Where no play is known, as in a typed position, everybody is taken to have seen these ends.
    """
    if not any(event.action == "play" for event in view.events):
        return [playable_numbers(view._facts.ends, -1, 0)] * view.players
    declined: list[frozenset[int]] = [frozenset()] * view.players
    for seat, _, tile, on, playable in view.events:
        if seat is not None and tile is not None and on is not None and not tile.is_double:
            declined[seat] |= playable
    return declined


def svg_of(view: View) -> str:
    return str(from_reports("dominoes", "position_svg")(view))


@lru_cache(maxsize=2048, typed=True)
def _tile_of(a: int, b: int, highest: int) -> Tile:
    return Tile.of(_in_set(a, highest), _in_set(b, highest))


def _in_set(n: int, highest: int) -> int:
    if not 0 <= n <= highest:
        raise IndexError(f"there is no number {n} in a double-{highest} set")
    return n


def unexplained_ends(ends: Sequence[int], played: Sequence[Tile]) -> list[int]:
    """The ends that none of the tiles `played` can be showing, because some were forgotten."""
    showing = Counter(n for tile in played if not tile.is_double for n in tile)
    return [n for n, count in enumerate(ends) for _ in range(count - showing[n])]


def checked_view(view: object) -> View:
    if not isinstance(view, View):
        raise CfsimError(
            f"A view is needed, not {view!r:.40}. Give game.view() or cfsim.position(...)."
        )
    return view


def with_seed(view: View, seed: int) -> View:
    """Give the same view with other numbers behind `random()`. Seed 0 leaves them as they are."""
    if not seed:
        return view
    facts = view._facts
    return replace(view, _facts=replace(facts, dice=Dice(chance.split(facts.dice.key, seed))))
