"""The interface through which compiled code calls another strategy."""

from collections.abc import Mapping
from typing import Any


class Parameterised:
    """What the compiler needs to know of a strategy that another one calls."""

    name: str
    arity = 0
    """1 if its definition takes a view, or 2 if it takes a view and a move."""
    definition: Any = None
    """The function or class that it was made of, if any."""

    @property
    def params(self) -> Mapping[str, Any]:
        raise NotImplementedError

    def made_of(self) -> dict[str, object]:
        """Give, by name, all that decides how it plays."""
        raise NotImplementedError
