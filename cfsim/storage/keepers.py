"""What `out` names: a run's folder, or an experiment's folder of runs."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import msgspec

from cfsim.errors import Argument, CfsimError, notice
from cfsim.files.documents import as_typed
from cfsim.files.formats import EXPERIMENT
from cfsim.files.writing import explaining
from cfsim.runs.backends import Backend
from cfsim.storage import upgrades
from cfsim.storage.folders import claimed, require_empty
from cfsim.storage.manifest import Manifest
from cfsim.storage.resuming import SECONDS_OF_PLAY
from cfsim.storage.store import MANIFEST, PlayAgain, Store

FINDING = "_experiment.json"


class CountedTable(msgspec.Struct):
    """What an experiment's finding counts of one table."""

    games: int
    names: Sequence[str] = ()
    """What the finding calls each entrant. By default, that is the table's own label."""
    at: dict[str, Any] = {}
    """The setting of a sweep that the table belongs to."""


class Keeper:
    """Stores an experiment's work, so that it can be resumed. This base class stores nothing."""

    stored_seed: int | None = None

    def holding(
        self, backends: Sequence[Backend], play_again: PlayAgain
    ) -> AbstractContextManager[Sequence[Store | None]]:
        """Lock the output, and yield a store for each table."""
        return nullcontext([None] * len(backends))

    def labels_at(self, table: int) -> Sequence[str]:
        """Name the entrants of a table that is being resumed."""
        return ()

    def keep(self, finding: dict[str, Any], counted: Sequence[CountedTable]) -> None:
        pass


class RunFolder(Keeper):
    """One stored run."""

    def __init__(self, folder: Path, resume: bool) -> None:
        self._folder = folder
        self._resume = resume
        self.stored_games: int | None = None
        if resume and (folder / MANIFEST).exists():
            stored = Store.open(folder).manifest
            self.stored_seed = stored.seed
            if stored.deals_wanted:
                self.stored_games = stored.deals_wanted * len(stored.table)

    def labels_at(self, table: int) -> Sequence[str]:
        return _labels_in(self._folder) if self._resume else ()

    @contextmanager
    def holding(self, backends: Sequence[Backend], play_again: PlayAgain) -> Iterator[list[Store]]:
        with claimed(self._folder, MANIFEST):
            yield [Store.for_writing(self._folder, backends[0], play_again, resume=self._resume)]


class StoredExperiment(msgspec.Struct):
    kind: str
    seed: int
    finding: dict[str, Any] | None
    tables: list[str]
    """The stamp of each table's manifest."""
    same_deals: bool
    """Whether all the tables have one seed."""
    counted: list[CountedTable] = []
    """The first tables: all of them, unless a sweep was interrupted."""
    one_table_a_setting: bool = False
    """Whether it is a sweep that seats all its strategies and its field together."""


class ExperimentFolder(Keeper):
    """A stored run for each table, and the finding."""

    def __init__(self, kind: str, folder: Path, resume: bool) -> None:
        self._kind = kind
        self._folder = folder
        self.stored = None
        if resume and (folder / FINDING).exists():
            self.stored = _document_in(folder)
            if self.stored.kind != kind:
                raise CfsimError(
                    f"{folder} holds a {self.stored.kind}. Use another ", Argument("out"), "."
                )
            self.stored_seed = self.stored.seed

    def labels_at(self, table: int) -> Sequence[str]:
        return _labels_in(table_folder(self._folder, table)) if self.stored else ()

    @property
    def one_table_a_setting(self) -> bool:
        return self.stored is not None and self.stored.one_table_a_setting

    def stored_labels(self, places: int | None = None) -> set[str]:
        """Name the entrants of all the tables that are being resumed, or the first few of each."""
        tables = range(len(self.stored.tables) if self.stored else 0)
        return {label for table in tables for label in self.labels_at(table)[:places]}

    @contextmanager
    def holding(self, backends: Sequence[Backend], play_again: PlayAgain) -> Iterator[list[Store]]:
        seeds = [backend.setup.seed for backend in backends]
        same_deals = len(seeds) > 1 and len(set(seeds)) == 1
        stamps = [Manifest.of(backend).stamp for backend in backends]
        self._document = StoredExperiment(self._kind, seeds[0], None, stamps, same_deals)
        self._document.one_table_a_setting = self.one_table_a_setting
        with claimed(self._folder, FINDING):
            if self.stored is None:
                require_empty(self._folder)
                EXPERIMENT.write_sealed(self._folder / FINDING, self._document)
            stores = self._stores(backends, play_again)
            self._document.tables = [store.manifest.stamp for store in stores]
            if self.stored and self._has_tables_of(self.stored):
                self._document.finding = self.stored.finding
                self._document.counted = self.stored.counted
            EXPERIMENT.write_sealed(self._folder / FINDING, self._document)
            yield stores

    def _stores(self, backends: Sequence[Backend], play_again: PlayAgain) -> list[Store]:
        tables = dict(zip(_table_folders(self._folder, len(backends)), backends, strict=True))
        with_users_code = [backend for backend in backends if backend.match.users_code]
        seconds = SECONDS_OF_PLAY / max(len(with_users_code), 1)
        stores = {}
        # Existing tables come first, so that a refusal leaves the folder as it was.
        for table in sorted(tables, key=lambda table: not table.exists()):
            with explaining(table):
                table.mkdir(exist_ok=True)
            stores[table] = Store.for_writing(
                table, tables[table], play_again, resume=True, seconds=seconds
            )
        return [stores[table] for table in tables]

    def _has_tables_of(self, stored: StoredExperiment) -> bool:
        """Return whether no table restarted with other code, so an earlier finding is valid."""
        pairs = zip(stored.tables, self._document.tables, strict=False)
        return all(before in ("", now) for before, now in pairs)

    def keep(self, finding: dict[str, Any], counted: Sequence[CountedTable]) -> None:
        self._document.finding = finding
        self._document.counted = list(counted)
        EXPERIMENT.write_sealed(self._folder / FINDING, self._document)


def read_experiment(folder: Path) -> tuple[StoredExperiment, list[Store]]:
    """Read an experiment and the tables that are there. One that does not belong is refused."""
    stored = _document_in(folder)
    stores = []
    for table, stamp in zip(_table_folders(folder, len(stored.tables)), stored.tables, strict=True):
        if not (table / MANIFEST).exists():
            if stored.finding is not None:
                notice(f"{table} is missing. Resume the experiment to play it again.")
            continue
        store = Store.open(table)
        if store.manifest.stamp != stamp and store.deals_held():
            raise CfsimError(
                f"{table} holds games from outside this {stored.kind}. Move it elsewhere, and ",
                Argument("resume", True),
                " will play it again.",
            )
        store.check()
        stores.append(store)
    return stored, stores


def _document_in(folder: Path) -> StoredExperiment:
    def stamp_of(number: int, seed: int) -> str:
        table = table_folder(folder, number)
        if not (table / MANIFEST).exists():
            return ""
        manifest = Store.open(table).manifest
        return manifest.stamp if manifest.seed == seed else ""

    stored = upgrades.experiment(EXPERIMENT.read_sealed(folder / FINDING), folder, stamp_of)
    return as_typed(stored, StoredExperiment, folder / FINDING)


def _labels_in(run: Path) -> Sequence[str]:
    return Store.open(run).manifest.setup.labels if (run / MANIFEST).exists() else ()


def table_folder(folder: Path, number: int) -> Path:
    return folder / f"table-{number:04}"


def _table_folders(folder: Path, count: int) -> list[Path]:
    tables = [table_folder(folder, number) for number in range(count)]
    present = {path for path in folder.glob("table-*") if path.is_dir()}
    extra = present - set(tables)
    if extra:
        raise CfsimError(
            f"{min(extra)} is not one of this experiment's {count} tables. "
            "Move it elsewhere, or use another ",
            Argument("out"),
            ".",
        )
    return tables
