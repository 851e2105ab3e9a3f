"""Making a strategy of what a user wrote."""

from __future__ import annotations

import inspect

from cfsim.errors import CfsimError, described
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.strategy import Strategy
from cfsim.strategies.kinds.classes import ClassStrategy
from cfsim.strategies.kinds.defined import Definition
from cfsim.strategies.kinds.functions import FunctionStrategy


def as_strategy(definition: Strategy | Definition) -> BaseStrategy:
    if isinstance(definition, BaseStrategy):
        return definition
    if inspect.isclass(definition) or inspect.ismethod(getattr(definition, "choose", None)):
        return ClassStrategy(definition)
    if callable(definition):
        return FunctionStrategy(definition)
    raise CfsimError(
        f"{described(definition)} is not a strategy. "
        "Give a name, a function (view, move) -> value, or a class with choose(view)."
    )
