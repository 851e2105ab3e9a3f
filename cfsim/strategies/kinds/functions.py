"""A strategy that is written as a function: one that values a move, or one that chooses."""

from __future__ import annotations

import inspect
import math
import numbers
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from cfsim.errors import CfsimError, described
from cfsim.game import chance
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.game.view import View, random_stream
from cfsim.strategies.interface.failures import BadAnswerError
from cfsim.strategies.interface.strategy import Player
from cfsim.strategies.interface.ways import Obstacle, Way
from cfsim.strategies.kinds.defined import DefinedStrategy, checked_move
from cfsim.strategies.users_code.copying import bytes_in_copy, own_copy

if TYPE_CHECKING:
    from cfsim.engine.state import Policy


def best_move(view: View, value_of: Callable[[View, Move], Any]) -> Move:
    if len(view.moves) == 1:
        return view.moves[0]
    dice = random_stream(view)

    def checked_value(move: Move) -> tuple[Any, ...]:
        dice.call = chance.first_call(move.high, move.low, move.covers)
        value = value_of(view, move)
        parts = value if isinstance(value, tuple) else (value,)
        if not _is_comparable(parts):
            raise BadAnswerError(
                f"it valued {move} as {described(value)}: "
                "return a number or a tuple of them, never nan"
            )
        return parts

    return max(view.moves, key=checked_value)


def _is_comparable(value: Any) -> bool:
    if isinstance(value, int):
        return True
    if isinstance(value, tuple):
        return bool(value) and all(map(_is_comparable, value))
    is_number = isinstance(value, numbers.Real) or getattr(value, "shape", None) == ()
    return is_number and not math.isnan(value)


def _chosen_move(view: View, choose: Callable[[View], object]) -> Move:
    if len(view.moves) == 1:
        return view.moves[0]
    return checked_move(choose(view), view)


def _takes_a_move(given: Sequence[inspect.Parameter]) -> bool:
    """Say whether a function with these parameters values a move, or else chooses one."""
    if len(given) == 1:
        return given[0].kind is inspect.Parameter.VAR_POSITIONAL
    second = given[1]
    is_positional = second.kind not in (second.KEYWORD_ONLY, second.VAR_KEYWORD)
    return second.name == "move" or (is_positional and second.default is second.empty)


class FunctionStrategy(DefinedStrategy):
    """A strategy that can be called as its function is, so that one can build on another."""

    skips_forced_moves = True

    def __init__(self, function: Callable[..., object]) -> None:
        try:
            given = list(inspect.signature(function).parameters.values())
        except ValueError:
            given = []
        if not given:
            raise CfsimError(
                f"{described(function)} must be callable as f(view, move), or as f(view)."
            )
        self.arity = 2 if _takes_a_move(given) else 1
        super().__init__(function, given[self.arity :], "(view, move)")
        self.has_memory = not inspect.isfunction(function)
        last_argument = given[: self.arity][-1]
        self._name_for_the_move = last_argument.name if self.arity == 2 else ""

    def check(self) -> None:
        if self._name_for_the_move.endswith(("mask", "masks")):
            raise CfsimError(
                f"{self.name} would be given a view and a move, and not observations and masks. "
                f"Wrap it as cfsim.envs.as_strategy({self.name})."
            )
        if self._name_for_the_move == "moves":
            raise CfsimError(
                f"{self.name} would be given one move at a time to value, and not a list of moves. "
                f"Define it as {self.name}(view, move), or as {self.name}(view) to choose among "
                "view.moves."
            )

    def __call__(self, *arguments: object, **changes: object) -> Any:
        changes.update(zip(self._params, arguments[self.arity :], strict=False))
        return self.definition(*arguments[: self.arity], **self._params | changes)

    def player(self) -> Player:
        definition = own_copy(self.definition) if self.has_memory else self.definition
        function = partial(definition, **self._params)
        if self.arity == 2:
            return partial(best_move, value_of=function)
        return partial(_chosen_move, choose=function)

    def bytes_a_player(self) -> int:
        return bytes_in_copy(self.definition)

    def way(self, rules: Rules, players: int) -> Way:
        from cfsim.compiler.flow import RefusalError

        try:
            return self._way("vector", self.policy(rules, players))
        except RefusalError as refusal:
            return self._python_way(rules, Obstacle.of(refusal))

    def policy(self, rules: Rules, players: int) -> Policy:
        """Compile it, or raise the compiler's `RefusalError`."""
        from cfsim.compiler import policies

        request = policies.Request(
            self.definition, self.arity, self._params, rules.set, players, None, self.place()
        )
        if self.built_on:
            return policies.built_in_policy(self.built_on, request)
        cache = self.cache.policies_of("its function")
        return policies.users_policy(replace(request, rules=rules), self.player(), cache)
