"""Compiling a strategy's function to machine code, retrying with another plan if refused."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import NoReturn, TypeVar
from weakref import WeakSet

import numpy as np

from cfsim.compiler.arrays import Vector
from cfsim.compiler.attributes import Native
from cfsim.compiler.calls import call
from cfsim.compiler.choosing import best_move_in, legal_choice
from cfsim.compiler.flow import (
    SIMPLIFY,
    Flow,
    Mask,
    Place,
    Plan,
    RaisedError,
    RefusalError,
    flowing,
)
from cfsim.compiler.keys import exact_key
from cfsim.compiler.lists import Items, item_of
from cfsim.compiler.lookups import TooLargeError
from cfsim.compiler.memory import Memory
from cfsim.compiler.operators import entries_of
from cfsim.compiler.trial import DIFFERS, PASSES, try_out
from cfsim.compiler.values import (
    Collection,
    Entry,
    Num,
    Value,
    as_num,
    for_each_case,
    lanes_of,
    number,
)
from cfsim.compiler.views import Chance, SymbolicView
from cfsim.engine.layout import MOST_PARAMETERS
from cfsim.engine.moves import LaneMoves
from cfsim.engine.policies import costly_policy, remembering_policy
from cfsim.engine.state import Policy
from cfsim.engine.tileset import Numbers, Rank, TileSet
from cfsim.engine.view import view_of_lanes
from cfsim.features import FEATURES
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.simd.emitter import NoExactForm
from cfsim.simd.functions import MachineFunction, kept_on_disk, machine_function
from cfsim.simd.lanes import Number, sum_of_products, where
from cfsim.simd.memory import Block

DIFFERING = "a check in which the compiled code chose a different move from Python"
_MOST_WHILE_TURNS = 128
_MOST_CACHED = 256  # for one function, whose whole-number parameters may be tuned
_passed_trial: WeakSet[MachineFunction] = WeakSet()

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    """What is to be compiled. `rules` is None for a built-in, whose code suits any rules."""

    function: Value
    arity: int
    """2 if it values a move, and 1 if it chooses one."""
    params: Mapping[str, Value]
    highest: int
    players: int
    rules: Rules | None
    place: Place = ("", 0)
    sees_forced_moves: bool = False
    memory: Memory | None = None
    """For a method that may change `self`."""

    def free_floats(self, plan: Plan) -> dict[str, list[float]]:
        """Return the parameters that are read at run time, so that tuning them compiles nothing."""
        by_name = {name: _floats_in(value) for name, value in self.params.items()}
        if plan.fixes_parameters or sum(map(len, by_name.values())) > MOST_PARAMETERS:
            return {}
        return {name: floats for name, floats in by_name.items() if floats}

    def conditions(self, plan: Plan) -> tuple[Hashable, ...]:
        """List what the code depends on, besides the function."""
        free = self.free_floats(plan)
        params: list[tuple[str, object]] = []
        for name, value in self.params.items():
            if name in free:
                params.append((name, (type(value), len(free[name]))))
            else:
                params.append((name, exact_key(value)))
        costs = None if self.rules is None else (self.rules.double_blank, self.rules.blank_half)
        return tuple(params), self.highest, self.players, costs, self.sees_forced_moves


@dataclass(frozen=True)
class _Compiled:
    policy: Policy
    plan: Plan
    rules: Rules | None
    """None if the code works under any rules."""


Cache = dict[Hashable, tuple[Request, _Compiled | RefusalError]]
"""The attempts at one function, by their conditions. The request keeps its parameters alive."""


def built_in_policy(name: str, request: Request) -> Policy:
    """Compile one of cfsim's own strategies, or load its code from disk. It needs no trial."""
    variant = repr((name, request.conditions(Plan())))
    unbounded = Flow(Plan(), request.place, call, is_bounded=False)
    code = kept_on_disk(variant, lambda: _policy_text(request, unbounded))
    return Policy(code, _values_of(request, Plan()))


def users_policy(request: Request, choose: Callable[[View], Move], cache: Cache) -> Policy:
    """Compile a user's function, and check in a trial that it plays just as `choose` does.

    Raise `RefusalError` if it cannot be compiled, or fails the trial. Nothing here notices that
    the function has changed, so the `cache` must last for only one call to cfsim.
    """
    fixed = Plan(fixes_parameters=True)
    for plan in Plan(), fixed:
        _, known = cache.get(request.conditions(plan), (None, None))
        if isinstance(known, _Compiled) and known.rules in (None, request.rules):
            return replace(known.policy, parameters=_values_of(request, known.plan))
    if isinstance(known, RefusalError):
        raise known.bare()
    if len(cache) > _MOST_CACHED:
        del cache[next(iter(cache))]
    try:
        compiled = by_any_plan(request, partial(_tried, request, choose), Plan())
    except RefusalError as refusal:
        cache[request.conditions(fixed)] = request, refusal.bare()
        raise
    cache[request.conditions(compiled.plan)] = request, compiled
    return compiled.policy


def by_any_plan(request: Request, attempt: Callable[[Flow], T], plan: Plan) -> T:
    """Make an attempt, and make it again for as long as a refusal suggests another plan."""
    while True:
        current = Flow(plan, request.place, call)
        try:
            return attempt(current)
        except RecursionError:
            refusal = RefusalError("code that is nested too deeply", SIMPLIFY)
        except NoExactForm:
            refusal = TooLargeError()
        except RefusalError as error:
            refusal = error
        refusal.place = refusal.place or current.place
        following = replace(plan, **refusal.retry)
        may_be_memory = refusal.rewrite is not SIMPLIFY and refusal.construct != DIFFERING
        if following == plan and request.memory and not plan.memory_attempt and may_be_memory:
            following = replace(plan, memory_attempt=1)
        if following == plan and request.free_floats(plan) and refusal.rewrite is not SIMPLIFY:
            following = replace(plan, fixes_parameters=True)
        if following == plan and plan.loops == "real" and refusal.construct != DIFFERING:
            following = replace(plan, loops="long")
        if following == plan:
            raise refusal
        plan = following


def _tried(request: Request, choose: Callable[[View], Move], current: Flow) -> _Compiled:
    """Compile by one plan, and put the code through its trial."""
    assert request.rules is not None
    code = machine_function(_policy_text(request, current))
    policy = Policy(
        code,
        _values_of(request, current.plan),
        needs_order=current.needs_order,
        needs_events="events" in current.notes,
        memory=request.memory if current.plan.memory_attempt else None,
    )
    if code not in _passed_trial:
        long_loops = {reason for site, reason in current.sites.items() if site.is_long_loop}
        reason = try_out(policy, request.rules, request.players, choose, long_loops)
        if reason != PASSES:
            raise _refusal_for(reason, current)
        _passed_trial.add(code)
    only_for = request.rules if "rules" in current.notes else None
    return _Compiled(policy, current.plan, only_for)


def differing(place: Place) -> RefusalError:
    """Make the refusal for code that chose differently from Python in its trial."""
    refusal = RefusalError(DIFFERING, "This is a bug in cfsim. Please report it.")
    refusal.place = place
    return refusal


def _refusal_for(reason: int, current: Flow) -> RefusalError:
    """Make the refusal that explains a failed trial."""
    if reason == DIFFERS:
        return differing(current.place)
    place, is_long_loop = list(current.sites)[reason - 1]
    refusal = RefusalError(
        "frequent exceptions, warnings, very large numbers or very long lists",
        "Check with `if` first, use floats, or keep lists short.",
    )
    if is_long_loop:
        turns = min(4 * current.plan.while_turns, _MOST_WHILE_TURNS)
        refusal = RefusalError(
            f"a while loop of over {turns} iterations",
            "Compute its result without the loop.",
            while_turns=turns,
        )
    refusal.place = place
    return refusal


def _policy_text(request: Request, current: Flow) -> str:
    """Emit the policy, as LLVM's text."""
    memory = request.memory if current.plan.memory_attempt else None

    def choice(block: Block, legal: TileSet) -> tuple[Rank, Numbers, Number]:
        lanes = view_of_lanes(block, request.players, legal)
        luck = Chance()
        moves = lanes.moves
        view = SymbolicView(lanes, request.rules, luck)
        params = _parameters(request, block, current.plan)
        loaded = memory.load(block) if memory else None
        current.attributes = loaded.attributes if loaded else None

        def value_of(move: Move) -> Value:
            luck.start_on(move)
            return call(request.function, view, move, **params)

        try:
            if request.arity == 2:
                tile, covers = _as_choice(moves, *best_move_in(moves, request.rules, value_of))
            else:
                tile, covers = _checked_choice(moves, call(request.function, view, **params))
        except RaisedError:
            tile = block.tile
            covers = 0
        return tile, 1 << covers, loaded.save(legal.has_any) if loaded else current.fault_code()

    with flowing(current):
        if memory:
            return remembering_policy(choice, request.highest)
        return costly_policy(choice, request.highest, sees_forced_moves=request.sees_forced_moves)


def _checked_choice(moves: LaneMoves, chosen: Value) -> tuple[Rank, Number]:
    """Return the tile and the covered number of whatever a function returned as its move."""

    def as_numbers(move: Value) -> Value:
        tile, covers = legal_choice(moves, move)
        return number(tile, int), number(covers, int)

    merged = for_each_case(as_numbers, chosen)
    assert isinstance(merged, tuple)
    tile, covers = merged
    return lanes_of(tile), lanes_of(covers)


def _as_choice(moves: LaneMoves, tile: Rank, on_high: Mask) -> tuple[Rank, Number]:
    high, low, _ = moves.halves_and_cost(tile)
    return tile, where(on_high, high, low)


def whole_weights_policy(request: Request, largest: int) -> Policy:
    """Compile a sum, in ints, of the features that the parameters name.

    No weight may be further from 0 than `largest`.
    """

    def whole_sum(view: SymbolicView, move: Move, **given: Num) -> Value:
        values = [lanes_of(call(FEATURES[name], view, move)) for name in given]
        whole = [each.lanes.whole(-largest, largest) for each in given.values()]
        return number(sum_of_products(zip(values, whole, strict=True)), int)

    return built_in_policy("whole weights", replace(request, function=Native(whole_sum)))


def _floats_in(value: Value) -> list[float]:
    """List a parameter's floats, if it is a float or a plain sequence of nothing else."""
    if type(value) is np.ndarray and value.ndim == 1 and value.dtype == np.float64:
        return list(value.tolist()) if value.flags.c_contiguous else []  # else it sums otherwise
    items = value if type(value) is list or type(value) is tuple else [value]
    floats = [item for item in items if type(item) is float]
    return floats if len(floats) == len(items) else []


def _values_of(request: Request, plan: Plan) -> tuple[float, ...]:
    return tuple(value for floats in request.free_floats(plan).values() for value in floats)


def _parameters(request: Request, block: Block, plan: Plan) -> dict[str, Value]:
    """Return the parameters as the function sees them: the free ones are read from the block."""
    params = dict(request.params)
    stored = iter(block.parameters[block.policy])
    for name, floats in request.free_floats(plan).items():
        kind = type(params[name])
        numbers = [
            number(next(stored), np.float64 if kind is np.ndarray else float) for _ in floats
        ]
        if kind is float:
            params[name] = numbers[0]
        elif kind is tuple:
            params[name] = tuple(numbers)
        elif kind is list:
            params[name] = _Floats(numbers)
        else:
            params[name] = Vector(
                np.float64, Items(list, entries_of(tuple(numbers))), is_shared=True
            )
    return params


class _Floats(Collection):
    """A list of parameters. Any other use makes its values compile-time constants."""

    kind = list

    def __init__(self, numbers: list[Value]) -> None:
        self._numbers = tuple(numbers)

    def entries(self) -> Iterator[Entry]:
        return entries_of(self._numbers)

    def length(self) -> int:
        return len(self._numbers)

    def item(self, key: Value) -> Value:
        index = as_num(key)
        if index is None or not index.types <= {int, np.int64}:
            self._refuse()
        return item_of(self._numbers, key)

    def truth(self) -> NoReturn:
        self._refuse()

    def contains(self, value: Value) -> NoReturn:
        self._refuse()

    def _refuse(self) -> NoReturn:
        raise RefusalError("this use of a parameter", "Index it with an int.")
