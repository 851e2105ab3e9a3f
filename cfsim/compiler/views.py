"""The view and its moves, as a compiled function sees them."""

import inspect
from collections.abc import Callable, Hashable, Iterator
from functools import cache, partial

import numpy as np

from cfsim.compiler.attributes import HasAttributes, Native
from cfsim.compiler.choosing import UnorderedError, best_move_in, legal_choice, symbolic_move
from cfsim.compiler.events import symbolic_event
from cfsim.compiler.flow import SIMPLIFY, RefusalError, both, flow
from cfsim.compiler.lists import Items
from cfsim.compiler.lookups import Listed
from cfsim.compiler.loops import Sequenced
from cfsim.compiler.operators import plainly
from cfsim.compiler.ordering import Searchable
from cfsim.compiler.rows import Rows
from cfsim.compiler.values import (
    Cases,
    Comparison,
    Entry,
    Value,
    as_num,
    is_symbolic,
    number,
    whole_number_in,
)
from cfsim.compiler.view_tables import LaneRow, TableForAllMoves
from cfsim.engine.moves import LaneMoves
from cfsim.engine.tileset import TileSet
from cfsim.engine.view import (
    LaneView,
    each_event,
    each_played,
    each_tile_in,
    event_count,
    latest_first,
    most_events,
)
from cfsim.game import chance
from cfsim.game.round import legal_moves
from cfsim.game.rules import Rules, total_cost
from cfsim.game.tiles import Move, Tile
from cfsim.game.view import View
from cfsim.simd.lanes import Number

_LISTS = "hand", "played", "moves", "events"
_SIZE_OF_A_GATHER = 40
_SIZE_OF_A_DRAW = 150  # by `view.random()`
_FURTHEST_SEAT = 2**31  # seats from the player; Python accepts any int, and wraps round
_LARGEST_HALF = 31  # that `chance.first_call` has room for
_MOST_PACKED = 22  # moves; the rare turn with more is left to Python
ONLY_IN_PYTHON = frozenset(
    [
        "board",
        "hand_sizes",
        "mover",
        "opening_doubles",
        "totals",
        "unseen_tiles",
    ]
)
"""Attributes that a view has for cfsim's own use, and that compiled code cannot read."""


class Chance:
    """Counts the calls to `view.random()`."""

    def __init__(self) -> None:
        self.calls: Number = 0

    def start_on(self, move: Move) -> None:
        """Count from the first call that belongs to this move."""
        high, low, covers = (
            whole_number_in(half, 0, _LARGEST_HALF) for half in (move.high, move.low, move.covers)
        )
        self.calls = chance.first_call(high, low, covers)

    def next_call(self) -> Number:
        flow().note_effect(born=0)
        call = self.calls
        self.calls = self.calls + flow().live
        return call


class SymbolicView(HasAttributes):
    """A `View` of every lane at once.

    `rules` is None for a built-in, whose code must hold for any costs of tiles.
    """

    def __init__(self, view: LaneView, rules: Rules | None, luck: Chance) -> None:
        self.lanes = view
        self._known = rules
        self._luck = luck
        self._attributes: dict[str, Value] = {}
        self._tables = {name: TableForAllMoves() for name in _LISTS}
        # These two know an argument by its id, so they keep it beside the answer.
        self._answers: dict[Hashable, tuple[Value, dict[str, Value]]] = {}
        self._afters: dict[int, tuple[SymbolicView, Value]] = {}

    def attribute(self, name: str) -> Value:
        if name == "events":
            flow().fail(event_count(self.lanes) > most_events(self.lanes))
        if name not in self._attributes:
            self._attributes[name] = self._new_attribute(name)
        return self._attributes[name]

    def _new_attribute(self, name: str) -> Value:
        if name in (*_LISTS, "playable", "rules"):
            return getattr(self, f"_{name}")()
        if name in ("after", "random"):
            return Native(getattr(self, f"_{name}"))
        if name in ONLY_IN_PYTHON or name.startswith("_"):
            raise RefusalError(
                f"view.{name}", "Use only the attributes that help(cfsim.View) lists."
            )
        if not hasattr(LaneView, name):
            flow().throw()
        if inspect.isfunction(getattr(LaneView, name)):
            return Native(partial(self._ask, name))
        lanes = getattr(self.lanes, name)
        if name.endswith("_cost") and self._known:
            lanes = lanes.within(0, total_cost(self._known))
        return number(lanes, bool if name == "can_keep" else int)

    def _ask(self, name: str, *arguments: Value, **keywords: Value) -> Value:
        """Call one of the view's methods that take seats and numbers."""
        signature = _signature_of(name)
        try:
            given = signature.bind(None, *arguments, **keywords).arguments
        except TypeError:
            flow().throw()
        del given["self"]
        if name == "cost_of" and any(map(_may_be_numpy_int, given.values())):
            raise RefusalError("cost_of() on numpy integers", "Wrap them in int(...).")
        checked = self._checked(given)
        key = (name, *(id(value) if is_symbolic(value) else (value,) for value in given.values()))
        if key not in self._answers:
            flow().size += self.lanes.highest**2
            lanes = getattr(self.lanes, name)(*checked)
            self._answers[key] = number(lanes, signature.return_annotation), given
        answer, _ = self._answers[key]
        return answer

    def _checked(self, given: dict[str, Value]) -> list[Number]:
        """Return a method's arguments as ints. Lanes fault if a number is not in the set."""
        # The same lanes for the same value, so that the view can recognise a double.
        by_id = {}
        if "k" in given:
            by_id[id(given["k"])] = whole_number_in(given["k"], -_FURTHEST_SEAT, _FURTHEST_SEAT)
        for parameter, value in given.items():
            if parameter != "k":
                by_id[id(value)] = whole_number_in(value, 0, self.lanes.highest)
        return [by_id[id(value)] for value in given.values()]

    def _random(self) -> Value:
        flow().size += _SIZE_OF_A_DRAW
        return number(self.lanes.random(self._luck.next_call()), float)

    def _known_rules(self) -> Rules:
        assert self._known is not None, "a built-in must not list tiles"
        return self._known

    def _every_tile(
        self, tiles: TileSet, unknown_order: RefusalError | None = None
    ) -> Iterator[Entry]:
        for rank, tile in enumerate(self._known_rules().tiles):
            yield Entry(tiles.has(rank), tile, unknown_order)

    def _tiles(
        self,
        name: str,
        tiles: TileSet,
        rows: Callable[[], Iterator[LaneRow]],
        unrolled: Callable[[], Iterator[Entry]],
    ) -> Rows:
        def in_memory() -> Sequenced:
            return self._tables[name].rows(rows, len(self._known_rules().tiles), _tile_of)

        return Rows(tuple, in_memory, number(tiles.size, int), unrolled)

    def _hand(self) -> Rows:
        hand = self.lanes.hand
        rows = partial(each_tile_in, self.lanes, hand)
        return self._tiles("hand", hand, rows, partial(self._every_tile, hand))

    def _played(self) -> Rows:
        flow().notes.add("played")
        played = self.lanes.played

        def unrolled() -> Iterator[Entry]:
            if not flow().plan.orders_played:
                unknown_order = RefusalError(
                    "the order of view.played", SIMPLIFY, orders_played=True
                )
                yield from self._every_tile(played, unknown_order)
                return
            for back, halves in reversed(list(enumerate(latest_first(self.lanes)))):
                flow().size += _SIZE_OF_A_GATHER
                yield Entry(played.size > back, _tile_of(*halves))

        return self._tiles("played", played, partial(each_played, self.lanes), unrolled)

    def _events(self) -> Rows:
        lanes = self.lanes
        if lanes.moves is None:
            raise RefusalError("the events of view.after(move)", "Read view.events instead.")
        if flow().plan.loops == "short":
            raise RefusalError("view.events", SIMPLIFY, loops="real")
        flow().notes.add("events")
        rows = partial(each_event, lanes)
        decoded = partial(symbolic_event, lanes, len(self._known_rules().tiles))
        made = self._tables["events"].rows(rows, most_events(lanes), decoded)
        return Rows(tuple, lambda: made, number(event_count(lanes), int))

    def _playable(self) -> Items:
        numbers = range(self.lanes.highest + 1)
        return Items(tuple, (Entry(self.lanes.playable & 1 << n != 0, n) for n in numbers))

    def _moves(self) -> Value:
        if self.lanes.moves is None:
            return ()
        return _Moves(self.lanes.moves, self._known_rules(), self._tables["moves"])

    def _rules(self) -> Rules:
        flow().notes.add("rules")
        return self._known_rules()

    def _after(self, move: Value) -> Value:
        if isinstance(move, Cases | Listed):
            return plainly(self._after, move)
        choice = legal_choice(self.lanes.moves, move)
        if id(move) not in self._afters:
            lanes = self.lanes.after(choice)
            self._afters[id(move)] = SymbolicView(lanes, self._known, self._luck), move
        after, _ = self._afters[id(move)]
        return after


def _may_be_numpy_int(value: Value) -> bool:
    found = as_num(value)
    return found is not None and np.int64 in found.types


def _tile_of(high: Number, low: Number) -> Tile:
    return Tile._make([number(high, int), number(low, int)])


@cache
def _signature_of(name: str) -> inspect.Signature:
    return inspect.signature(getattr(View, name))


class _Moves(Searchable):
    """The legal moves of every lane, as `view.moves` gives them."""

    def __init__(self, moves: LaneMoves, rules: Rules, table: TableForAllMoves) -> None:
        def rows() -> Iterator[LaneRow]:
            return ((is_move, tile, on_high) for tile, on_high, is_move in moves.each_move())

        def decoded(tile: Number, on_high: Number) -> Move:
            return symbolic_move(moves, rules, tile, on_high != 0)

        in_memory = partial(table.rows, rows, 2 * len(rules.tiles), decoded)
        super().__init__(tuple, in_memory, number(moves.count, int), self._every_move)
        self._moves = moves
        self._rules = rules

    def _every_move(self) -> Iterator[Entry]:
        flow().notes.add("moves")
        if flow().plan.packs_moves:
            *first, (_, _, has_more) = self._moves.first_moves(_MOST_PACKED + 1)
            flow().fail(has_more)
            for tile, on_high, is_move in first:
                yield Entry(is_move, symbolic_move(self._moves, self._rules, tile, on_high))
            return
        fits = [self._moves.playable & 1 << n != 0 for n in range(self._rules.set + 1)]
        for rank, tile in enumerate(self._rules.tiles):
            is_legal = self._moves.tiles.has(rank)
            for move in legal_moves(self._rules, [tile], frozenset(tile)):
                yield Entry(both(is_legal, fits[move.covers]), move)

    def best(self, key: Value, beats: Comparison) -> Move:
        """Compile `min` or `max`, in one pass for each move that a lane really has."""

        def value_of(move: Move) -> Value:
            with flow().without_effects(
                RefusalError("a key function with side effects", SIMPLIFY, lists_moves=True)
            ):
                return flow().call(key, move)

        try:
            tile, on_high = best_move_in(
                self._moves, self._rules, value_of, beats, wraps_numbers=False
            )
        except UnorderedError as refusal:
            refusal.retry = {"lists_moves": True}
            raise
        return symbolic_move(self._moves, self._rules, tile, on_high)
