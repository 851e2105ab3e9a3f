"""Marking a strategy as built in. The catalogue finds what is marked."""

from collections.abc import Callable
from typing import Any, TypeVar

from cfsim.files.values import plain_name
from cfsim.game.rules import Rules
from cfsim.strategies.base import BaseStrategy
from cfsim.strategies.functions import FunctionStrategy

S = TypeVar("S", bound=BaseStrategy)


def built_in(definition: Callable[..., Any]) -> Any:
    """`@strategy`, and make it known by name."""
    return marked(FunctionStrategy(definition))


def marked(made: S) -> S:
    made.name = made.home = made.built_on = plain_name(made.name)
    made.is_built_in = True
    return made


def with_lane_form(definition: Callable[..., Any]) -> Any:
    """`@built_in`, with a quicker form of the same name in `lane_forms`."""
    return marked(_WithLaneForm(definition))


class _WithLaneForm(FunctionStrategy):
    def policy(self, rules: Rules, players: int) -> Any:
        if self._changes() or not self.is_built_in:
            return super().policy(rules, players)
        from cfsim.strategies.builtin import lane_forms

        return lane_forms.policy_of(self.definition.__name__, rules.set)
