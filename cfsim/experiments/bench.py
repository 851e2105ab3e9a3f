"""What experiments share: workers, a progress bar, and a folder that lets them resume."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import reduce
from operator import add
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from cfsim._version import __version__
from cfsim.engine.playing import Array
from cfsim.errors import CfsimError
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
from cfsim.writing import write_whole

if TYPE_CHECKING:
    from cfsim.runs.store import Store

EXPERIMENT, FORMAT, FORMAT_VERSION = "_experiment.json", "cfsim-experiment", 1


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
        self._kind, self.is_new = kind, True
        if self.folder is not None and resume and (self.folder / EXPERIMENT).exists():
            stored = read_experiment(self.folder)
            if stored["kind"] != kind:
                raise CfsimError(f"{self.folder} holds a {stored['kind']}. Use another --out.")
            seed, self.is_new = stored["seed"] if seed is None else seed, False
        self.seed = checked_seed(seed)

    def write(self, finding: Experiment | None) -> None:
        if self.folder is not None:
            header = {"format": FORMAT, "version": FORMAT_VERSION, "cfsim": __version__}
            data = None if finding is None else finding.to_dict()
            content = header | {"kind": self._kind, "seed": self.seed, "finding": data}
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
        if self.is_new:
            require_empty(folder)
            self.write(None)
        elif read_experiment(folder)["finding"] and len(list(folder.glob("table-*"))) != len(
            matches
        ):
            raise CfsimError(f"Cannot resume {folder}: it has other tables. Use another --out.")
        stores = []
        for number, match in enumerate(matches):
            (table := folder / f"table-{number:04}").mkdir(exist_ok=True)
            stores.append(Store.for_writing(table, Manifest.of(match, 0), resume=True))
        return stores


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

    def tally(self, index: int, deals: int) -> Tally:
        match = self._matches[index]
        if not self._stores:
            batches = self._played(match, range(deals), Detail.SUMS)
            return reduce(add, (batch.tally for batch in batches))
        store = self._stores[index]
        if store.deals_held() > deals:
            raise CfsimError(f"{store.folder} holds more games already. Ask for no fewer.")
        store.fill(match, deals, self._workers, self._bar)
        return store.totals(check=False)[0]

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
