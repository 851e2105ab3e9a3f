"""A strategy, as far as code that builds on it is concerned."""

from collections.abc import Mapping
from typing import Any


class Parameterised:
    """What the compiler needs to know of a strategy that another one calls."""

    name: str
    arity = 0
    """How many of a view and a move its definition takes, if it can be called with them."""
    definition: Any = None
    """The function or class that it was made of, if any."""

    @property
    def params(self) -> Mapping[str, Any]:
        raise NotImplementedError

    def made_of(self) -> dict[str, object]:
        """Give, by name, all that decides how it plays."""
        raise NotImplementedError
