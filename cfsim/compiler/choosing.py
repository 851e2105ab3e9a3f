"""Going through the legal moves: each pass takes one more move in every lane."""

import operator as op
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial, reduce
from itertools import compress
from typing import Any

import numpy as np

from cfsim.compiler.flow import Mask, RaisedError, RefusalError, both, either, flow, unless
from cfsim.compiler.lookups import FAULT, TooLargeError, lookup_of
from cfsim.compiler.operators import equal
from cfsim.compiler.values import Num, as_num, cases_of, merge_all, number, whole_number_in
from cfsim.engine.layout import MOST_FAULTS
from cfsim.engine.moves import LaneMoves
from cfsim.engine.tileset import Rank
from cfsim.game.round import legal_moves
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.simd.control import Variable
from cfsim.simd.lanes import Lanes, Number, lift, spread, where
from cfsim.simd.memory import BLOCK


class UnorderedError(RefusalError):
    def __init__(self) -> None:
        super().__init__(
            "values that are neither machine numbers nor tuples of them",
            "Return ints below 2**53, floats, or a tuple of them.",
        )


def symbolic_move(moves: LaneMoves, rules: Rules | None, tile: Rank, on_high: Mask) -> Move:
    high, low, cost = moves.halves_and_cost(tile)
    covers, shows = where(on_high, (high, low), (low, high))
    if rules:
        cost = cost.within(0, rules.cost(rules.tiles[0]))
    move = Move(
        *map(number, (high, low, cost, high == low, covers, shows), (int, int, int, bool, int, int))
    )
    if (
        rules
    ):  # a lookup over a move then has two entries for each tile, and not every mix of fields
        which = number(tile, int), number(on_high, bool)
        for place, field in enumerate(move):
            if isinstance(field, Num):
                field.made_by(partial(_field_of, rules, place), *which)
    flow().memo["move", id(move)] = move, moves, tile, covers
    return move


def _field_of(rules: Rules, place: int, rank: int, on_high: bool) -> Any:
    tile = rules.tiles[rank]
    return legal_moves(rules, [tile], frozenset([tile.high if on_high else tile.low]))[0][place]


def legal_choice(moves: LaneMoves | None, move: Any) -> tuple[Rank, Number]:
    """Its tile, and the number that it covers. Lanes in which it is no legal move fault."""
    if (known := flow().memo.get(("move", id(move)))) and known[1] is moves:
        return known[2], known[3]
    if type(move) is not Move or moves is None:
        flow().throw()
    high, low, covers, shows = (whole_number_in(move[k], 0, moves.highest) for k in (0, 1, 4, 5))
    tile = moves.rank_of(
        *(Lanes(spread(lift(n).sized(16), BLOCK), lift(n).range) for n in (high, low))
    )
    on_half = either(both(covers == high, shows == low), both(covers == low, shows == high))
    is_right = [
        high >= low,
        on_half,
        equal(move.cost, number(moves.halves_and_cost(tile)[2], int)),
        equal(move.is_double, number(high == low, bool)),
        moves.is_legal(tile, covers),
    ]
    flow().fail(unless(reduce(both, is_right)))
    return tile, covers


def each_move(moves: LaneMoves) -> Iterator[tuple[Rank, Mask, Mask]]:
    """`moves.each_move()`, with its faults gathered over all the passes."""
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
    value_of: Callable[[Move], Any],
    beats: Any = op.gt,
    *,
    wraps_numbers: bool = True,
) -> tuple[Rank, Mask]:
    """Keeping the first of equals breaks ties as `greedy` does."""
    # The half is kept as an int, since a mask is slow to carry round a loop.
    nothing = lift(moves.no_tile).within(0, moves.no_tile), lift(0).within(0, 1)
    chosen = Variable.holding(nothing, BLOCK)
    for tile, on_high, is_move in each_move(moves):
        try:
            key = sort_key(value_of(symbolic_move(moves, rules, tile, on_high)), wraps_numbers)
        except RaisedError:
            key = (lift(0),)
        best = Variable(key, BLOCK)
        is_first = chosen.get()[0] == moves.no_tile
        is_better = is_first | is_move & _beats(beats, key, best.get())
        best.set(where(is_better, key, best.get()))
        chosen.set(where(is_better, (tile, on_high), chosen.get()))
    tile, on_high = chosen.get()
    return tile, on_high != 0


def _beats(beats: Any, key: tuple[Lanes, ...], best: tuple[Lanes, ...]) -> Mask:
    found = beats(key[-1], best[-1])
    for mine, theirs in zip(key[-2::-1], best[-2::-1], strict=True):
        found = either(beats(mine, theirs), both(mine == theirs, found))
    return found


def sort_key(value: Any, wraps_numbers: bool) -> tuple[Lanes, ...]:
    """Machine numbers that compare as the value does. What cannot be compared faults."""
    cases = []
    for guard, each in cases_of(value):
        if each is None:
            flow().fail(guard)
        else:
            cases.append(
                (guard, (each,) if wraps_numbers and not isinstance(each, tuple) else each)
            )
    if cases and all(isinstance(each, tuple) for _, each in cases):
        longest = max(len(each) for _, each in cases)
        if any(len(each) < longest for _, each in cases):  # a shorter tuple comes before a longer
            cases = [(guard, _padded(each, longest, guard)) for guard, each in cases]
    return tuple(_flattened(merge_all(cases)))


def _padded(parts: tuple[Any, ...], length: int, guard: Mask) -> tuple[Any, ...]:
    flow().fail(both(guard, not parts))
    return tuple(
        x
        for place in range(length)
        for x in ((True, parts[place]) if place < len(parts) else (False, 0))
    )


def _flattened(value: Any) -> Iterator[Lanes]:
    if isinstance(value, tuple):
        flow().fail(not value)
        for part in value:
            yield from _flattened(part)
    elif found := as_num(value):
        if found.lanes.is_real:
            flow().fail(found.lanes != found.lanes)
        yield found.lanes
    elif any(each is None for _, each in cases_of(value)):
        for guard, each in cases_of(value):
            flow().fail(both(guard, each is None))
        yield from _flattened(merge_all([case for case in cases_of(value) if case[1] is not None]))
    else:
        yield _place_in_order(value)


def _place_in_order(value: Any) -> Lanes:
    """For numbers that no machine holds: each one's place among all that it can be."""
    try:
        lookup = lookup_of(value)
    except TooLargeError:
        raise UnorderedError from None
    real = [entry for entry in lookup.values if entry is not FAULT]
    kinds = set(map(type, real))
    is_exact = kinds <= {bool, int, float, Fraction} or (
        len(kinds) == 1 and isinstance(real[0], np.floating | np.integer)
    )
    if not is_exact:
        raise UnorderedError
    # Python would refuse NaN, and an int too large for a float.
    usable = [entry is not FAULT and _is_within_floats(entry) for entry in lookup.values]
    flow().fail(lookup.look_up(usable) == 0)
    places = {entry: k for k, entry in enumerate(sorted(set(compress(lookup.values, usable))))}
    return lift(lookup.look_up([places.get(entry, 0) for entry in lookup.values]))


def _is_within_floats(entry: Any) -> bool:
    exact: Any = entry if isinstance(entry, int | Fraction) else float(entry)
    return bool(abs(exact) < 2**1000)
