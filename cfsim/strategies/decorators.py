"""Making a strategy of what a user wrote."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, overload

from cfsim.errors import CfsimError
from cfsim.strategies.base import BaseStrategy, Strategy
from cfsim.strategies.classes import ClassStrategy
from cfsim.strategies.defined import Definition
from cfsim.strategies.functions import FunctionStrategy

if TYPE_CHECKING:
    from cfsim.strategies.batch import BatchStrategy, ColumnsLike, Model


def strategy(definition: Strategy | Definition) -> BaseStrategy:
    """Make a strategy of a function `(view, move) -> value`, or `(view) -> move`.

    The legal move with the highest value is played; ties go to the move that `greedy` prefers.
    A value may be a tuple, compared like a sort key. Keyword defaults are parameters.
    Anything that can be called so will do, and so will a class or an instance with `choose(view)`.

    >>> @strategy
    ... def heavy_but_flexible(view, move):
    ...     return move.cost + 4 * view.held(move.shows)
    """
    if isinstance(definition, BaseStrategy):
        return definition
    if inspect.isclass(definition) or inspect.ismethod(getattr(definition, "choose", None)):
        return ClassStrategy(definition)
    if callable(definition):
        return FunctionStrategy(definition)
    raise CfsimError(
        f"{definition!r:.60} is not a strategy. Give a name, a function (view, move) -> value, "
        "or a class with choose(view)."
    )


@overload
def batch_strategy(model: Model, *, columns: ColumnsLike) -> BatchStrategy: ...
@overload
def batch_strategy(*, columns: ColumnsLike) -> Callable[[Model], BatchStrategy]: ...
def batch_strategy(
    model: Model | None = None, *, columns: ColumnsLike
) -> BatchStrategy | Callable[[Model], BatchStrategy]:
    """Make a strategy of a function that is given a 2-D array, and returns a value for each row.

    A row is one legal move, and one call covers many positions. `columns` are features' names,
    or any functions `(view, move) -> number`.

    >>> @batch_strategy(columns=["cost", "double"])
    ... def linear(x):
    ...     return x @ [1, 100]
    """
    from cfsim.strategies.batch import BatchStrategy

    if model is None:  # it is a decorator
        return partial(BatchStrategy, columns=columns)
    return BatchStrategy(model, columns)
