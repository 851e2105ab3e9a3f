"""A strategy that is written as a function which values moves."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from cfsim.game import chance
from cfsim.game.tiles import Move
from cfsim.game.view import View, facts_of
from cfsim.strategies.base import Player
from cfsim.strategies.defined import BadAnswerError, DefinedStrategy

if TYPE_CHECKING:
    from cfsim.engine.state import Policy


def best_move(view: View, value_of: Callable[[View, Move], Any]) -> Move:
    if len(view.moves) == 1:
        return view.moves[0]

    def checked_value(move: Move) -> tuple[Any, ...]:
        facts_of(view).dice.call = chance.first_call(move.high, move.low, move.covers)
        value = value_of(view, move)
        parts = value if isinstance(value, tuple) else (value,)
        if not _is_comparable(parts):
            raise BadAnswerError(f"it valued {move} as {value!r:.60}, not as a number or a tuple")
        return parts

    return max(view.moves, key=checked_value)


def _is_comparable(value: Any) -> bool:
    if isinstance(value, int):
        return True
    if isinstance(value, tuple):
        return bool(value) and all(map(_is_comparable, value))
    is_number = isinstance(value, numbers.Real) or getattr(value, "shape", None) == ()
    return is_number and not math.isnan(value)


class FunctionStrategy(DefinedStrategy):
    """Calling it gives a move's value, so that one strategy can build on another."""

    skips_forced_moves = True

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, 2, f"{function.__name__}(view, move)")

    def __call__(self, view: View, move: Move, *positional: Any, **changes: Any) -> Any:
        changes.update(zip(self._params, positional, strict=False))
        return self.definition(view, move, **self._params | changes)

    def player(self) -> Player:
        value_of = partial(self.definition, **self._params)
        return lambda view: best_move(view, value_of)

    def policy(self, highest: int, players: int) -> Policy:
        from cfsim.compiler.policies import function_policy

        return function_policy(self, highest, players)
