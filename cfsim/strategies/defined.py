"""What all strategies that are written in Python share."""

import copy
import gc
import inspect
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from cfsim.compiler import dependencies
from cfsim.compiler.origins import is_installed, package
from cfsim.errors import CfsimError
from cfsim.game.tiles import KEEP, Move
from cfsim.game.view import View
from cfsim.strategies.base import BaseStrategy


class BadAnswerError(Exception):
    """A strategy returned something that cannot be played or compared."""


class DefinedStrategy(BaseStrategy):
    def __init__(
        self, definition: Any, parameters: Iterable[inspect.Parameter], example: str
    ) -> None:
        self.definition, named = definition, innermost(definition)
        name = getattr(named, "__name__", type(named).__name__).strip("<>")
        extra = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        if any(p.default is p.empty for p in extra):
            raise CfsimError(f"{name} must be callable as {name}{example}. Give the rest defaults.")
        super().__init__(
            name, inspect.cleandoc(named.__doc__ or ""), {p.name: p.default for p in extra}
        )
        if (path := Path(self.place()[0])).suffix == ".py" and path.is_file():
            self.home = f"{path}:{name}"

    def place(self) -> tuple[str, int]:
        named = innermost(self.definition)
        candidates = getattr(named, "choose", None), named, type(named).__call__
        codes = (
            getattr(inspect.unwrap(each), "__code__", None)
            for each in candidates
            if each is not None
        )
        code: CodeType | None = next(filter(None, codes), None)
        return (code.co_filename, code.co_firstlineno) if code else super().place()

    def _surveyed(self) -> dependencies.Dependencies:
        return dependencies.survey(self.definition)

    def source(self) -> str:
        return self._surveyed().text

    def _fingerprint(self) -> str:
        return self._surveyed().fingerprint

    def talks(self) -> bool:
        return self._surveyed().talks

    def check(self) -> None:
        if not self.is_built_in and (use := self._surveyed().randomness):
            raise CfsimError(
                f"{self.name} draws on {use}, so its games could not be replayed. "
                "Use view.random(), which is uniform on [0, 1)."
            )


def innermost(definition: Any) -> Any:
    return innermost(definition.func) if isinstance(definition, partial) else definition


def checked_move(move: Any, view: View) -> Move:
    if not isinstance(move, Move):
        raise BadAnswerError(
            f"it chose {move!r:.60}, a {type(move).__name__}: return one of view.moves"
        )
    if move not in view.moves and not (move == KEEP and view.can_keep):
        raise BadAnswerError(f"it chose {move!r:.60}, which is not in view.moves")
    return move


def own_copy(thing: Any) -> Any:
    """For one seat of one game, so that it remembers no other. Libraries' objects are shared."""
    shared: dict[int, Any] = {}

    def visit(value: Any, depth: int) -> None:
        is_large = getattr(value, "nbytes", 0) > _LARGEST_COPIED
        if is_large or (is_installed(value) and package(value) not in ("numpy", package(thing))):
            shared[id(value)] = value
        elif depth and not isinstance(value, type | FunctionType | ModuleType):
            for part in gc.get_referents(value):
                visit(part, depth - 1)

    visit(thing, 4)
    shared.pop(id(thing), None)
    return copy.deepcopy(thing, shared)


_LARGEST_COPIED = 100_000  # bytes of an array
