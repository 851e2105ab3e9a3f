"""What all strategies that are written in Python share."""

import inspect
from pathlib import Path
from typing import Any

from cfsim.compiler import bytecode, dependencies
from cfsim.errors import CfsimError
from cfsim.strategies.base import BaseStrategy


class BadAnswerError(Exception):
    """A strategy returned something that cannot be played or compared."""


class DefinedStrategy(BaseStrategy):
    def __init__(self, definition: Any, arguments: int, example: str) -> None:
        self.definition = definition
        name = definition.__name__.strip("<>")
        parameters = list(inspect.signature(definition).parameters.values())
        extra = parameters[arguments:]
        if len(parameters) < arguments or any(p.default is p.empty for p in extra):
            raise CfsimError(f"{name} must be callable as {example}. Give the rest defaults.")
        description = inspect.cleandoc(definition.__doc__ or "")
        super().__init__(name, description, {p.name: p.default for p in extra})
        if (path := Path(self._code().co_filename)).suffix == ".py" and path.is_file():
            self.home = f"{path}:{name}"

    def _code(self) -> Any:
        return inspect.unwrap(getattr(self.definition, "choose", self.definition)).__code__

    def place(self) -> str:
        return bytecode.place(self._code())

    def source(self) -> str:
        return dependencies.survey(self.definition).text

    def _fingerprint(self) -> str:
        return dependencies.survey(self.definition).fingerprint

    def check(self) -> None:
        if not self.is_built_in and (use := dependencies.survey(self.definition).randomness):
            raise CfsimError(
                f"{self.name} draws on {use}, so its games could not be replayed. "
                "Use view.random(), which is uniform on [0, 1)."
            )
