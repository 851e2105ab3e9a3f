"""What `--out` names: a run's folder, or an experiment's folder of runs."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import msgspec

from cfsim.errors import CfsimError, notice
from cfsim.files.documents import EXPERIMENT
from cfsim.files.writing import explaining
from cfsim.runs.backends import Backend
from cfsim.storage.folders import claimed, require_empty
from cfsim.storage.manifest import Manifest
from cfsim.storage.store import MANIFEST, Store

FINDING = "_experiment.json"


class Keeper:
    """Keeps an experiment's work, so that it can be resumed. This one keeps nothing."""

    stored_seed: int | None = None

    def holding(
        self, backends: Sequence[Backend]
    ) -> AbstractContextManager[Sequence[Store | None]]:
        """A store for each table."""
        return nullcontext([None] * len(backends))

    def keep(self, finding: dict[str, Any]) -> None:
        pass


class RunFolder(Keeper):
    def __init__(self, folder: Path, resume: bool) -> None:
        self._folder, self._resume, self.stored_games = folder, resume, None
        if resume and (folder / MANIFEST).exists():
            stored = Store.open(folder).manifest
            self.stored_seed = stored.seed
            self.stored_games = stored.deals_wanted * len(stored.table) or None

    @contextmanager
    def holding(self, backends: Sequence[Backend]) -> Iterator[list[Store]]:
        with claimed(self._folder, MANIFEST):
            yield [Store.for_writing(self._folder, backends[0], resume=self._resume)]


class StoredExperiment(msgspec.Struct):
    kind: str
    seed: int
    finding: dict[str, Any] | None
    # Release 1 wrote neither of these.
    tables: list[str] | None = None
    """Their manifests' stamps."""
    same_deals: bool = True


class ExperimentFolder(Keeper):
    """A stored run for each table, and the finding."""

    def __init__(self, kind: str, folder: Path, resume: bool) -> None:
        self._kind, self._folder, self.stored = kind, folder, None
        if resume and (folder / FINDING).exists():
            self.stored = EXPERIMENT.read_sealed(folder / FINDING, StoredExperiment)
            if self.stored.kind != kind:
                raise CfsimError(f"{folder} holds a {self.stored.kind}. Use another --out.")
            self.stored_seed = self.stored.seed

    def stored_labels(self) -> set[str]:
        """The strategies that sit at the tables which are being resumed."""
        found = self._folder.glob(f"table-*/{MANIFEST}") if self.stored else []
        return {
            each.label for path in found for each in Store.open(path.parent).manifest.strategies
        }

    @contextmanager
    def holding(self, backends: Sequence[Backend]) -> Iterator[list[Store]]:
        seeds = [backend.setup.seed for backend in backends]
        same_deals = len(seeds) > 1 and len(set(seeds)) == 1
        stamps = [Manifest.of(backend.match).stamp for backend in backends]
        self._document = StoredExperiment(self._kind, seeds[0], None, stamps, same_deals)
        with claimed(self._folder, FINDING):
            if self.stored is None:
                require_empty(self._folder)
                EXPERIMENT.write_sealed(self._folder / FINDING, self._document)
            tables = dict(zip(_table_folders(self._folder, len(backends)), backends, strict=True))
            stores = {}
            # Those that are there come first, so that a refusal leaves the folder as it was.
            for table in sorted(tables, key=lambda table: not table.exists()):
                with explaining(table):
                    table.mkdir(exist_ok=True)
                stores[table] = Store.for_writing(table, tables[table], resume=True)
            yield [stores[table] for table in tables]

    def keep(self, finding: dict[str, Any]) -> None:
        self._document.finding = finding
        EXPERIMENT.write_sealed(self._folder / FINDING, self._document)


def read_experiment(folder: Path) -> StoredExperiment:
    """A table that does not belong is refused. The finding stands without one that is missing."""
    stored = EXPERIMENT.read_sealed(folder / FINDING, StoredExperiment)
    if stored.finding is None:
        raise CfsimError(f"The {stored.kind} in {folder} is unfinished. Go on with --resume.")
    count = len(stored.tables) if stored.tables else _tables_of_release_1(stored.finding, folder)
    for number, table in enumerate(_table_folders(folder, count)):
        if not (table / MANIFEST).exists():
            notice(f"{table} is missing. Repeat the command with --resume to play it again.")
            continue
        manifest = (store := Store.open(table)).manifest
        belongs = (
            manifest.stamp == stored.tables[number]
            if stored.tables
            else manifest.seed == stored.seed
        )
        if not belongs:
            raise CfsimError(
                f"{table} holds other games than this {stored.kind}'s. Move it away, and "
                "--resume will play it again."
            )
        store.check()
    return stored


def _tables_of_release_1(finding: dict[str, Any], folder: Path) -> int:
    if "points" in finding:  # an interrupted sweep has more tables than points
        return max(len(finding["points"]), len(list(folder.glob("table-*"))))
    return int(finding.get("tables", 2 if finding.get("field") else 1))


def _table_folders(folder: Path, count: int) -> list[Path]:
    tables = [folder / f"table-{number:04}" for number in range(count)]
    if extra := {path for path in folder.glob("table-*") if path.is_dir()} - set(tables):
        raise CfsimError(
            f"{min(extra)} is not one of this experiment's {count} tables. Move it away, or use "
            "another --out."
        )
    return tables
