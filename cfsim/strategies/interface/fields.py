"""A field: the opponents who fill the other seats of a table."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

from cfsim.errors import CfsimError
from cfsim.game.rules import Rules
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.ways import Answerer

if TYPE_CHECKING:
    from cfsim.engine.state import Policy


T = TypeVar("T")


def repeated(field: Sequence[T], players: int) -> list[T]:
    """Repeat a field until it fills all seats but one."""
    if players <= len(field):
        raise CfsimError(
            f"{len(field)} opponents need at least {len(field) + 1} players. Add players, or list "
            "fewer opponents."
        )
    return [field[seat % len(field)] for seat in range(players - 1)]


def compiled_ways(
    strategies: Sequence[BaseStrategy], rules: Rules, players: int
) -> tuple[list[Policy], list[Answerer]]:
    """Give the strategies' policies and answerers, for work that cannot wait on Python."""
    policies = []
    answerers = []
    for strategy in strategies:
        way = strategy.way(rules, players)
        if way.name != "vector" or way.policy is None:
            raise CfsimError(
                f"This works only with compiled strategies. See `cfsim check {strategy.address}`."
            )
        if way.policy.needs_events:
            raise CfsimError(f"{strategy.name} reads view.events, which only a whole round has.")
        if way.policy.memory:
            raise CfsimError(f"{strategy.name} remembers things, so it can only play whole games.")
        policies.append(way.policy)
        answerers.append(way.answerer())
    return policies, answerers
