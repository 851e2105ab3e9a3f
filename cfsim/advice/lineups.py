"""Who is assumed to play each seat, when rounds are played out for advice."""

from collections.abc import Hashable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

from cfsim.arrays import Array
from cfsim.engine.state import Policy
from cfsim.errors import CfsimError
from cfsim.game.rules import Rules
from cfsim.game.view import View
from cfsim.strategies.builtin.master import master
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.failures import naming_failures
from cfsim.strategies.interface.fields import compiled_ways
from cfsim.strategies.interface.ways import Answerer
from cfsim.strategies.lookup.finder import Strategies, find_strategies


@dataclass(frozen=True)
class Lineup:
    """A strategy for each seat, starting with one's own. They must compile."""

    rules: Rules
    strategies: tuple[BaseStrategy, ...]
    are_opponents_named: bool = True
    """If not, the judge reads their styles from their moves."""

    @classmethod
    def of(cls, strategies: Strategies, rules: Rules, players: int) -> Self:
        """Seat one strategy everywhere, or one in each seat."""
        return cls(rules, _one_or_each(strategies, players, "seats"))

    @classmethod
    def against(cls, opponents: Strategies | None, rules: Rules, players: int) -> Self:
        """Seat `master`, and then one opponent for all or one for each; by default `master` too."""
        others = _one_or_each(opponents or [master], players - 1, "opponents")
        return cls(rules, (master, *others), are_opponents_named=bool(opponents))

    @property
    def players(self) -> int:
        return len(self.strategies)

    @property
    def is_uniform(self) -> bool:
        return len({each.identity for each in self.strategies}) == 1

    @property
    def is_all_master(self) -> bool:
        return all(each.identity == master.identity for each in self.strategies)

    @cached_property
    def cache(self) -> dict[Hashable, Array]:
        """The games simulated for this line-up. Never shared for users' code, which may change."""
        if any(each.is_users_code for each in self.strategies):
            return {}
        return _shared_cache(self.rules, tuple(each.identity for each in self.strategies))

    def ways(self) -> tuple[Sequence[Policy], Sequence[Answerer]]:
        return compiled_ways(self.strategies, self.rules, self.players)

    def policy_of_seat(self, view: View) -> list[int]:
        return [(seat - view.seat) % self.players for seat in range(self.players)]

    def seats_unlike_master(self, view: View) -> list[int]:
        seated = (self.strategies[policy] for policy in self.policy_of_seat(view))
        return [seat for seat, each in enumerate(seated) if each.identity != master.identity]

    def naming_failures(self) -> AbstractContextManager[None]:
        return naming_failures(self.strategies, "in a rollout")


@lru_cache(maxsize=8)
def _shared_cache(rules: Rules, identities: Hashable) -> dict[Hashable, Array]:
    return {}


def _one_or_each(strategies: Strategies, count: int, what: str) -> tuple[BaseStrategy, ...]:
    found = tuple(find_strategies(strategies))
    if len(found) not in (1, count):
        each = f", or {count}" if count > 1 else ""
        raise CfsimError(f"Give one strategy for all the {what}{each}, not {len(found)}.")
    return found * (count // len(found))
