"""What all strategies that are written in Python share."""

import inspect
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import ClassVar, Protocol, cast

from cfsim.errors import CfsimError, described
from cfsim.game.tiles import KEEP, Move
from cfsim.game.view import View
from cfsim.strategies.interface.base import UNNAMED, BaseStrategy
from cfsim.strategies.interface.failures import BadAnswerError


class Chooser(Protocol):
    """An object that chooses moves."""

    def choose(self, view: View, /) -> Move: ...


Definition = Callable[..., object] | Chooser
"""What a user writes: a function, a class or an instance."""


class DefinedStrategy(BaseStrategy):
    """A strategy that is made of a definition, whose keyword defaults are its parameters."""

    adds_to_definition: ClassVar[bool] = False
    """Whether it is more than its definition, as a batch strategy with its columns is."""

    def __init__(
        self, definition: Definition, parameters: Iterable[inspect.Parameter], example: str
    ) -> None:
        self.definition = definition
        named = innermost(definition)
        name = getattr(named, "__name__", type(named).__name__).strip("<>")
        defaults = {
            each.name: each.default
            for each in parameters
            if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        }
        if any(default is inspect.Parameter.empty for default in defaults.values()):
            raise CfsimError(f"{name} must be callable as {name}{example}. Give the rest defaults.")
        super().__init__(name, inspect.cleandoc(named.__doc__ or ""), defaults)
        self.home = f"{self.place()[0]}:{name}" if self._is_named_in_its_file() else UNNAMED

    def _function(self) -> FunctionType | None:
        """Find the function in which its code begins, if there is one."""
        named = innermost(self.definition)
        for candidate in getattr(named, "choose", None), named, type(named).__call__:
            function = inspect.unwrap(candidate) if callable(candidate) else None
            if hasattr(function, "__code__"):
                return cast(FunctionType, function)  # or a method, which has the same attributes
        return None

    def _is_named_in_its_file(self) -> bool:
        path = Path(self.place()[0])
        is_top_level = getattr(self.definition, "__qualname__", None) == self.name
        if not (is_top_level and path.suffix == ".py" and path.is_file()):
            return False
        names = getattr(self._function(), "__globals__", {})
        if self.name not in names:  # it is being decorated, and the name will refer to the result
            return True
        return names[self.name] is self.definition and not self.adds_to_definition

    def place(self) -> tuple[str, int]:
        function = self._function()
        if function is None:
            return super().place()
        return function.__code__.co_filename, function.__code__.co_firstlineno

    def _origin(self) -> Hashable:
        return same_object(self.definition)

    def _own_parts(self) -> dict[str, object]:
        return {"kind": type(self), "definition": self.definition}


def innermost(definition: Definition) -> Definition:
    """Look through any `partial` to what it calls."""
    while isinstance(definition, partial):
        definition = definition.func
    return definition


def checked_move(move: object, view: View) -> Move:
    if not isinstance(move, Move):
        raise BadAnswerError(
            f"it chose {described(move)}, of type {type(move).__name__}: return one of view.moves"
        )
    is_legal = move in view.moves or (move == KEEP and view.can_keep)
    if not is_legal:
        raise BadAnswerError(f"it chose {described(move)}, which is not in view.moves")
    return move


def same_object(definition: object) -> Hashable:
    """Give a key that is equal only for this object. Python makes a bound method anew each time."""
    if inspect.ismethod(definition):
        return id(definition.__self__), id(definition.__func__)
    return id(definition)
