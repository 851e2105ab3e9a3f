"""What experiments share: workers, a progress bar, and a folder that lets them resume."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import reduce
from operator import add
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from cfsim._version import __version__
from cfsim.engine.playing import Array
from cfsim.errors import CfsimError, notice
from cfsim.game.chance import checked_seed
from cfsim.game.rules import Rules
from cfsim.reading import FilePath
from cfsim.runs import rows
from cfsim.runs.batches import Batch, Detail
from cfsim.runs.manifest import Manifest, read_sealed, sealed
from cfsim.runs.match import Match
from cfsim.runs.presenting import Finding
from cfsim.runs.progress import Progress
from cfsim.runs.tally import Tally
from cfsim.runs.workers import Workers, open_workers
from cfsim.writing import explaining, write_whole

if TYPE_CHECKING:
    from cfsim.runs.store import Store

EXPERIMENT, FORMAT, FORMAT_VERSION = "_experiment.json", "cfsim-experiment", 1

Watcher = Callable[[range, Array], None]


class Experiment(Finding):
    """A finding that is all plain data, and so can be stored and loaded whole."""

    _kind: ClassVar[str]

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data
        self.seed: int = data["seed"]
        self.game_count: int = data["games"]
        self.rules, self.interrupted = Rules(**data["rules"]), data["interrupted"]

    @property
    def verdict(self) -> str:
        return str(self._data["verdict"])

    @property
    def command(self) -> str:
        return str(self._data["command"])

    def to_dict(self) -> dict[str, Any]:
        return dict(self._data)


class Shelf:
    """The folder of an experiment, if it has one: a stored run for each table, and the finding."""

    def __init__(self, kind: str, out: FilePath | None, resume: bool, seed: object) -> None:
        if resume and out is None:
            raise CfsimError("There is nothing to resume without --out. Give the folder.")
        self.folder = None if out is None else Path(out).expanduser()
        self._kind, self.is_new, self._stamps = kind, True, []  # type: str, bool, list[str]
        self.same_deals = False
        """Whether the stored tournament's tables all play the same deals, as release 1's did."""
        if self.folder is not None and resume and (self.folder / EXPERIMENT).exists():
            stored = read_experiment(self.folder)
            if stored["kind"] != kind:
                raise CfsimError(f"{self.folder} holds a {stored['kind']}. Use another --out.")
            seed, self.is_new = stored["seed"] if seed is None else seed, False
            self.same_deals = stored.get("same_deals", True)
        self.seed = checked_seed(seed)

    def stored_labels(self) -> set[str]:
        """The strategies that sit at the tables which are being resumed."""
        from cfsim.runs.store import MANIFEST

        found = [] if self.is_new or not self.folder else self.folder.glob(f"table-*/{MANIFEST}")
        return {label for path in found for label in Manifest.read(path).setup.labels}

    def write(self, finding: Experiment | None) -> None:
        if self.folder is not None:
            header = {"format": FORMAT, "version": FORMAT_VERSION, "cfsim": __version__}
            data = None if finding is None else finding.to_dict()
            content = header | {"kind": self._kind, "seed": self.seed, "finding": data}
            content |= {"same_deals": self.same_deals, "tables": self._stamps}
            write_whole(self.folder / EXPERIMENT, sealed(content))

    @contextmanager
    def bench(
        self, matches: list[Match], games: int | None, threads: object, client: Any, progress: bool
    ) -> Iterator[Bench]:
        with ExitStack() as stack:
            workers = stack.enter_context(open_workers(threads, client))
            stores = [] if self.folder is None else self._stores(self.folder, matches, stack)
            for match in matches:
                workers.prepare(match)
            yield Bench(
                matches, stores, workers, stack.enter_context(Progress(games, shown=progress))
            )

    def _stores(self, folder: Path, matches: list[Match], stack: ExitStack) -> list[Store]:
        from cfsim.runs.store import Store, claimed, require_empty

        stack.enter_context(claimed(folder, EXPERIMENT))
        self._stamps = [Manifest.of(match, 0).stamp for match in matches]
        if self.is_new:
            require_empty(folder)
            self.write(None)
        tables = dict(zip(_table_folders(folder, len(matches)), matches, strict=True))
        stores = {}
        # Those that are there come first, so that a refusal leaves the folder as it was.
        for table in sorted(tables, key=lambda table: not table.exists()):
            with explaining(table):
                table.mkdir(exist_ok=True)
            stores[table] = Store.for_writing(table, tables[table], 0, resume=True)
        return [stores[table] for table in tables]


def _table_folders(folder: Path, count: int) -> list[Path]:
    tables = [folder / f"table-{number:04}" for number in range(count)]
    if extra := {path for path in folder.glob("table-*") if path.is_dir()} - set(tables):
        raise CfsimError(
            f"{min(extra)} is not one of this experiment's {count} tables. Move it away, or use "
            "another --out."
        )
    return tables


def check_tables(folder: Path, stored: dict[str, Any]) -> None:
    """Refuse a table that does not belong. The finding stands without those that are missing."""
    from cfsim.runs.store import MANIFEST, Store

    finding, stamps = stored["finding"], stored.get("tables")
    if stamps is None:  # release 1 listed none, and its tables all have the experiment's seed
        count = finding.get("tables") or (2 if finding.get("field") else 1)
        if stored["kind"] == "sweep":
            count = max(len(finding["points"]), len(list(folder.glob("table-*"))))
        stamps = [None] * count
    for table, stamp in zip(_table_folders(folder, len(stamps)), stamps, strict=True):
        if not (table / MANIFEST).exists():
            notice(f"{table} is missing. Repeat the command with --resume to play it again.")
            continue
        manifest = (store := Store.open(table)).manifest
        if manifest.stamp != stamp if stamp else manifest.setup.seed != stored["seed"]:
            raise CfsimError(
                f"{table} holds other games than this {stored['kind']}'s. Move it away, and "
                "--resume will play it again."
            )
        store.check(None)


def read_experiment(folder: Path) -> dict[str, Any]:
    return read_sealed(folder / EXPERIMENT, FORMAT, FORMAT_VERSION)


class Bench:
    def __init__(
        self, matches: list[Match], stores: list[Store], workers: Workers, bar: Progress
    ) -> None:
        self._matches, self._stores, self._workers, self._bar = matches, stores, workers, bar

    def by_deal(self, index: int, deals: range) -> tuple[Array, Array]:
        """`rows.by_deal` for one of the matches."""
        setup = self._matches[index].setup
        parts = [rows.by_deal(setup, part, scores) for part, scores in self._scores(index, deals)]
        wins, margins = np.concatenate(parts, axis=-1)
        return wins, margins

    def tally(self, index: int, deals: int, watch: Watcher | None = None) -> Tally:
        """`watch` is shown the scores of every deal."""
        match = self._matches[index]
        if not self._stores:
            tallies: list[Tally] = []
            for batch in self._played(match, range(deals), Detail.GAMES if watch else Detail.SUMS):
                tallies = [reduce(add, tallies, batch.tally)]
                if watch and batch.scores is not None:
                    watch(batch.deals, batch.scores)
            return tallies[0]
        store = self._stores[index]
        if store.deals_held() > deals:
            raise CfsimError(f"{store.folder} holds more games already. Ask for no fewer.")
        store.fill(match, deals, self._workers, self._bar)
        if watch:
            for part, scores in store.scores(range(deals)):
                watch(part, scores)
        return store.totals()[0]

    def _scores(self, index: int, deals: range) -> Iterator[tuple[range, Array]]:
        match = self._matches[index]
        if self._stores:
            self._stores[index].fill(match, deals.stop, self._workers, self._bar)
            yield from self._stores[index].scores(deals)
        else:
            for batch in self._played(match, deals, Detail.GAMES):
                assert batch.scores is not None
                yield batch.deals, batch.scores

    def _played(self, match: Match, deals: range, detail: Detail) -> Iterator[Batch]:
        for batch in self._workers.play(match, deals, detail):
            self._bar.advance(len(batch.deals) * match.setup.players)
            yield batch
