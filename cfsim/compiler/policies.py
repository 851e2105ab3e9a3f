"""From a strategy's function to machine code. What is refused is tried by another plan, if any."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NoReturn, TypeVar

import numpy as np

from cfsim.compiler.attributes import Native
from cfsim.compiler.calls import call
from cfsim.compiler.choosing import best_move_in, legal_choice
from cfsim.compiler.flow import SIMPLIFY, Flow, Mask, Plan, RaisedError, RefusalError, flowing
from cfsim.compiler.lists import item_of
from cfsim.compiler.lookups import TooLargeError
from cfsim.compiler.operators import entries_of
from cfsim.compiler.scopes import Read, contents_of
from cfsim.compiler.trial import DIFFERS, try_out
from cfsim.compiler.values import Collection, Entry, Num, as_num, for_each_case, number
from cfsim.compiler.views import Chance, SymbolicView
from cfsim.engine.layout import MOST_PARAMETERS
from cfsim.engine.moves import LaneMoves
from cfsim.engine.policies import costly_policy
from cfsim.engine.state import Policy
from cfsim.engine.tileset import Numbers, Rank, TileSet
from cfsim.engine.view import view_of_lanes
from cfsim.features import FEATURES
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.simd.emitter import NoExactForm
from cfsim.simd.functions import kept_on_disk, machine_function
from cfsim.simd.lanes import Number, sum_of_products, where
from cfsim.simd.memory import Block

DIFFERING = "a trial in which its compiled code chose otherwise"
_MOST_WHILE_TURNS = 128
_MOST_KEPT = 256

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    """What is to be compiled. `rules` is None for a built-in, whose code serves any."""

    function: Any
    arity: int
    """2 if it values a move, and 1 if it chooses one."""
    params: Mapping[str, Any]
    highest: int
    players: int
    rules: Rules | None
    place: tuple[str, int] = ("", 0)

    def free_floats(self, plan: Plan) -> dict[str, list[float]]:
        """The parameters that are read at run time, so that tuning them compiles nothing."""
        found = {
            name: floats for name, value in self.params.items() if (floats := _floats_in(value))
        }
        fits = sum(map(len, found.values())) <= MOST_PARAMETERS
        return found if fits and not plan.fixes_parameters else {}

    def key(self, plan: Plan) -> Any:
        free = self.free_floats(plan)
        params = [
            (n, (type(v), len(free[n])) if n in free else contents_of(v))
            for n, v in self.params.items()
        ]
        costs = self.rules and (self.rules.double_blank, self.rules.blank_half)
        return contents_of(self.function), tuple(params), self.highest, self.players, costs


@dataclass(frozen=True)
class _Compiled:
    policy: Policy
    plan: Plan
    flow: Flow
    rules: Rules | None

    def serves(self, rules: Rules | None) -> bool:
        is_for_rules = "rules" not in self.flow.notes or rules == self.rules
        return is_for_rules and all(read.is_unchanged() for read in self.flow.reads)


_kept: dict[Any, _Compiled | tuple[RefusalError, list[Read]]] = {}


def built_in_policy(name: str, request: Request) -> Policy:
    variant = repr((name, request.key(Plan())[1:]))
    code = kept_on_disk(variant, lambda: _policy_text(request, Flow(Plan(), request.place, call)))
    return Policy(code, _values_of(request, Plan()))


def users_policy(request: Request, choose: Callable[[View], Move]) -> Policy:
    """It has played a trial just as `choose` does. Else this raises `RefusalError`."""
    for plan in Plan(), Plan(fixes_parameters=True):
        found = _kept.get(request.key(plan))
        if isinstance(found, _Compiled) and found.serves(request.rules):
            return replace(found.policy, parameters=_values_of(request, found.plan))
    if isinstance(found, tuple) and all(read.is_unchanged() for read in found[1]):
        raise found[0]
    reads: list[Read] = []
    if len(_kept) > _MOST_KEPT:
        del _kept[next(iter(_kept))]
    try:
        found = by_any_plan(
            request, lambda current: _tried(request, choose, current), reads, Plan()
        )
    except RefusalError as refusal:
        _kept[request.key(Plan(fixes_parameters=True))] = refusal.with_traceback(None), reads
        raise
    _kept[request.key(found.plan)] = found
    return found.policy


def by_any_plan(request: Request, attempt: Callable[[Flow], T], reads: list[Read], plan: Plan) -> T:
    while True:
        current = Flow(plan, request.place, call, reads=reads)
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
        if following == plan and request.free_floats(plan) and refusal.rewrite is not SIMPLIFY:
            following = replace(plan, fixes_parameters=True)
        if following == plan:
            raise refusal
        plan = following


def _tried(request: Request, choose: Callable[[View], Move], current: Flow) -> _Compiled:
    assert request.rules is not None
    code = machine_function(_policy_text(request, current))
    policy = Policy(code, _values_of(request, current.plan), needs_order=current.needs_order)
    long_loops = {reason for (_, is_long), reason in current.sites.items() if is_long}
    if reason := try_out(policy, request.rules, request.players, choose, long_loops):
        raise _refusal_for(reason, current)
    current.memo.clear()
    return _Compiled(policy, current.plan, current, request.rules)


def differing(place: tuple[str, int]) -> RefusalError:
    refusal = RefusalError(DIFFERING, "That is a fault in cfsim, and worth reporting.")
    refusal.place = place
    return refusal


def _refusal_for(reason: int, current: Flow) -> RefusalError:
    if reason == DIFFERS:
        return differing(current.place)
    place, is_long_loop = list(current.sites)[reason - 1]
    refusal = RefusalError(
        "an exception, a warning, a very large number or a very long list that it often meets",
        "Test with `if` first, use floats, or use `max` in place of a list.",
    )
    if is_long_loop:
        turns = min(4 * current.plan.while_turns, _MOST_WHILE_TURNS)
        refusal = RefusalError(
            f"a while loop of over {turns} turns",
            "Work its result out directly.",
            while_turns=turns,
        )
    refusal.place = place
    return refusal


def _policy_text(request: Request, current: Flow) -> str:
    def choice(block: Block, legal: TileSet) -> tuple[Rank, Numbers, Number]:
        lanes = view_of_lanes(block, request.players, legal)
        luck = Chance()
        moves = lanes.moves
        view = SymbolicView(lanes, request.rules, luck)
        params = _parameters(request, block, current.plan)

        def value_of(move: Move) -> Any:
            luck.start_on(move)
            return call(request.function, view, move, **params)

        try:
            if request.arity == 2:
                tile, covers = _as_choice(moves, *best_move_in(moves, request.rules, value_of))
            else:
                chosen = call(request.function, view, **params)
                numbered = for_each_case(
                    lambda move: tuple(number(n, int) for n in legal_choice(lanes.moves, move)),
                    chosen,
                )
                tile, covers = (as_num(part).lanes for part in numbered)  # type: ignore[union-attr]
        except RaisedError:
            tile = block.tile
            covers = 0
        return tile, 1 << covers, current.fault_code()

    with flowing(current):
        return costly_policy(choice, request.highest)


def _as_choice(moves: LaneMoves, tile: Rank, on_high: Mask) -> tuple[Rank, Number]:
    high, low, _ = moves.halves_and_cost(tile)
    return tile, where(on_high, high, low)


def whole_weights_policy(request: Request, largest: int) -> Policy:
    """Sums the features that its parameters name, in ints. No weight is past `largest`."""

    def whole_sum(view: Any, move: Move, **given: Num) -> Any:
        values = [as_num(call(FEATURES[name], view, move)).lanes for name in given]  # type: ignore[union-attr]
        whole = [each.lanes.whole(-largest, largest) for each in given.values()]
        return number(sum_of_products(zip(values, whole, strict=True)), int)

    return built_in_policy("whole weights", replace(request, function=Native(whole_sum)))


def _floats_in(value: Any) -> list[float]:
    if type(value) is np.ndarray and value.ndim == 1 and value.dtype == np.float64:
        return list(value.tolist())
    items = value if type(value) in (list, tuple) else [value]
    return list(items) if all(type(item) is float for item in items) else []


def _values_of(request: Request, plan: Plan) -> tuple[float, ...]:
    return tuple(value for floats in request.free_floats(plan).values() for value in floats)


def _parameters(request: Request, block: Block, plan: Plan) -> dict[str, Any]:
    params = dict(request.params)
    stored = iter(block.parameters[block.policy])
    for name, floats in request.free_floats(plan).items():
        kind = type(params[name])
        numbers = [
            number(next(stored), np.float64 if kind is np.ndarray else float) for _ in floats
        ]
        params[name] = (
            numbers[0]
            if kind is float
            else tuple(numbers)
            if kind is tuple
            else _Floats(kind, numbers)
        )
    return params


class _Floats(Collection):
    """A list or an array of parameters. For any other use than these, its values are fixed."""

    def __init__(self, kind: type, numbers: list[Num]) -> None:
        self.kind = kind
        self._numbers = tuple(numbers)

    def entries(self) -> Iterator[Entry]:
        return entries_of(self._numbers)

    def length(self) -> int:
        return len(self._numbers)

    def item(self, key: Any) -> Any:
        if (index := as_num(key)) is None or not index.types <= {int, np.int64}:
            self.truth()
        return item_of(self._numbers, key)

    def truth(self) -> NoReturn:
        raise RefusalError("that use of an array", "Index it with an int.")

    def contains(self, value: Any) -> NoReturn:
        self.truth()
