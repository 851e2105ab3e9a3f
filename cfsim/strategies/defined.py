"""What all strategies that are written in Python share."""

import inspect
from collections.abc import Hashable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from cfsim.errors import CfsimError
from cfsim.game.tiles import KEEP, Move
from cfsim.game.view import View
from cfsim.strategies.base import UNNAMED, BaseStrategy
from cfsim.strategies.survey import Survey, survey_of


class BadAnswerError(Exception):
    """A strategy returned something that cannot be played or compared."""


class DefinedStrategy(BaseStrategy):
    adds_to_definition: ClassVar[bool] = False
    """Whether its definition alone would make another strategy."""

    def __init__(
        self, definition: Any, parameters: Iterable[inspect.Parameter], example: str
    ) -> None:
        self.definition = definition
        named = innermost(definition)
        name = getattr(named, "__name__", type(named).__name__).strip("<>")
        extra = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        if any(p.default is p.empty for p in extra):
            raise CfsimError(f"{name} must be callable as {name}{example}. Give the rest defaults.")
        super().__init__(
            name, inspect.cleandoc(named.__doc__ or ""), {p.name: p.default for p in extra}
        )
        self.home = f"{self.place()[0]}:{name}" if self._is_named_in_its_file() else UNNAMED

    def _function(self) -> Any:
        """The one in which its code begins, if any."""
        named = innermost(self.definition)
        candidates = getattr(named, "choose", None), named, type(named).__call__
        functions = (inspect.unwrap(each) for each in candidates if each is not None)
        return next((each for each in functions if hasattr(each, "__code__")), None)

    def _is_named_in_its_file(self) -> bool:
        path = Path(self.place()[0])
        is_top_level = getattr(self.definition, "__qualname__", None) == self.name
        if not (is_top_level and path.suffix == ".py" and path.is_file()):
            return False
        names = getattr(self._function(), "__globals__", {})
        if self.name not in names:  # it is being decorated, and the name will stand for the result
            return True
        return names[self.name] is self.definition and not self.adds_to_definition

    def place(self) -> tuple[str, int]:
        if (function := self._function()) is None:
            return super().place()
        return function.__code__.co_filename, function.__code__.co_firstlineno

    def _origin(self) -> Hashable:
        return same_object(self.definition)

    def _own_survey(self) -> Survey:
        return survey_of(self.definition)

    def check(self) -> None:
        if use := self.survey().randomness:
            raise CfsimError(
                f"{self.name} draws on {use}, so its games could not be replayed. "
                "Use view.random(), which is uniform on [0, 1)."
            )


def innermost(definition: Any) -> Any:
    return innermost(definition.func) if isinstance(definition, partial) else definition


def checked_move(move: Any, view: View) -> Move:
    if not isinstance(move, Move):
        raise BadAnswerError(
            f"it chose {move!r:.60}, of type {type(move).__name__}: return one of view.moves"
        )
    if move not in view.moves and not (move == KEEP and view.can_keep):
        raise BadAnswerError(f"it chose {move!r:.60}, which is not in view.moves")
    return move


def same_object(definition: object) -> Hashable:
    """Give a key that is equal only for this object. Python makes a bound method anew each time."""
    if inspect.ismethod(definition):
        return id(definition.__self__), id(definition.__func__)
    return id(definition)
