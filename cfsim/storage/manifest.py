"""What a stored run says about itself. Reading it never runs code."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from cfsim.errors import Argument, CfsimError
from cfsim.files.documents import as_plain, checksum
from cfsim.game.rules import Rules
from cfsim.notation.rule_files import rules_title
from cfsim.runs.backends import Backend
from cfsim.runs.match import Match
from cfsim.runs.setup import Setup
from cfsim.strategies.interface.base import CHEAT, UNNAMED, BaseStrategy
from cfsim.strategies.interface.stored import StoredStrategy
from cfsim.strategies.lookup.finder import Strategies, find_strategies, without_code


class StoredEntrant(StoredStrategy, kw_only=True):
    label: str
    address: str


class Manifest(msgspec.Struct, dict=True):
    seed: int
    rules: dict[str, Any]
    keep_order: bool
    table: list[int]
    strategies: list[StoredEntrant]
    stamp: str
    """Identifies the run, and is repeated in each part. It does not depend on the run's length."""
    deals_wanted: int
    deals_written: int
    ways: list[str] | None = None
    """How each entrant played when the run began, if that is known."""
    varying: list[int] | None = None
    """The entrants that are programs, and were seen not to repeat themselves."""

    @classmethod
    def of(cls, backend: Backend) -> "Manifest":
        setup = backend.setup
        entrants = [
            StoredEntrant(**asdict(entrant.stored()), label=label, address=entrant.named_address)
            for entrant, label in zip(backend.match.entrants, setup.labels, strict=True)
        ]
        facts = setup.seed, setup.rules.to_dict(), setup.keep_order, list(setup.table)
        players = [replace(each, address="", source="") for each in entrants]
        stamp = checksum([*facts, as_plain(players)])
        return cls(*facts, entrants, stamp, 0, 0, list(backend.ways))

    @cached_property
    def setup(self) -> Setup:
        labels = tuple(each.label for each in self.strategies)
        addresses = tuple(each.address for each in self.strategies)
        rules = Rules(**self.rules)
        return Setup(labels, addresses, tuple(self.table), rules, self.seed, self.keep_order)

    @property
    def unrepeatable(self) -> list[str]:
        """The labels of the entrants because of which the seed does not fix the games."""
        return [each.label for k, each in enumerate(self.strategies) if k in (self.varying or ())]

    def match(self, strategies: Strategies | None) -> Match:
        """Seat the run again. The entrants that are code are taken from `strategies`."""
        found = find_strategies(strategies or [])
        offered = list({each.entrant_key: each for each in found}.values())
        entrants: list[BaseStrategy] = []
        for stored in self.strategies:
            unused_first = sorted(offered, key=lambda each: each in entrants)
            entrant = without_code(stored) or self._among(unused_first, stored)
            has_its_label = stored.label.partition(" #")[0] == entrant.label
            entrants.append(
                entrant if has_its_label else entrant.named(stored.label.removesuffix(CHEAT))
            )
        return Match(self.setup, tuple(entrants))

    def _among(self, offered: Sequence[BaseStrategy], stored: StoredEntrant) -> BaseStrategy:
        """Pick the offered strategy most like the stored one. Its games are checked later."""

        def similarity(strategy: BaseStrategy) -> tuple[bool, ...]:
            now = strategy.stored()
            has_its_name = stored.name == now.name
            return (
                stored.is_surely(now),
                strategy.named_address == stored.address != UNNAMED,
                has_its_name and stored.parameters == now.parameters,
                has_its_name,
                bool(now.source) and now.source.partition("\n\n")[0] in stored.source,
            )

        alike = [each for each in offered if each.kind == stored.kind and not each.is_built_in]
        best = max(alike, key=similarity, default=None)
        if best is not None and any(similarity(best)):
            change = stored.change_in_data(best.stored())
            if change:
                raise CfsimError(f"{stored.label} has changed since this run, in {change}.")
            return best
        what = "Python code, which is not loaded with a run"
        if stored.program:
            what = "a program, which a stored run never starts"
        raise CfsimError(
            f"{stored.label} is {what}. Pass ",
            Argument("strategies", self.setup.table_as_typed),
            " to supply it.",
        )


def settings_of(setup: Setup) -> dict[str, object]:
    """List what must stay the same for a run to be resumed, keyed by its name in messages."""
    return {
        "its rules": rules_title(setup.rules),
        "its seed": setup.seed,
        "its seating": "the listed order" if setup.keep_order else "a new order for each deal",
        "its strategies": ",".join(setup.labels[entrant] for entrant in setup.table),
    }
