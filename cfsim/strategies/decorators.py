"""Making a strategy of what a user wrote."""

import inspect
from typing import Any

from cfsim.errors import CfsimError
from cfsim.strategies.base import BaseStrategy
from cfsim.strategies.classes import ClassStrategy
from cfsim.strategies.functions import FunctionStrategy


def strategy(definition: Any) -> BaseStrategy:
    """Make a strategy of a function `(view, move) -> value`, or of a class with `choose(view)`.

    The legal move with the highest value is played; ties go to the move that `greedy` prefers.
    A value may be a tuple, compared like a sort key. Keyword defaults are parameters.

    >>> @strategy
    ... def heavy_but_flexible(view, move):
    ...     return move.cost + 4 * view.held(move.shows)
    """
    if isinstance(definition, BaseStrategy):
        return definition
    if inspect.isclass(definition):
        return ClassStrategy(definition)
    if inspect.isfunction(definition):
        return FunctionStrategy(definition)
    raise CfsimError(
        f"{definition!r:.60} is not a strategy. Give a name, a function (view, move) -> value, "
        "or a class with choose(view)."
    )
