"""Looping over the legal moves: each pass handles the next move in every lane."""

import operator as op
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import compress
from typing import Any, NamedTuple, SupportsFloat

import numpy as np

from cfsim.compiler.flow import Mask, RaisedError, RefusalError, both, either, flow, in_all, unless
from cfsim.compiler.lookups import TooLargeError, lookup_of
from cfsim.compiler.operators import equal
from cfsim.compiler.values import (
    Case,
    Comparison,
    Num,
    Value,
    as_num,
    cases_of,
    merge_all,
    number,
    whole_number_in,
)
from cfsim.engine.layout import MOST_FAULTS
from cfsim.engine.moves import LaneMoves
from cfsim.engine.tileset import Rank
from cfsim.game.round import legal_moves
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.simd.control import Variable
from cfsim.simd.lanes import Lanes, Number, lift, spread, where
from cfsim.simd.memory import BLOCK

_LARGEST_VALUE = 2**1000  # safely within what a float can hold


class _KnownMove(NamedTuple):
    """A symbolic move that came from the engine, and so needs no check."""

    move: Move
    """Kept alive so that its id is not reused."""
    among: LaneMoves
    tile: Rank
    covers: Number


class UnorderedError(RefusalError):
    """The values of moves cannot be compared on the machine."""

    def __init__(self) -> None:
        super().__init__(
            "values that are neither machine numbers nor tuples of them",
            "Return ints below 2**53, floats, or a tuple of them.",
        )


def symbolic_move(moves: LaneMoves, rules: Rules | None, tile: Rank, on_high: Mask) -> Move:
    """Make the `Move` that lays each lane's tile on its high half or on its low one."""
    high, low, cost = moves.halves_and_cost(tile)
    covers, shows = where(on_high, (high, low), (low, high))
    if rules:
        cost = cost.within(0, rules.cost(rules.tiles[0]))
    is_double = high == low
    move = Move._make(
        [
            number(high, int),
            number(low, int),
            number(cost, int),
            number(is_double, bool),
            number(covers, int),
            number(shows, int),
        ]
    )
    if rules:  # a lookup by move then has two values for each tile, and not every mix of fields
        which = (number(tile, int), number(on_high, bool))
        fields: tuple[Value, ...] = move
        for place, field in enumerate(fields):
            if isinstance(field, Num):
                field.made_by(partial(_field_of, rules, place), *which)
    flow().memo["move", id(move)] = _KnownMove(move, moves, tile, covers)
    return move


def _field_of(rules: Rules, place: int, rank: int, on_high: bool) -> int:
    tile = rules.tiles[rank]
    covers = tile.high if on_high else tile.low
    move = legal_moves(rules, [tile], frozenset([covers]))[0]
    return move[place]


def legal_choice(moves: LaneMoves | None, move: Value) -> tuple[Rank, Number]:
    """Return a move's tile, and the number that it covers. Lanes in which it is not legal fault."""
    known: _KnownMove | None = flow().memo.get(("move", id(move)))
    if known and known.among is moves:
        return known.tile, known.covers
    if type(move) is not Move or moves is None:
        flow().throw()
    high = whole_number_in(move.high, 0, moves.highest)
    low = whole_number_in(move.low, 0, moves.highest)
    covers = whole_number_in(move.covers, 0, moves.highest)
    shows = whole_number_in(move.shows, 0, moves.highest)
    tile = moves.rank_of(_in_every_lane(high), _in_every_lane(low))
    on_half = either(both(covers == high, shows == low), both(covers == low, shows == high))
    is_in_order = high >= low
    _, _, cost = moves.halves_and_cost(tile)
    is_right = [
        is_in_order,
        on_half,
        equal(move.cost, number(cost, int)),
        equal(move.is_double, number(high == low, bool)),
        moves.is_legal(tile, covers),
    ]
    flow().fail(unless(in_all(is_right)))
    return tile, covers


def _in_every_lane(half: Number) -> Lanes:
    lanes = lift(half)
    return Lanes(spread(lanes.sized(16), BLOCK), lanes.range)


def each_move(moves: LaneMoves) -> Iterator[tuple[Rank, Mask, Mask]]:
    """Loop over `moves.each_move()`, and keep each lane's first fault from all the passes."""
    current = flow()
    first = len(flow().faults)
    failed = Variable.holding(lift(0).within(0, MOST_FAULTS), BLOCK)
    for tile, on_high, is_move in moves.each_move():
        yield tile, on_high, is_move
        failed.set(where(is_move & (failed.get() == 0), current.fault_code(first), failed.get()))
    current.faults.append((failed.get() != 0, failed.get()))


def best_move_in(
    moves: LaneMoves,
    rules: Rules | None,
    value_of: Callable[[Move], Value],
    beats: Comparison = op.gt,
    *,
    wraps_numbers: bool = True,
) -> tuple[Rank, Mask]:
    """Find the move whose value no other beats: its tile, and whether it goes on the high half.

    The first of equals is kept, which breaks ties as `greedy` does. With `wraps_numbers`, a
    number compares as a tuple of one.
    """
    # The half is kept as an int, since a mask is slow to carry between passes.
    nothing = lift(moves.no_tile).within(0, moves.no_tile), lift(0).within(0, 1)
    chosen = Variable.holding(nothing, BLOCK)
    for tile, on_high, is_move in each_move(moves):
        try:
            key = sort_key(value_of(symbolic_move(moves, rules, tile, on_high)), wraps_numbers)
        except RaisedError:
            key = (lift(0),)
        best = Variable(key, BLOCK)
        chosen_tile, _ = chosen.get()
        is_first = chosen_tile == moves.no_tile
        is_better = is_first | is_move & _beats(beats, key, best.get())
        best.set(where(is_better, key, best.get()))
        chosen.set(where(is_better, (tile, on_high), chosen.get()))
    tile, on_high = chosen.get()
    return tile, on_high != 0


def _beats(beats: Comparison, key: tuple[Lanes, ...], best: tuple[Lanes, ...]) -> Mask:
    """Compare two keys of one length, working back from their last parts."""
    found = beats(key[-1], best[-1])
    for mine, theirs in zip(key[-2::-1], best[-2::-1], strict=True):
        found = either(beats(mine, theirs), both(mine == theirs, found))
    return found


def sort_key(value: Value, wraps_numbers: bool) -> tuple[Lanes, ...]:
    """Make machine numbers that compare as the value does. What cannot be compared faults."""
    cases: list[Case] = []
    for guard, each in cases_of(value):
        if each is None:
            flow().fail(guard)
        elif wraps_numbers and not isinstance(each, tuple):
            cases.append((guard, (each,)))
        else:
            cases.append((guard, each))
    tuples = [(guard, each) for guard, each in cases if isinstance(each, tuple)]
    lengths = {len(each) for _, each in tuples}
    if len(tuples) == len(cases) and len(lengths) > 1:
        cases = [(guard, _padded(each, max(lengths), guard)) for guard, each in tuples]
    return tuple(_flattened(merge_all(cases)))


def _padded(parts: tuple[Value, ...], length: int, guard: Mask) -> tuple[Value, ...]:
    """Lengthen a tuple, with a flag before each part so that a shorter one still comes first."""
    flow().fail(both(guard, not parts))
    padded: list[Value] = []
    for place in range(length):
        padded += [True, parts[place]] if place < len(parts) else [False, 0]
    return tuple(padded)


def _flattened(value: Value) -> Iterator[Lanes]:
    found = as_num(value)
    cases = cases_of(value)
    if isinstance(value, tuple):
        flow().fail(not value)
        for part in value:
            yield from _flattened(part)
    elif found:
        if found.lanes.is_real:
            flow().fail(found.lanes != found.lanes)  # NaN
        yield found.lanes
    elif any(each is None for _, each in cases):
        for guard, each in cases:
            flow().fail(both(guard, each is None))
        others = [(guard, each) for guard, each in cases if each is not None]
        yield from _flattened(merge_all(others))
    else:
        yield _place_in_order(value)


def _place_in_order(value: Value) -> Lanes:
    """Rank a number with no machine form, such as a fraction, among its possible values."""
    try:
        lookup = lookup_of(value)
    except TooLargeError:
        raise UnorderedError from None
    real = lookup.real_values()
    kinds = set(map(type, real))
    is_one_numpy_type = len(kinds) == 1 and isinstance(real[0], np.floating | np.integer)
    if not (kinds <= {bool, int, float, Fraction} or is_one_numpy_type):
        raise UnorderedError
    usable = [_is_within_floats(each) for each in lookup.values]
    flow().fail(lookup.look_up(usable) == 0)
    numbers: set[Any] = set(compress(lookup.values, usable))  # these types compare exactly
    places = {each: place for place, each in enumerate(sorted(numbers))}
    return lift(lookup.look_up([places.get(each, 0) for each in lookup.values]))


def _is_within_floats(value: Value) -> bool:
    """Return whether Python would accept a move's value: not NaN, nor too large for a float."""
    if isinstance(value, int | Fraction):
        return -_LARGEST_VALUE < value < _LARGEST_VALUE
    return isinstance(value, SupportsFloat) and abs(float(value)) < _LARGEST_VALUE
