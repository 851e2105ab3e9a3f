"""`LaneView` as a numba type, for functions that are compiled for one lane at a time."""

from typing import Any

import numba
from numba import types
from numba.core import cgutils
from numba.core.typing import templates
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    models,
    overload_attribute,
    register_model,
)

from cfsim.engine.tileset import TileSet
from cfsim.engine.view import LaneView
from cfsim.game.tiles import Move, Tile
from cfsim.simd.emitter import Emitter, emitting
from cfsim.simd.lanes import Lanes, Number, lift
from cfsim.simd.memory import LANES, Block, Schema

_TILES = types.List(numba.typeof(Tile(0, 0)))
_ANY_INT = (-(2**62), 2**62)
_ATTRIBUTES = {name for name, value in vars(LaneView).items() if isinstance(value, property)}
_ATTRIBUTES |= {"players", "highest", "seat", "round", "toes", "finish_penalty"}
# By name: the result and the number of arguments.
_METHODS = {
    **dict.fromkeys(["held", "open_ends", "unseen", "tiles_of", "score_of"], (types.int64, 1)),
    **dict.fromkeys(["holds", "is_unseen", "lacks", "still_lacks"], (types.boolean, 2)),
    **dict.fromkeys(["cost_of", "replies", "follow_ups"], (types.int64, 2)),
    "random": (types.float64, 0),
}


class ViewType(types.Type):
    """A table and a lane. Compiled code can reach them only through the view's own names."""

    def __init__(self, state: Any, players: int) -> None:
        self.state, self.players = state, players
        super().__init__(
            f"View(double-{Schema.by_numba_type[state].constants['highest']}, {players})"
        )


@register_model(ViewType)
class _ViewModel(models.StructModel):
    def __init__(self, manager: Any, view: ViewType) -> None:
        super().__init__(
            manager, view, [("table", view.state), ("lane", types.int64), ("tiles", _TILES)]
        )


@intrinsic(prefer_literal=True)
def scalar_view_of(_context: Any, state: Any, lane: Any, tiles: Any, players: Any) -> Any:
    """`tiles` is an empty list, in which the view keeps its hand once it is asked for."""
    view = ViewType(state, players.literal_value)

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        context.nrt.incref(builder, tiles, arguments[2])
        return cgutils.make_anonymous_struct(builder, arguments[:3])

    return view(state, types.int64, tiles, players), emit


@intrinsic
def _kept_tiles(_context: Any, view: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        context.nrt.incref(builder, _TILES, tiles := builder.extract_value(arguments[0], 2))
        return tiles

    return _TILES(view), emit


def _block(builder: Any, kind: ViewType, view: Any) -> Block:
    state, lane = builder.extract_value(view, 0), builder.extract_value(view, 1)
    return Block(Schema.by_numba_type[kind.table], state, Lanes(lane, (0, LANES - 1)))


def _answer(context: Any, builder: Any, kind: ViewType, view: Any, ask: Any, result: Any) -> Any:
    def fail(condition: Number) -> None:
        with builder.if_then(lift(condition).value, likely=False):
            context.call_conv.return_user_exc(builder, IndexError, ("no such number",))

    def next_call() -> Number:
        call = block.random_call
        block.random_call = call + 1
        return call

    with emitting(Emitter(builder, fail=fail)):
        block = _block(builder, kind, view)
        answer = lift(ask(LaneView(block, kind.players, next_call)))
        return answer.real() if answer.is_real else answer.sized(getattr(result, "bitwidth", 1))


def _method_type(name: str, view: ViewType) -> Any:
    result, arity = _METHODS[name]

    class Method(templates.AbstractTemplate):
        key = (ViewType, name)

        def generic(self, arguments: Any, keywords: Any) -> Any:
            whole = all(isinstance(a, types.Integer | types.Boolean) for a in arguments)
            if whole and len(arguments) == arity and not keywords:
                return templates.signature(result, *[types.int64] * arity, recvr=self.this)
            return None

    return types.BoundFunction(Method, view)


@templates.infer_getattr
class _ViewNames(templates.AttributeTemplate):
    key = ViewType

    def generic_resolve(self, view: ViewType, name: str) -> Any:
        if name in _METHODS:
            return _method_type(name, view)
        return types.int64 if name in _ATTRIBUTES else None


@lower_getattr_generic(ViewType)
def _lower_attribute(context: Any, builder: Any, kind: ViewType, view: Any, name: str) -> Any:
    return _answer(context, builder, kind, view, lambda lanes: getattr(lanes, name), types.int64)


def _lower_method(name: str) -> None:
    @lower_builtin((ViewType, name), ViewType, types.VarArg(types.int64))
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def ask(lanes: LaneView) -> Any:
            return getattr(lanes, name)(*(Lanes(value, _ANY_INT) for value in arguments[1:]))

        return _answer(context, builder, signature.args[0], arguments[0], ask, _METHODS[name][0])


for _name in _METHODS:
    _lower_method(_name)


def _tile_finder(tiles_of: Any) -> Any:
    """`find(view, rank)` gives the dearest of some tiles from that rank on: rank, high, low, cost.

    The rank is -1 if there is none.
    """

    def typer(_context: Any, view: Any, rank: Any) -> Any:
        result = types.UniTuple(types.int64, 4)

        def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            with emitting(Emitter(builder)):
                block = _block(builder, view, arguments[0])
                start = Lanes(arguments[1], (0, 2**32)).within(0, block.no_tile)
                tile = (tiles_of(block) & TileSet.from_rank(block, start)).dearest(block)
                found = tile - (tile == block.no_tile) * (block.no_tile + 1)
                parts = found, block.high[tile], block.low[tile], block.cost[tile]
                return context.make_tuple(builder, result, [part.sized(64) for part in parts])

        return result(view, types.int64), emit

    return intrinsic(typer)


next_legal = _tile_finder(lambda block: block.legal)
_next_held = _tile_finder(lambda block: block.hands[block.seat])


@overload_attribute(ViewType, "hand", strict=False)
def _hand(view: Any) -> Any:
    def hand(view: Any) -> Any:
        tiles = _kept_tiles(view)
        if len(tiles) == 0:
            rank, high, low, _ = _next_held(view, 0)
            while rank >= 0:
                tiles.append(Tile(high, low))
                rank, high, low, _ = _next_held(view, rank + 1)
        return tiles

    return hand


@overload_attribute(numba.types.NamedUniTuple, "is_double", strict=False)
def _is_double(tile: Any) -> Any:
    return (lambda tile: tile.high == tile.low) if tile.instance_class is Tile else None


@overload_attribute(numba.types.NamedTuple, "tile", strict=False)
def _tile(move: Any) -> Any:
    return (lambda move: Tile(move.high, move.low)) if move.instance_class is Move else None
