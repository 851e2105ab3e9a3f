"""Strategies that are written as a function, or as a class."""

from __future__ import annotations

import inspect
import math
import numbers
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cfsim.errors import CfsimError
from cfsim.game import chance
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.strategies import bytecode, reach
from cfsim.strategies.base import NeedsPythonError, Player, Strategy

if TYPE_CHECKING:
    from cfsim.engine.table import Policy


class BadAnswerError(Exception):
    """A strategy returned something that cannot be played or compared."""


def strategy(definition: Any) -> Strategy:
    """Make a strategy of a function `(view, move) -> value`, or of a class with `choose(view)`.

    The legal move with the highest value is played; ties go to the move that `greedy` prefers.
    A value may be a tuple, compared like a sort key. Keyword defaults are parameters.

    >>> @strategy
    ... def heavy_but_flexible(view, move):
    ...     return move.cost + 4 * view.held(move.shows)
    """
    if isinstance(definition, Strategy):
        return definition
    if inspect.isclass(definition):
        return ClassStrategy(definition)
    if inspect.isfunction(definition):
        return FunctionStrategy(definition)
    raise CfsimError(
        f"{definition!r:.60} is not a strategy. Give a name, a function (view, move) -> value, "
        "or a class with choose(view)."
    )


def best_move(view: View, value_of: Callable[[View, Move], Any]) -> Move:
    if len(view.moves) == 1:
        return view.moves[0]

    def checked_value(move: Move) -> tuple[Any, ...]:
        view._dice.call = chance.first_call(move.high, move.low, move.covers)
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


class _Defined(Strategy):
    def __init__(self, definition: Any, arguments: int, example: str) -> None:
        self._definition = definition
        name = definition.__name__.strip("<>")
        parameters = list(inspect.signature(definition).parameters.values())
        extra = parameters[arguments:]
        if len(parameters) < arguments or any(p.default is p.empty for p in extra):
            raise CfsimError(f"{name} must be callable as {example}. Give the rest defaults.")
        description = inspect.cleandoc(definition.__doc__ or "")
        super().__init__(name, description, {p.name: p.default for p in extra})
        if (path := Path(self._code().co_filename)).suffix == ".py" and path.is_file():
            self._address = f"{path}:{name}"

    def _code(self) -> Any:
        return inspect.unwrap(getattr(self._definition, "choose", self._definition)).__code__

    def _place(self) -> str:
        return bytecode.place(self._code())

    def _source(self) -> str:
        return reach.survey(self._definition).text

    def _fingerprint(self) -> str:
        return reach.survey(self._definition).fingerprint

    def _check(self) -> None:
        if not self._is_built_in and (use := reach.survey(self._definition).randomness):
            raise CfsimError(
                f"{self.name} draws on {use}, so its games could not be replayed. "
                "Use view.random(), which is uniform on [0, 1)."
            )


class FunctionStrategy(_Defined):
    """Calling it gives a move's value, so that one strategy can build on another."""

    _skips_forced_moves = True

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, 2, f"{function.__name__}(view, move)")
        self._lane_form: str | None = None

    def __call__(self, view: View, move: Move, *positional: Any, **changes: Any) -> Any:
        changes.update(zip(self._params, positional, strict=False))
        return self._definition(view, move, **self._params | changes)

    def player(self) -> Player:
        value_of = partial(self._definition, **self._params)
        return lambda view: best_move(view, value_of)

    def _policy(self, highest: int, players: int) -> Policy:
        from cfsim.strategies import compiler

        return compiler.function_policy(self, highest, players)


class ClassStrategy(_Defined):
    """A new instance plays each seat of each game, so it may remember that game and no other."""

    def __init__(self, kind: type) -> None:
        if not inspect.isfunction(getattr(kind, "choose", None)):
            raise CfsimError(f"The class {kind.__name__} needs a method choose(self, view).")
        super().__init__(kind, 0, f"{kind.__name__}()")

    def player(self) -> Player:
        instance = self._definition(**self._params)

        def choose(view: View) -> Move:
            move = instance.choose(view)
            if not isinstance(move, Move):
                raise BadAnswerError(
                    f"it chose {move!r:.60}, a {type(move).__name__}: return one of view.moves"
                )
            if move not in view.moves:
                raise BadAnswerError(f"it chose {move!r:.60}, which is not in view.moves")
            return move

        return choose

    def _policy(self, highest: int, players: int) -> Policy:
        if self._is_built_in:
            raise NeedsPythonError
        raise NeedsPythonError(f"it is a class ({self._place()})")
