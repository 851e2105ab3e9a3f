"""Strategies seated at a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cfsim.game.rules import Rules
from cfsim.runs.commands import command_line
from cfsim.runs.setup import Setup
from cfsim.strategies.base import BaseStrategy


@dataclass(frozen=True)
class Match:
    setup: Setup
    entrants: tuple[BaseStrategy, ...]

    @classmethod
    def seat(
        cls,
        strategies: Sequence[BaseStrategy],
        rules: Rules,
        seed: int,
        *,
        keep_order: bool = False,
        apart: int = 0,
    ) -> "Match":
        """The same strategy twice is one entrant, but each of the first `apart` stays its own."""
        rules.tiles_dealt(len(strategies))
        identities = [index if index < apart else s.identity for index, s in enumerate(strategies)]
        distinct = list(dict.fromkeys(identities))
        entrants = tuple(strategies[identities.index(each)] for each in distinct)
        for entrant in entrants:
            entrant.check()
        addresses = tuple(entrant.address for entrant in entrants)
        table = tuple(map(distinct.index, identities))
        return cls(
            Setup(distinct_labels(entrants), addresses, table, rules, seed, keep_order), entrants
        )

    @property
    def users_code(self) -> list[BaseStrategy]:
        return [entrant for entrant in self.entrants if entrant.is_users_code]

    def sources(self) -> list[str]:
        """What can be read of the users' code, to tell whether it reached another process whole."""
        return [entrant.stored().source for entrant in self.users_code]


def addresses(strategies: Sequence[BaseStrategy]) -> str:
    """As they would be listed on the command line."""
    return ",".join(strategy.address for strategy in strategies)


def play_command(file: Path, field: Sequence[BaseStrategy], rules: Rules) -> str:
    """Give the command that plays a strategy's file against a field."""
    return command_line(["run", "--strategies", f"{file},{addresses(field)}"], None, rules)


def distinct_labels(strategies: Sequence[BaseStrategy]) -> tuple[str, ...]:
    labels: list[str] = []
    for strategy in strategies:
        label = strategy.label
        copies = 1
        while label in labels:
            copies += 1
            label = f"{strategy.label} #{copies}"
        labels.append(label)
    return tuple(labels)
