"""What a stored run says about itself. Reading it never runs code."""

import hashlib
import json
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cfsim._version import __version__
from cfsim.errors import CfsimError
from cfsim.game.rules import Rules
from cfsim.reading import check_version, read_text
from cfsim.runs.match import Match
from cfsim.runs.setup import Setup
from cfsim.strategies.base import Strategy
from cfsim.strategies.catalogue import built_ins
from cfsim.strategies.finding import Strategies, find_strategies
from cfsim.strategies.weights import WeightsStrategy

FORMAT_VERSION = 1
LARGEST_MANIFEST = 100_000_000


@dataclass(frozen=True)
class Manifest:
    setup: Setup
    strategies: list[dict[str, Any]]
    deals_wanted: int
    deals_written: int = 0

    @classmethod
    def of(cls, match: Match, deals: int) -> "Manifest":
        return cls(match.setup, [describe(entrant) for entrant in match.entrants], deals)

    def to_dict(self) -> dict[str, Any]:
        setup = self.setup
        named = zip(setup.labels, setup.addresses, self.strategies, strict=True)
        return {
            "format": "cfsim-run",
            "version": FORMAT_VERSION,
            "cfsim": __version__,
            "seed": setup.seed,
            "rules": setup.rules.to_dict(),
            "keep_order": setup.keep_order,
            "table": list(setup.table),
            "strategies": [entry | {"label": a, "address": b} for a, b, entry in named],
            "deals_wanted": self.deals_wanted,
            "deals_written": self.deals_written,
        }

    @classmethod
    def read(cls, path: Path) -> "Manifest":
        stored = read_sealed(path, "cfsim-run", FORMAT_VERSION)
        entries = stored["strategies"]
        setup = Setup(
            tuple(entry["label"] for entry in entries),
            tuple(entry["address"] for entry in entries),
            tuple(stored["table"]),
            Rules(**stored["rules"]),
            stored["seed"],
            stored["keep_order"],
        )
        return cls(setup, entries, stored["deals_wanted"], stored["deals_written"])

    @property
    def stamp(self) -> str:
        """Equal for runs of the same games, however long they are."""
        facts = {key: self.to_dict()[key] for key in ("seed", "rules", "keep_order", "table")}
        players = [
            [label, entry["name" if entry["kind"] == "built-in" else "sha256"], entry["parameters"]]
            for label, entry in zip(self.setup.labels, self.strategies, strict=True)
        ]
        return _checksum(json.loads(json.dumps(facts | {"strategies": players})))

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
        for label, stored, given in zip(
            mine.labels, self.strategies, other.strategies, strict=True
        ):
            if not _is_same(stored, given):
                return f"the strategy {label} has changed"
        return None

    def match(self, strategies: Strategies | None) -> Match:
        """The run's match, with those entrants that are code taken from `strategies`."""
        offered = find_strategies(strategies or [])
        pairs = zip(self.setup.labels, self.strategies, strict=True)
        return Match(self.setup, tuple(_restore(label, entry, offered) for label, entry in pairs))


def describe(strategy: Strategy) -> dict[str, Any]:
    source = strategy._source()
    kind = "weights" if isinstance(strategy, WeightsStrategy) else "code"
    return {
        "name": strategy.name,
        "kind": "built-in" if strategy._is_built_in else kind,
        "parameters": {name: _storable(value) for name, value in strategy.params.items()},
        "source": source,
        "sha256": hashlib.sha256(source.encode()).hexdigest(),
    }


def _storable(value: Any) -> Any:
    return value if value is None or isinstance(value, int | float | str) else repr(value)


def _is_same(stored: dict[str, Any], given: dict[str, Any]) -> bool:
    """A built-in is known by name, so that its comments may change between releases."""
    key = "name" if stored["kind"] == given["kind"] == "built-in" else "sha256"
    return bool(stored[key] == given[key] and stored["parameters"] == given["parameters"])


def _restore(label: str, entry: dict[str, Any], offered: list[Strategy]) -> Strategy:
    if entry["kind"] == "built-in" and entry["name"] in built_ins():
        return built_ins()[entry["name"]].with_params(**entry["parameters"])
    if entry["kind"] == "weights":
        return WeightsStrategy(entry["name"], tomllib.loads(entry["source"])["weights"])
    for strategy in offered:
        if _is_same(entry, describe(strategy)):
            return strategy
    if any(strategy.name == entry["name"] for strategy in offered):
        raise CfsimError(f"{label} has changed since this run. _manifest.json has its old source.")
    raise CfsimError(
        f"{label} is code, and loading a run never runs code. Pass it as `strategies`, as in "
        f"--strategies {entry['address']}."
    )


def sealed(content: dict[str, Any]) -> bytes:
    """JSON with a checksum, so that damage shows even where the file still parses."""
    plain = json.loads(json.dumps(content))
    return json.dumps(plain | {"checksum": _checksum(plain)}, indent=1).encode()


def read_sealed(path: Path, kind: str, known_version: int) -> dict[str, Any]:
    try:
        stored = json.loads(read_text(path, LARGEST_MANIFEST))
    except (ValueError, RecursionError):
        stored = None
    if isinstance(stored, dict) and stored.get("format") == kind:
        check_version(stored.get("version"), known_version, path)
        if stored.pop("checksum", None) == _checksum(stored):
            return stored
    raise CfsimError(f"{path} is damaged. Restore it from a copy, or run again.")


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]
