"""A policy from a function that values moves: each pass values one more move in every lane."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from llvmlite import ir

from cfsim.compiler.tracing import Trace
from cfsim.engine.layout import layout
from cfsim.engine.policies import in_own_lanes
from cfsim.engine.tileset import Numbers, Rank, TileSet, numbers_on, tiles_showing
from cfsim.engine.turns import higher_of
from cfsim.engine.view import LaneView
from cfsim.game import chance
from cfsim.game.tiles import Move
from cfsim.simd.control import Variable, repeat_while, when
from cfsim.simd.emitter import POINTER, Emitter, NotVectorisable, emitting
from cfsim.simd.lanes import Number, in_any_lane, lift, negated, where
from cfsim.simd.memory import BLOCK, Block, State

Valuer = Callable[[Any, Move, Sequence[Any]], Any]
"""A value from a view, a move and the policy's parameters."""

_WORTH_COMPILING = 60_000  # instructions; past this, one lane at a time compiles sooner


def vector_chooser(value_of: Valuer, players: int) -> Callable[[State], None]:
    return in_own_lanes(partial(_best_move, value_of, players))


def has_vector_form(value_of: Valuer, highest: int, players: int) -> bool:
    """Try the function on lanes, and throw the instructions away."""
    scratch = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), [POINTER]), "trial")
    with emitting(Emitter(ir.IRBuilder(scratch.append_basic_block()))):
        block = Block(layout(highest), scratch.args[0], width=BLOCK)
        try:
            _best_move(value_of, players, block, block.legal, _WORTH_COMPILING)
        except (NotVectorisable, Exception):
            return False
    return True


def has_choice(block: Block, legal: TileSet) -> Number:
    """Whether there is more than one legal move."""
    fitting = numbers_on(block, legal.dearest(block)) & block.open
    return (legal.size > 1) | (fitting != higher_of(fitting))


def _best_move(
    value_of: Valuer, players: int, block: Block, legal: TileSet, longest: float = math.inf
) -> tuple[Rank, Numbers]:
    """Moves are met in greedy's order, so keeping the first of equals breaks ties as it does."""
    remaining = Variable.holding(legal, block.width)
    fit_twice = legal - block.doubles - tiles_showing(block, block.open ^ block.all_numbers)
    twice = Variable.holding(fit_twice, block.width)
    previous = Variable(block.tile, block.width)
    previous.set(block.no_tile)
    is_first = Variable.holding(True, 1)
    failed = Variable.holding(False, block.width)
    chosen = Variable((block.tile, block.covers), block.width)
    chosen.set((block.no_tile, 0))

    with repeat_while(lambda: in_any_lane(remaining.get().has_any)):
        tile = remaining.get().dearest(block)
        move = _move(block, tile, is_repeat=tile == previous.get())
        # Done on the sets, and not through `tile`, so that the next pass need not wait.
        taken = remaining.get().only_dearest()
        remaining.set(remaining.get() - (taken - twice.get()))
        twice.set(twice.get() - taken)
        previous.set(tile)

        value, fails = _value(value_of, players, block, move, longest)
        best, is_move = Variable(value, block.width), tile != block.no_tile
        is_better = is_first.get() | is_move & _exceeds(value, best.get())
        best.set(where(is_better, value, best.get()))
        chosen.set(where(is_better, (tile, 1 << move.covers), chosen.get()))
        failed.set(failed.get() | is_move & fails)
        is_first.set(False)

    with when(in_any_lane(failed.get())):
        faults = failed.get() & has_choice(block, legal)
        block.fault |= faults
        block.any_fault |= in_any_lane(faults)
    return chosen.get()  # type: ignore[no-any-return]


def _move(block: Block, tile: Rank, is_repeat: Number) -> Move:
    """The tile on its higher half, if that fits and has not been tried."""
    high, low = block.high[tile], block.low[tile]
    on_high = (block.open & 1 << high != 0) & negated(is_repeat)
    covers, shows = where(on_high, (high, low), (low, high))
    return Move(high, low, block.cost[tile], high == low, covers, shows)


def _value(
    value_of: Valuer, players: int, block: Block, move: Move, longest: float
) -> tuple[Any, Number]:
    """The move's value as a tuple, and the lanes in which it raises or is NaN."""
    trace = Trace(chance.first_call(move.high, move.low, move.covers), longest)
    view = LaneView(block, players, trace.next_call)
    value = trace.run(lambda: value_of(view, move, block.parameters[block.policy]))
    parts = tuple(map(lift, value if isinstance(value, tuple) else [value]))
    if not parts:
        raise NotVectorisable("an empty value")
    fails = trace.failed
    for part in parts:
        if part.is_real:
            fails |= part != part
    return parts, fails


def _exceeds(value: tuple[Any, ...], best: tuple[Any, ...]) -> Number:
    exceeds = value[-1] > best[-1]
    for mine, theirs in zip(value[-2::-1], best[-2::-1], strict=True):
        exceeds = (mine > theirs) | (mine == theirs) & exceeds
    return exceeds
