"""Marking a strategy as built in. The catalogue finds what is marked."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from cfsim.files.values import plain_name
from cfsim.game.rules import Rules
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.kinds.functions import FunctionStrategy

if TYPE_CHECKING:
    from cfsim.engine.state import Policy

S = TypeVar("S", bound=BaseStrategy)


def built_in(definition: Callable[..., object]) -> FunctionStrategy:
    """Make a built-in strategy of a function."""
    return marked(FunctionStrategy(definition))


def marked(made: S) -> S:
    """Mark a strategy as built in, under its name as people type it."""
    made.name = plain_name(made.name)
    made.home = made.name
    made.built_on = made.name
    made.is_built_in = True
    return made


def with_lane_form(definition: Callable[..., object]) -> FunctionStrategy:
    """Make a built-in that has a quicker form of the same name in `lane_forms`."""
    return marked(_WithLaneForm(definition))


class _WithLaneForm(FunctionStrategy):
    def policy(self, rules: Rules, players: int) -> Policy:
        if self._changes() or not self.is_built_in:
            return super().policy(rules, players)
        from cfsim.strategies.builtin import lane_forms

        return lane_forms.policy_of(self.definition.__name__, rules.set)
