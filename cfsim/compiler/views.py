"""The view and its moves, as a compiled function sees them."""

import inspect
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from cfsim.compiler.attributes import HasAttributes, Native
from cfsim.compiler.choosing import UnorderedError, best_move_in, legal_choice, symbolic_move
from cfsim.compiler.flow import SIMPLIFY, RefusalError, both, flow
from cfsim.compiler.lists import Deferred, Items
from cfsim.compiler.lookups import Listed
from cfsim.compiler.operators import plainly
from cfsim.compiler.values import Cases, Entry, as_num, is_symbolic, number, whole_number_in
from cfsim.engine.moves import LaneMoves
from cfsim.engine.tileset import TileSet
from cfsim.engine.view import LaneView, latest_first
from cfsim.game import chance
from cfsim.game.round import legal_moves
from cfsim.game.rules import Rules, total_cost
from cfsim.game.tiles import Move, Tile
from cfsim.game.view import View
from cfsim.simd.lanes import Number

_WIDEST = 2**31
_MOST_PACKED = 22  # moves; the rare turn with more is left to Python


class Chance:
    """Counts off the calls to `view.random()`."""

    def __init__(self) -> None:
        self.calls: Number = 0

    def start_on(self, move: Move) -> None:
        high, low, covers = (whole_number_in(n, 0, 31) for n in (move.high, move.low, move.covers))
        self.calls = chance.first_call(high, low, covers)

    def next_call(self) -> Number:
        flow().note_effect(born=0)
        call = self.calls
        self.calls = self.calls + flow().live
        return call


class SymbolicView(HasAttributes):
    """`rules` is None for a built-in, which must hold for any costs of tiles."""

    def __init__(self, view: LaneView, rules: Rules | None, luck: Chance) -> None:
        self._view = view
        self._known = rules
        self._luck = luck
        self._answers: dict[Any, Any] = {}

    def attribute(self, name: str) -> Any:
        if name not in self._answers:
            self._answers[name] = self._new_attribute(name)
        return self._answers[name]

    def _new_attribute(self, name: str) -> Any:
        if name in ("hand", "played", "playable", "moves", "rules"):
            return getattr(self, f"_{name}")()
        if name in ("after", "random"):
            return Native(getattr(self, f"_{name}"))
        if name == "events" or name.startswith("_"):
            raise RefusalError(
                f"view.{name}", "Ask view.lacks(k, n), view.still_lacks(k, n) or view.played."
            )
        if not hasattr(LaneView, name):
            flow().throw()
        if inspect.isfunction(getattr(LaneView, name)):
            return Native(partial(self._ask, name))
        lanes = getattr(self._view, name)
        if name.endswith("_cost") and self._known:
            lanes = lanes.within(0, total_cost(self._known))
        return number(lanes, bool if name == "can_keep" else int)

    def _ask(self, name: str, *arguments: Any, **keywords: Any) -> Any:
        signature = _signature_of(name)
        try:
            given = signature.bind(None, *arguments, **keywords).arguments
        except TypeError:
            flow().throw()
        values = list(given.items())[1:]
        if name == "cost_of" and any(
            np.int64 in getattr(as_num(v), "types", ()) for _, v in values
        ):
            raise RefusalError("cost_of() on numpy's ints", "Put int(...) round them.")
        # The same lanes for the same value, so that the view can tell a double when it sees one.
        checked = {
            id(value): whole_number_in(
                value, *((-_WIDEST, _WIDEST) if key == "k" else (0, self._view.highest))
            )
            for key, value in sorted(values, key=lambda pair: pair[0] != "k")
        }
        if (
            key := (name, *(id(v) if is_symbolic(v) else (v,) for _, v in values))
        ) not in self._answers:
            answer = getattr(self._view, name)(*(checked[id(value)] for _, value in values))
            self._answers[key] = number(answer, signature.return_annotation), values
        return self._answers[key][0]

    def _random(self) -> Any:
        return number(self._view.random(self._luck.next_call()), float)

    def _known_rules(self) -> Rules:
        assert self._known is not None, "a built-in must not list tiles"
        return self._known

    def _tiles(self, tiles: TileSet, disorder: RefusalError | None = None) -> Deferred:
        def produce() -> Iterator[Entry]:
            for rank, tile in enumerate(self._known_rules().tiles):
                yield Entry(tiles.has(rank), tile, disorder)

        return Deferred(tuple, produce, number(tiles.size, int))

    def _hand(self) -> Any:
        return self._tiles(self._view.hand)

    def _played(self) -> Any:
        flow().notes.add("played")
        if not flow().plan.orders_played:
            return self._tiles(
                self._view.played,
                RefusalError("the order of view.played", SIMPLIFY, orders_played=True),
            )

        def produce() -> Iterator[Entry]:
            size = self._view.played.size
            for back, (high, low) in reversed(list(enumerate(latest_first(self._view)))):
                yield Entry(size > back, Tile(number(high, int), number(low, int)))

        return Deferred(tuple, produce, number(self._view.played.size, int))

    def _playable(self) -> Any:
        numbers = range(self._view.highest + 1)
        return Items(tuple, (Entry(self._view.playable & 1 << n != 0, n) for n in numbers))

    def _moves(self) -> Any:
        return () if self._view.moves is None else _Moves(self._view.moves, self._known_rules())

    def _rules(self) -> Rules:
        flow().notes.add("rules")
        return self._known_rules()

    def _after(self, move: Any) -> "SymbolicView":
        if isinstance(move, Cases | Listed):
            return plainly(self._after, move)  # type: ignore[no-any-return]
        choice = legal_choice(self._view.moves, move)
        if (key := ("after", id(move))) not in self._answers:
            after = self._view.after(choice)
            self._answers[key] = SymbolicView(after, self._known, self._luck), move
        return self._answers[key][0]  # type: ignore[no-any-return]


@cache
def _signature_of(name: str) -> inspect.Signature:
    return inspect.signature(getattr(View, name))


class _Moves(Deferred):
    def __init__(self, moves: LaneMoves, rules: Rules) -> None:
        super().__init__(tuple, self._every_move)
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

    def best(self, key: Any, beats: Any) -> Move:
        """`min` or `max`, in one pass for each move that a lane really has."""

        def value_of(move: Move) -> Any:
            with flow().without_effects(
                RefusalError("a key with effects", SIMPLIFY, lists_moves=True)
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
