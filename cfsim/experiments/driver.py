"""What all experiments share: their options, workers, progress, storing, resuming and Ctrl-C."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from cfsim.arrays import Array
from cfsim.errors import CfsimError
from cfsim.files.text import FilePath
from cfsim.game.chance import checked_seed
from cfsim.game.presets import RulesLike, find_rules
from cfsim.game.rules import Rules
from cfsim.results.finding import Finding
from cfsim.runs import columns
from cfsim.runs.backends import Backend, backend_for
from cfsim.runs.batches import Batch, Detail
from cfsim.runs.commands import command_line
from cfsim.runs.match import Match
from cfsim.runs.measures import tally_code
from cfsim.runs.progress import Progress
from cfsim.runs.tally import Tally
from cfsim.runs.workers import Workers
from cfsim.stats.intervals import Estimate, Moments
from cfsim.storage.keepers import Keeper
from cfsim.storage.store import Store
from cfsim.strategies.base import BaseStrategy
from cfsim.strategies.failures import say_where_stopped

F = TypeVar("F", bound=Callable[..., Any])
K = TypeVar("K", bound=Keeper)
E = TypeVar("E", bound=Finding)


@dataclass(frozen=True, kw_only=True)
class Options:
    """seed: fixes every game. Without it, one is drawn.
    rules: a `Rules`, a preset's name or a file.
    keep_order: seat three or more as listed, and not in an order drawn for each deal.
    threads: how many to play on; all cores by default. The games are the same on any number.
    python: compile nothing, so that a debugger can step through a strategy.
    out: where to keep the work as it goes. `resume` goes on with what is there.
    client: a Dask client, or a scheduler's address, to play on in place of threads.
    progress: show a progress bar.
    """

    seed: int | str | None = None
    rules: RulesLike = None
    keep_order: bool = False
    threads: int | str | None = None
    python: bool = False
    out: FilePath | None = None
    resume: bool = False
    client: Any = None
    progress: bool = False


def with_options(*, but: Sequence[str] = ()) -> Callable[[F], F]:
    """Spell a function's `**options` out as those of `Options`, for `help` and for errors."""

    def decorate(function: F) -> F:
        own = inspect.signature(function)
        shared = [p for p in inspect.signature(Options).parameters.values() if p.name not in but]
        whole = own.replace(parameters=[*list(own.parameters.values())[:-1], *shared])

        @wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            whole.bind(*arguments, **keywords)
            return function(*arguments, **keywords)

        checked.__signature__ = whole  # type: ignore[attr-defined]
        checked.__doc__ = f"{inspect.getdoc(function)}\n\n{inspect.getdoc(Options)}"
        return checked  # type: ignore[return-value]

    return decorate


class Driver(Generic[K]):
    """Seat the tables, and then play them `with driver.working()`."""

    def __init__(self, keeper_at: Callable[[Path, bool], K], **options: Any) -> None:
        self.options = given = Options(**options)
        if given.resume and given.out is None:
            raise CfsimError("There is nothing to resume without --out. Say where the work is.")
        self.keeper = (
            None if given.out is None else keeper_at(Path(given.out).expanduser(), given.resume)
        )
        self._keeper = self.keeper or Keeper()
        self.seed = checked_seed(self._keeper.stored_seed if given.seed is None else given.seed)
        self.rules = find_rules(given.rules)
        self.interrupted = False
        self.workers = Workers(given.threads)
        self.bar = Progress(None, shown=False)
        self._tables: list[Table] = []

    def seat(
        self,
        strategies: Sequence[BaseStrategy],
        rules: Rules | None = None,
        seed: int | None = None,
        apart: int = 0,
    ) -> "Table":
        how = rules or self.rules, self.seed if seed is None else seed
        match = Match.seat(strategies, *how, keep_order=self.options.keep_order, apart=apart)
        self._tables.append(Table(match, self))
        return self._tables[-1]

    @contextmanager
    def working(self) -> Iterator[None]:
        if self.options.client is not None:
            from cfsim.runs.cluster import Cluster

            self.workers = Cluster(self.options.client)
        with self.workers, self._keeper.holding([t.backend for t in self._tables]) as stores:
            for table, store in zip(self._tables, stores, strict=True):
                table.store = store
            tally_code()  # so that play can be timed without compiling
            yield

    @contextmanager
    def until_stopped(
        self, total: int | None, has_result: Callable[[], object], unit: str = "games"
    ) -> Iterator[None]:
        """Show progress. Ctrl-C ends the block quietly, if there is something to report by then."""
        try:
            with Progress(total, shown=self.options.progress, unit=unit) as self.bar:
                yield
        except KeyboardInterrupt as interrupt:
            if not has_result():
                raise
            say_where_stopped(interrupt)
            self.interrupted = True
        self.bar = Progress(None, shown=False)

    def facts(self, games: int, *words: object) -> dict[str, Any]:
        """The fields of `ExperimentData`. `words` are the command, without the shared options."""
        command = command_line(words, self.seed, self.rules, self.options.keep_order)
        known = {"seed": self.seed, "rules": self.rules.to_dict(), "interrupted": self.interrupted}
        return known | {"games": games, "command": command}

    def kept(self, finding: E) -> E:
        self._keeper.keep(finding.to_dict())
        return finding


class Table:
    """One match of an experiment. Deals that its store holds are not played again."""

    def __init__(self, match: Match, driver: Driver[Any]) -> None:
        self.match = match
        self.setup = match.setup
        self._driver = driver
        self.store: Store | None = None

    @cached_property
    def backend(self) -> Backend:
        return backend_for(self.match, python=self._driver.options.python)

    def even_share(self, measure: str, moments: Moments) -> Estimate | None:
        """The exact figure of a strategy that meets only itself, which no deal could move."""
        is_mirror = len({entrant.identity for entrant in self.match.entrants}) == 1
        if not is_mirror or moments.squares * moments.count != moments.total**2:
            return None
        return Estimate(*[0.0 if measure == "margin" else 1 / self.setup.players] * 3)

    def play(self, deals: range, detail: Detail) -> Iterator[Batch]:
        for batch in self._driver.workers.play(self.backend, deals, detail):
            yield batch
            if self._driver.bar.unit == "games":
                self._driver.bar.advance(len(batch.deals) * self.setup.players)

    def by_deal(self, deals: range) -> tuple[Array, Array]:
        """Each entrant's wins and margins, as `columns.by_deal` gives them."""
        if self.store:
            self.store.fill(deals.stop, self.play)
        played = ((batch.deals, batch.scores) for batch in self.play(deals, Detail.GAMES))
        parts = self.store.scores(deals) if self.store else played
        wins, margins = np.concatenate([columns.by_deal(self.setup, *part) for part in parts], -1)
        return wins, margins

    def fill_store(self, deals: int) -> None:
        """To exactly this many deals."""
        assert self.store is not None
        if (held := self.store.deals_held()) > deals:
            games = held * self.setup.players
            raise CfsimError(
                f"{self.store.folder} holds {games:,} games already. Ask for no fewer."
            )
        self.store.fill(deals, self.play)

    def tally(self, deals: int, watch: Callable[[range, Array], None]) -> Tally:
        """`watch` is shown the scores of every deal."""
        if self.store:
            self.fill_store(deals)
            for part in self.store.scores(range(deals)):
                watch(*part)
            return self.store.totals()[0]
        total = None
        for batch in self.play(range(deals), Detail.GAMES):
            watch(batch.deals, batch.scores)
            total = batch.tally + total
        assert total is not None
        return total
