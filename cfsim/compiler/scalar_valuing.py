"""A policy from a function that has no vector form: numba compiles it for one move at a time."""

from collections.abc import Callable
from typing import Any

import numba
from numba import types
from numba.extending import overload, register_jitable

from cfsim.compiler.scalar_arithmetic import CheckedCompiler
from cfsim.compiler.scalar_view import next_legal, scalar_view_of
from cfsim.compiler.vector_valuing import has_choice
from cfsim.engine.tileset import TileSet
from cfsim.game import chance
from cfsim.game.tiles import Move, Tile
from cfsim.simd.lanes import where
from cfsim.simd.memory import LANES, Block, State
from cfsim.simd.phases import phase

_first_call = register_jitable(chance.first_call)


def as_scalar(function: Callable[..., Any]) -> Any:
    """Compiled as Python would run it: a zero divisor or a bad index raises."""
    return numba.njit(
        function,
        error_model="python",
        boundscheck=True,
        forceinline=True,
        pipeline_class=CheckedCompiler,
    )


@phase
def _make_forced_moves(state: Block) -> None:
    for block in state.blocks():
        owned = block.policy_at[block.place] == block.policy
        legal = where(
            block.passes_left != 0, block.legal, TileSet.nothing(block)
        )  # else it is stale
        forced = legal.dearest(block), block.all_numbers
        block.tile, block.covers = where(owned, forced, (block.tile, block.covers))
        block.has_choice = owned & has_choice(block, legal)


def _is_nan(value: Any) -> bool:
    raise NotImplementedError("only compiled code calls this")


@overload(_is_nan, strict=False)
def _compiled_is_nan(value: Any) -> Any:
    if isinstance(value, types.Integer | types.Float | types.Boolean):
        return lambda value: value != value
    if isinstance(value, types.BaseTuple) and len(value) == 1:
        return lambda value: _is_nan(value[0])
    if isinstance(value, types.BaseTuple) and len(value) > 1:
        return lambda value: _is_nan(value[0]) or _is_nan(value[1:])
    return None


def scalar_chooser(value_of: Any, players: int) -> Any:
    """`value_of(view, move, parameters)` is compiled already, by `as_scalar`."""

    @numba.njit(error_model="numpy")
    def choose_in_lane(state: State, lane: int, hand: list[Tile]) -> None:
        hand.clear()
        view, parameters = (
            scalar_view_of(state, lane, hand, players),
            state.parameters[state.policy],
        )
        playable, is_first = state.open[lane], True
        rank, high, low, cost = next_legal(view, 0)
        while rank >= 0:
            for covers in range(high, low - 1, min(low - high, -1)):
                if playable >> covers & 1:
                    state.random_call = _first_call(high, low, covers)
                    move = Move(high, low, cost, high == low, covers, high + low - covers)
                    value = value_of(view, move, parameters)
                    # In plain Python the hand is a tuple, so changing it is a fault here too.
                    if _is_nan(value) or (len(hand) > 0 and len(hand) != view.hand_size):
                        raise ValueError
                    if is_first:
                        best = value
                    if is_first or value > best:
                        best, state.tile[lane], state.covers[lane] = value, rank, 1 << covers
                    is_first = False
            rank, high, low, cost = next_legal(view, rank + 1)

    @numba.njit(error_model="numpy")
    def choose(state: State) -> None:
        _make_forced_moves(state)
        hand = [Tile(0, 0)]
        for lane in range(LANES):
            if state.has_choice[lane]:
                try:
                    choose_in_lane(state, lane, hand)
                except Exception:
                    state.fault[lane] = state.any_fault = True

    return choose
