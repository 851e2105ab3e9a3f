"""What all experiments share: their workers, progress, storing, resuming and Ctrl-C."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from cfsim.arrays import Array
from cfsim.errors import Argument, CfsimError
from cfsim.experiments.options import Options
from cfsim.files.text import checked_path
from cfsim.game.chance import checked_seed
from cfsim.game.presets import find_rules
from cfsim.game.rules import Rules
from cfsim.notation.commands import command_line
from cfsim.progress import Progress
from cfsim.results.finding import Experiment
from cfsim.results.sources import Source
from cfsim.results.tables import TableGames
from cfsim.runs import scores
from cfsim.runs.backends import Backend
from cfsim.runs.batches import Batch, Detail
from cfsim.runs.choosing import backend_for
from cfsim.runs.machine import ThisMachine
from cfsim.runs.match import Match
from cfsim.runs.measures import tally_code
from cfsim.runs.tally import Tally
from cfsim.runs.traces import Trace
from cfsim.runs.workers import Workers, played_again
from cfsim.storage.keepers import CountedTable, Keeper
from cfsim.storage.store import Store
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.failures import say_where_stopped

K = TypeVar("K", bound=Keeper)
E = TypeVar("E", bound=Experiment[Any])

_MOST_DEALS_A_PASS = 2**16


class Driver(Generic[K]):
    """Runs one experiment. Seat its tables, and then play them `with driver.working()`.

    `keeper_at(out, resume)` makes the `Keeper` that stores its work, if `out` is given.
    """

    def __init__(
        self,
        options: Options,
        keeper_at: Callable[[Path, bool], K] | None = None,
        *,
        keep_order: bool = False,
    ) -> None:
        self.options = options
        out = options.get("out")
        resume = options.get("resume", False)
        if resume and out is None:
            raise CfsimError(
                "There is nothing to resume. Pass ",
                Argument("out"),
                " with the folder or file to resume.",
            )
        self.keeper: K | None = None
        if out is not None and keeper_at is not None:
            self.keeper = keeper_at(checked_path(out), resume)
        self._keeper = self.keeper or Keeper()
        seed = options.get("seed")
        self.seed = checked_seed(self._keeper.stored_seed if seed is None else seed)
        self.rules = find_rules(options.get("rules"))
        self.interrupted = False
        self.workers = Workers(ThisMachine(options.get("threads")))
        self.bar = Progress(None, shown=False)
        self._keep_order = keep_order
        self._tables: list[Table] = []

    def seat(
        self,
        strategies: Sequence[BaseStrategy],
        rules: Rules | None = None,
        seed: int | None = None,
        apart: int = 0,
    ) -> "Table":
        """Add a table, with the experiment's own rules and seed unless others are given."""
        match = Match.seat(
            strategies,
            rules or self.rules,
            self.seed if seed is None else seed,
            keep_order=self._keep_order,
            apart=apart,
        )
        stored_labels = self._keeper.labels_at(len(self._tables))
        table = Table(match.labelled_as_stored(stored_labels), self)
        self._tables.append(table)
        return table

    @contextmanager
    def working(self) -> Iterator[None]:
        client = self.options.get("client")
        if client is not None:
            from cfsim.runs.cluster import Cluster

            self.workers = Workers(Cluster(client))
        with self.workers, self._keeper.holding(self._backends(), self._play_again) as stores:
            for table, store in zip(self._tables, stores, strict=True):
                table.store = store
            tally_code()  # so that play can be timed without compiling
            yield

    def _backends(self) -> list[Backend]:
        return [table.backend for table in self._tables]

    def _play_again(self, backend: Backend, ranges: Sequence[range]) -> Iterator[Batch]:
        return played_again(self.workers, backend, ranges, shown=self.shows_progress)

    @property
    def shows_progress(self) -> bool | None:
        return self.options.get("progress")

    @contextmanager
    def until_stopped(
        self, total: int | None, has_result: Callable[[], object], unit: str = "games"
    ) -> Iterator[None]:
        """Show progress. Ctrl-C ends the block quietly, if there is something to report by then."""
        try:
            with Progress(total, shown=self.shows_progress, unit=unit) as self.bar:
                yield
        except KeyboardInterrupt as interrupt:
            if not has_result():
                raise
            say_where_stopped(interrupt)
            self.interrupted = True
        self.bar = Progress(None, shown=False)

    def facts(self, games: int, *words: object) -> dict[str, Any]:
        """Return the fields of `ExperimentData`. `words` are its command without shared options."""
        varying = {t.setup.labels[k] for t in self._tables for k in t.match.varying()}
        return {
            "unrepeatable": sorted(varying) or None,
            "games": games,
            "seed": self.seed,
            "rules": self.rules.to_dict(),
            "interrupted": self.interrupted,
            "command": command_line(words, self.seed, self.rules, self._keep_order),
        }

    def kept(self, finding: E, tables: Sequence[TableGames] = ()) -> E:
        """Store a finding, if the experiment is being stored."""
        if self.keeper:
            self.keeper.keep(finding.to_dict(), [table.counted for table in tables])
        return finding


class Table:
    """One match of an experiment. Deals that its store holds are not played again."""

    def __init__(self, match: Match, driver: Driver[Any]) -> None:
        self.match = match
        self.setup = match.setup
        self._driver = driver
        self.store: Store | None = None
        self.trace: Trace | None = None
        """What is kept of its games, if the experiment's result will offer them."""

    @cached_property
    def backend(self) -> Backend:
        return backend_for(self.match, python=self._driver.options.get("python", False))

    @property
    def is_mirror(self) -> bool:
        """Whether one strategy plays every seat."""
        return len({entrant.identity for entrant in self.match.entrants}) == 1

    def keep_games_of_programs(self) -> None:
        """Store its games even without `out`, if playing them again might give other games."""
        if self.store is None and self.match.has_program:
            self.store = Store.temporary(self.backend)

    def play(self, deals: range, detail: Detail) -> Iterator[Batch]:
        for batch in self._driver.workers.play(self.backend, deals, detail):
            yield batch
            if self._driver.bar.unit == "games":
                self._driver.bar.advance(len(batch.deals) * self.setup.players)

    def scores(self, deals: range) -> Iterator[tuple[range, Array]]:
        """Yield the scores of these deals, in parts. A traced table takes its deals in order."""
        if self.store:
            self.store.fill(deals.stop, self.play)
            yield from self.store.scores(deals)
            return
        detail = self.trace.detail_for(deals) if self.trace else Detail.GAMES
        for batch in self.play(deals, max(detail, Detail.GAMES)):
            self.trace = self.trace and self.trace.plus(batch)
            yield batch.deals, batch.scores

    def by_deal(self, deals: range) -> Array:
        """Return each entrant's wins and margins, as `scores.by_deal` does."""
        parts = [scores.by_deal(self.setup, *part) for part in self.scores(deals)]
        return np.concatenate(parts, axis=-1)

    def fill_store(self, deals: int) -> None:
        """Play until the store holds exactly this many deals."""
        assert self.store is not None
        held = self.store.deals_held()
        if held > deals:
            games = held * self.setup.players
            raise CfsimError(
                f"{self.store.folder} holds {games:,} games already. Ask for at least that many."
            )
        self.store.fill(deals, self.play)

    def games(
        self, deals: int, names: Sequence[str], at: dict[str, Any] | None = None
    ) -> TableGames:
        """Offer its first deals to a result, which calls the entrants by these names."""
        counted = CountedTable(deals * self.setup.players, list(names), at or {})
        threads = self._driver.options.get("threads")
        if self.store and self.store.deals_held() >= deals:
            folder = self.store.folder.absolute()
            return TableGames(counted, partial(_from_disk, self.backend, folder, threads))
        assert self.trace is not None
        return TableGames(counted, partial(_from_memory, self.backend, self.trace, threads))


def _from_disk(backend: Backend, folder: Path, threads: object) -> tuple[Source, Tally]:
    store = Store.open(folder)
    tally, _seconds = store.totals(allow_gaps=True)
    return Source(backend.setup, backend, store, threads), tally


def _from_memory(backend: Backend, trace: Trace, threads: object) -> tuple[Source, Tally]:
    assert trace.tally is not None
    return Source(backend.setup, backend, None, threads, trace), trace.tally


def start_traces(tables: Sequence[Table]) -> None:
    """Keep what `Table.games` needs of the deals that these tables are about to play."""
    for table in tables:
        table.keep_games_of_programs()
        table.trace = Trace.start(table.backend, len(tables))


def passes(deals: int, tables: Sequence[Table]) -> Iterator[range]:
    """Split deals into growing passes, so that all tables have equally many after Ctrl-C."""
    left = range(deals)
    size = 2 * min(table.backend.deals_together for table in tables)
    while left:
        yield left[:size]
        left = left[size:]
        size = min(2 * size, _MOST_DEALS_A_PASS)
