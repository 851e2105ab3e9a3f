"""Strategies seated at a table."""

import sys
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cfsim.game.rules import Rules
from cfsim.notation.commands import command_line
from cfsim.runs.setup import Setup
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.ways import Way
from cfsim.strategies.lookup.names import addresses, distinct_labels, own_labels
from cfsim.strategies.users_code.contents import Part, contents_of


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
        """Seat strategies. A repeated one is one entrant, unless it is among the first `apart`."""
        rules.tiles_dealt(len(strategies))
        identities = [
            place if place < apart else each.entrant_key for place, each in enumerate(strategies)
        ]
        distinct = list(dict.fromkeys(identities))
        entrants = tuple(strategies[identities.index(each)] for each in distinct)
        for entrant in entrants:
            entrant.check()
            if entrant.is_users_code:
                entrant.first_contents()  # before any play can change what it reads
            if entrant.program:
                entrant.program.first_files()
        setup = Setup(
            labels=distinct_labels(entrants),
            addresses=tuple(entrant.named_address for entrant in entrants),
            table=tuple(map(distinct.index, identities)),
            rules=rules,
            seed=seed,
            keep_order=keep_order,
        )
        return cls(setup, entrants)

    def labelled_as_stored(self, stored: Sequence[str]) -> "Match":
        """Take a stored run's labels, if they differ only in using the strategies' own names."""
        if tuple(stored) != own_labels(self.entrants):
            return self
        return Match(replace(self.setup, labels=tuple(stored)), self.entrants)

    def ways(self) -> list[Way]:
        return [entrant.way(self.setup.rules, self.setup.players) for entrant in self.entrants]

    def users_code_in(self, ways: Sequence[str], *wanted: str) -> list[BaseStrategy]:
        """List the user-written entrants whose way of playing, given in `ways`, is wanted."""
        pairs = zip(self.entrants, ways, strict=False)
        return [entrant for entrant, way in pairs if entrant.is_users_code and way in wanted]

    @property
    def users_code(self) -> list[BaseStrategy]:
        return [entrant for entrant in self.entrants if entrant.is_users_code]

    @property
    def has_program(self) -> bool:
        """Whether a program plays, so that playing a game again may give another game."""
        return any(entrant.program for entrant in self.entrants)

    def varying(self) -> frozenset[int]:
        """List the entrants that are programs, and were seen not to repeat themselves."""
        programs = (entrant.program for entrant in self.entrants)
        return frozenset(k for k, program in enumerate(programs) if program and program.varies)

    def note_varying(self, entrants: Iterable[int]) -> None:
        """Take over what another process, or an earlier part of the run, has seen."""
        for entrant in entrants:
            if program := self.entrants[entrant].program:
                program.note_that_it_varies()

    def parts(self) -> set[Part]:
        """Give the functions of the users' code, and the values that they read."""
        return {part for entrant in self.users_code for part in contents_of(entrant).parts}

    def imported_parts(self, changing: Collection[str]) -> set[Part]:
        """List the parts that another process would import itself, and so might see differently.

        `changing` names the values that play itself changes, which are left out.
        """
        return {
            part
            for part in self.parts()
            if part.module in sys.modules and part.module != "__main__"
            if part.name not in changing
        }


def play_command(file: Path, field: Sequence[BaseStrategy], rules: Rules) -> str:
    """Give the command that plays a strategy's file against a field."""
    return command_line(["run", "--strategies", f"{file},{addresses(field)}"], None, rules)
