"""What a stored run says about itself. Reading it never runs code."""

from functools import cached_property
from typing import Any

import msgspec

from cfsim.errors import CfsimError
from cfsim.files.documents import as_plain, checksum
from cfsim.game.rules import Rules
from cfsim.runs.match import Match
from cfsim.runs.setup import Setup
from cfsim.strategies.base import BaseStrategy, StoredStrategy
from cfsim.strategies.lookup import Strategies, find_strategies, without_code


class StoredEntrant(StoredStrategy):
    label: str
    address: str


class Manifest(msgspec.Struct, dict=True):
    seed: int
    rules: dict[str, Any]
    keep_order: bool
    table: list[int]
    strategies: list[StoredEntrant]
    deals_wanted: int
    deals_written: int
    ways: list[str] | None = None
    """How each entrant played when the run began. Release 1 did not say."""

    @classmethod
    def of(cls, match: Match) -> "Manifest":
        setup = match.setup
        entrants = [
            StoredEntrant(**as_plain(entrant.stored()), label=label, address=entrant.address)
            for entrant, label in zip(match.entrants, setup.labels, strict=True)
        ]
        return cls(
            setup.seed, setup.rules.to_dict(), setup.keep_order, list(setup.table), entrants, 0, 0
        )

    @cached_property
    def setup(self) -> Setup:
        labels, addresses = zip(*((s.label, s.address) for s in self.strategies), strict=True)
        return Setup(
            labels, addresses, tuple(self.table), Rules(**self.rules), self.seed, self.keep_order
        )

    @property
    def stamp(self) -> str:
        """Equal for runs of the same games, however long they are."""
        players = [[each.label, each.identity] for each in self.strategies]
        return checksum([self.seed, self.rules, self.keep_order, self.table, players])

    def difference(self, other: "Manifest") -> str | None:
        """In words, why the other's games would not be these."""
        mine, theirs = self.setup, other.setup
        if mine.rules != theirs.rules:
            return f"its rules are {mine.rules}, not {theirs.rules}"
        if mine.seed != theirs.seed:
            return f"its seed is {mine.seed}, not {theirs.seed}"
        if mine.keep_order != theirs.keep_order:
            return f"it was played with{'' if mine.keep_order else 'out'} --keep-order"
        if (mine.labels, mine.table) != (theirs.labels, theirs.table):
            return f"its strategies are {','.join(mine.labels[entrant] for entrant in mine.table)}"
        for stored, given in zip(self.strategies, other.strategies, strict=True):
            if stored.identity != given.identity:
                return f"the strategy {stored.label} has changed"
        return None

    def match(self, strategies: Strategies | None) -> Match:
        """The run's match, with those entrants that are code taken from `strategies`."""
        offered = find_strategies(strategies or [])
        table = self.setup.table_as_typed
        return Match(self.setup, tuple(_restore(each, offered, table) for each in self.strategies))


def _restore(stored: StoredEntrant, offered: list[BaseStrategy], table: str) -> BaseStrategy:
    if (found := without_code(stored)) is not None:
        return found
    for strategy in offered:
        if strategy.stored().identity == stored.identity:
            return strategy
    if any(strategy.name == stored.name for strategy in offered):
        text = f"{stored.label} has changed since this run. _manifest.json has its old source."
        if " has no source file: " in str(stored.source):
            text += " Part of it is known by its bytecode, so also use the run's version of Python."
        raise CfsimError(text)
    raise CfsimError(
        f"{stored.label} is code, and loading a run never runs code. Pass it as `strategies`, "
        f"as in --strategies {table}."
    )
