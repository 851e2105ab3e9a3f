"""A stored contest. Its tables are known by who sits at them, so entrants can come and go."""

import shutil
import tempfile
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, count, groupby
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from cfsim.errors import Argument, CfsimError
from cfsim.files.documents import as_typed
from cfsim.files.formats import EXPERIMENT
from cfsim.files.writing import explaining
from cfsim.game.rules import Rules
from cfsim.notation.rule_files import rules_title
from cfsim.runs.batches import Batch
from cfsim.storage.folders import claimed, require_empty
from cfsim.storage.keepers import FINDING, CountedTable, Keeper, table_folder
from cfsim.storage.manifest import Manifest
from cfsim.storage.resuming import are_surely_unchanged, changed_setting, refusal
from cfsim.storage.store import MANIFEST, Store
from cfsim.strategies.interface.stored import StoredStrategy

CONTEST = "contest"

Names = tuple[str, ...]
"""The entrant in each seat of a table, without any field."""


class Claims(NamedTuple):
    """Whose the files beside a program are, by their keys."""

    own: list[str]
    rivals: set[str]


class StoredEntry(msgspec.Struct):
    """The version of an entrant that played its stored tables."""

    name: str
    strategy: StoredStrategy
    trial: str
    """The checksum of its trial game."""
    own_files: list[str] = []
    """The keys of the files beside a program that are surely its own."""
    tips: dict[str, Any] | None = None

    def is_surely(self, now: "StoredEntry", rivals_files: set[str]) -> bool:
        """Check that nothing has changed. Another's file may change, and an unclaimed one go."""
        before = self.strategy
        if before.program and now.strategy.program:
            compared = {*self.own_files, *(now.strategy.program.beside.keys() - rivals_files)}
            beside = {key: each for key, each in before.program.beside.items() if key in compared}
            return replace(before.program, beside=beside).is_surely(now.strategy.program)
        return self.trial == now.trial and before.is_surely(now.strategy)


class CountedStore(msgspec.Struct):
    folder: str
    stamp: str
    games: int


class StoredContest(msgspec.Struct, kw_only=True):
    kind: str
    seed: int
    rules: dict[str, Any]
    players: int
    field: list[StoredStrategy]
    entries: list[StoredEntry]
    finding: dict[str, Any] | None
    counted: list[CountedStore]
    feedback: list[dict[str, Any]]

    def settings(self) -> dict[str, object]:
        return {
            "its rules": rules_title(Rules(**self.rules)),
            "its seed": self.seed,
            "its field": ",".join(each.name for each in self.field) or "none",
            "its number of players": self.players,
        }


def stored_contest(folder: Path) -> StoredContest | None:
    """Read the experiment in a folder, if it is a contest."""
    stored = EXPERIMENT.read_sealed(folder / FINDING)
    return as_typed(stored, StoredContest, folder / FINDING) if stored["kind"] == CONTEST else None


def counted_tables(folder: Path, contest: StoredContest) -> dict[Path, CountedTable]:
    """Check the tables that a stored contest's finding counts, and return them by folder."""
    tables = {folder / Path(table.folder).name: table for table in contest.counted}
    for path, table in tables.items():
        if (path / MANIFEST).exists():
            store = Store.open(path)
            if store.manifest.stamp != table.stamp:
                raise _foreign(path)
            store.check()
    return {path: CountedTable(table.games) for path, table in tables.items()}


class ContestFolder(Keeper):
    def __init__(self, path: Path, resume: bool) -> None:
        self.path = path
        self._stores: dict[Names, Store] = {}
        self._stored = None
        if resume and (path / FINDING).exists():
            self._stored = stored_contest(path)
            if self._stored is None:
                raise CfsimError(f"{path} holds no contest. Use another ", Argument("out"), ".")
            self.stored_seed = self._stored.seed

    @classmethod
    def temporary(cls) -> "ContestFolder":
        """Make a folder that is deleted with this object."""
        folder = cls(Path(tempfile.mkdtemp(prefix="cfsim-")), resume=False)
        weakref.finalize(folder, shutil.rmtree, folder.path, ignore_errors=True)
        return folder

    @contextmanager
    def holding_contest(
        self, seed: int, rules: Rules, players: int, field: list[StoredStrategy]
    ) -> Iterator[None]:
        """Lock the folder, and open the tables that are there."""
        new = StoredContest(
            kind=CONTEST,
            seed=seed,
            rules=rules.to_dict(),
            players=players,
            field=field,
            entries=[],
            finding=None,
            counted=[],
            feedback=[],
        )
        with claimed(self.path, FINDING):
            self._document = self._stored or new
            if self._stored:
                self._require_settings(new)
                self._open_tables()
            else:
                require_empty(self.path)
                self._write()
            yield

    def _require_settings(self, now: StoredContest) -> None:
        change = changed_setting(self._document.settings(), now.settings())
        if not change and not are_surely_unchanged(self._document.field, now.field):
            change = "its field may have changed"
        if change:
            raise refusal(self.path, change)

    def _open_tables(self) -> None:
        for manifest in sorted(self.path.glob(f"table-*/{MANIFEST}")):
            store = Store.open(manifest.parent)
            setup = store.manifest.setup
            seats = setup.table[: setup.players - len(self._document.field)]
            names = tuple(setup.labels[entrant] for entrant in seats)
            if names in self._stores:
                raise _foreign(store.folder)
            store.check()
            self._stores[names] = store

    def enter(self, name: str, strategy: StoredStrategy, trial: str, claims: Claims) -> bool:
        """Record an entrant. Return whether it had tables from another version, which are gone."""
        before = self._entry(name)
        now = StoredEntry(name, strategy, trial, claims.own)
        if before and before.is_surely(now, claims.rivals):
            return False
        outdated = [names for names in self._stores if name in names]
        if outdated:
            self.keep_result(None, {}, [])
        for names in outdated:
            with explaining(self.path):
                shutil.rmtree(self._stores.pop(names).folder)
        others = [entry for entry in self._document.entries if entry is not before]
        self._document.entries = [*others, now]
        self._write()
        return bool(outdated)

    def _entry(self, name: str) -> StoredEntry | None:
        return next((entry for entry in self._document.entries if entry.name == name), None)

    def store_of(self, names: Names) -> Store:
        return self._stores[names]

    def gaps(self, names: Names, deals: int) -> list[range]:
        return self._stores[names].gaps(deals) if names in self._stores else [range(deals)]

    def require_seed(self, names: Names, seed: int) -> None:
        if names in self._stores and self._stores[names].manifest.seed != seed:
            raise _foreign(self._stores[names].folder)

    def add(self, names: Names, deals: range, played: Iterator[tuple[Batch, Manifest]]) -> None:
        """Store the batches of a table's first missing deals."""
        first, manifest = next(played)
        if names not in self._stores:
            paths = (table_folder(self.path, number) for number in count(len(self._stores)))
            path = next(path for path in paths if not path.exists())
            with explaining(path):
                path.mkdir()
            self._stores[names] = Store(path, manifest)
        batches = chain([first], (batch for batch, _ in played))
        # One part cannot mix batches that have their choices with batches that do not.
        for _, alike in groupby(batches, key=lambda batch: bool(batch.choices)):
            self._stores[names].fill(deals.stop, partial(_given, alike))

    def tips_of(self, name: str) -> dict[str, Any] | None:
        entry = self._entry(name)
        return entry.tips if entry else None

    def keep_tips(self, name: str, tips: dict[str, Any]) -> None:
        """They are written with the result."""
        if entry := self._entry(name):
            entry.tips = tips

    def keep_result(
        self,
        finding: dict[str, Any] | None,
        counted: Mapping[Path, CountedTable],
        feedback: Sequence[dict[str, Any]],
    ) -> None:
        stamps = {store.folder: store.manifest.stamp for store in self._stores.values()}
        self._document.finding = finding
        self._document.counted = [
            CountedStore(path.name, stamps[path], table.games) for path, table in counted.items()
        ]
        self._document.feedback = list(feedback)
        self._write()

    def _write(self) -> None:
        EXPERIMENT.write_sealed(self.path / FINDING, self._document)


def _given(batches: Iterator[Batch], *_: object) -> Iterator[Batch]:
    return batches


def _foreign(table: Path) -> CfsimError:
    return CfsimError(
        f"{table} holds games from outside this contest. Move it elsewhere, and ",
        Argument("resume", True),
        " will play what is missing.",
    )
