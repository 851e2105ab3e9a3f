"""A contest from start to finish: its entries, its play, and what is kept of it."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from cfsim.arrays import Array
from cfsim.errors import Argument, CfsimError, described, notice
from cfsim.experiments.contests.entrants import Field
from cfsim.experiments.contests.feedback import feedback_for
from cfsim.experiments.contests.folder import Entry, Skipped, entries_in
from cfsim.experiments.contests.outcome import Competition, Feedback, StandingsData
from cfsim.experiments.contests.ownership import claims_beside
from cfsim.experiments.contests.plans import Terms
from cfsim.experiments.contests.referee import Referee, described_field
from cfsim.experiments.driver import Driver
from cfsim.experiments.entrants import MOST_ENTRANTS
from cfsim.experiments.options import Options
from cfsim.experiments.stored_games import stored_games
from cfsim.files.documents import as_plain
from cfsim.files.values import typed_value, whole_number
from cfsim.game.rules import FEWEST_PLAYERS
from cfsim.results.tables import TableGames
from cfsim.runs import scores
from cfsim.runs.batches import in_parts
from cfsim.runs.machine import ThisMachine
from cfsim.runs.supervised.jobs import OWNER_VARIABLE, Limits
from cfsim.runs.supervised.pool import Pool
from cfsim.storage.contests import Claims, ContestFolder
from cfsim.storage.keepers import CountedTable
from cfsim.storage.store import Store
from cfsim.strategies.interface.stored import StoredStrategy
from cfsim.strategies.lookup.addresses import address_in, with_name
from cfsim.strategies.lookup.finder import Strategies, find_strategy
from cfsim.strategies.lookup.names import checked_name
from cfsim.strategies.users_code.packing import packed

C = TypeVar("C", bound=Competition[Any])

_MOST_DEALS_READ = 2**13
_SECONDS = 0.01, 86_400
_MEGABYTES = 50, 10_000_000


class Contest:
    """Use `with contest.played():`, and make the result inside that block."""

    def __init__(
        self,
        items: Sequence[Path | str],
        games: int,
        players: int,
        field: Strategies | None,
        limits: Limits,
        options: Options,
    ) -> None:
        """`items` are folders, and the addresses of any further entrants."""
        if OWNER_VARIABLE in os.environ:
            raise CfsimError("An entrant cannot start a contest. Move this file out of the folder.")
        self.driver = Driver(options, ContestFolder)
        self._folder = self.driver.keeper or ContestFolder.temporary()
        self._items = items
        self._limits = limits
        self._terms = Terms(self.driver.rules, self.driver.seed, players, games, None)
        self._field = field
        self._entries, self._skipped = _entries(items, self._folder.path)
        self.names = [entry.name for entry in self._entries]
        if not field:
            self.driver.rules.tiles_dealt(players)

    def _new_pool(self, client: Any = None) -> Pool:
        return Pool(ThisMachine(self.driver.options.get("threads")).size, client)

    @contextmanager
    def played(self) -> Iterator[None]:
        with self._new_pool(self.driver.options.get("client")) as pool:
            terms, stored_field = self._with_field(pool)
            with self._folder.holding_contest(terms.seed, terms.rules, terms.players, stored_field):
                self._referee = referee = Referee(pool, self._limits, terms, self._folder)
                referee.admit(self._entries, in_python=self.driver.options.get("python", False))
                self._record_entrants()
                referee.play(self.driver)
                self.plan = referee.plan
                self.deals = referee.deals_played()
                self.field = terms.field
                self.players = terms.players
                self.stores = [self._folder.store_of(table.names) for table in self.plan.tables]
                yield

    def _with_field(self, pool: Pool) -> tuple[Terms, list[StoredStrategy]]:
        terms = self._terms
        if not self._field:
            return terms, []
        size = None if terms.players == FEWEST_PLAYERS else terms.players
        field, stored = described_field(pool, self._limits, Field(packed(self._field), size), terms)
        return terms._replace(field=field, players=len(stored) + 1), stored

    def _record_entrants(self) -> None:
        for entry in self._entries:
            if entrant := self._referee.entrants.get(entry.name):
                stored = self._referee.stored[entry.name]
                claims = Claims([], set())
                if stored.program:
                    claims = claims_beside(entry, self._entries)
                if self._folder.enter(entry.name, stored, entrant.trial, claims):
                    notice(f"{entry.name} may have changed, so its tables are played again.")

    def results_by_deal(self) -> Iterator[tuple[range, Iterator[Array]]]:
        """Yield the deals in parts, each with what `Table.by_deal` would give for every table."""
        for part in in_parts(range(self.deals), _MOST_DEALS_READ):
            yield part, (_by_deal(store, part) for store in self.stores)

    def facts(self, *words: object) -> dict[str, Any]:
        """Return the fields of `StandingsData`. `words` are any further options of its command."""
        options = ["--players", self.players, "--games", self._terms.games, *words]
        if self.field:
            options += ["--field", ",".join(self.field.addresses)]
        if self._limits.seconds != Limits().seconds:
            options += ["--time-limit", f"{self._limits.seconds:g}"]
        if self._limits.megabytes != Limits().megabytes:
            options += ["--memory-limit", self._limits.megabytes]
        games = self.deals * self.players * len(self.stores)
        withdrawn = self._referee.withdrawn
        varying = {name for store in self.stores for name in store.manifest.unrepeatable}
        return self.driver.facts(games, "tournament", *self._items, *options) | {
            "unrepeatable": sorted(varying) or None,
            "withdrawn": [withdrawn[name] for name in sorted(withdrawn)],
            "skipped": sorted(self._skipped + self._referee.skipped, key=lambda each: each.name),
        }

    def kept(self, make: Callable[..., C], data: StandingsData, best_first: Sequence[str]) -> C:
        """Make the result. If the contest is stored, prepare the entrants' pages and store both."""
        counted = {store.folder: CountedTable(self.deals * self.players) for store in self.stores}
        tables: list[TableGames] = stored_games(counted, None)
        if not self.driver.keeper:
            # The result refers to this contest, which keeps its temporary folder in existence.
            return make(data, tables, cache(partial(self._feedback_later, best_first)))
        feedback: list[Feedback] = []
        result = make(data, tables, feedback.copy)
        self._folder.keep_result(result.to_dict(), counted, [])
        feedback += feedback_for(self._referee, best_first, self.driver)
        self._folder.keep_result(result.to_dict(), counted, as_plain(feedback))
        return result

    def _feedback_later(self, best_first: Sequence[str]) -> list[Feedback]:
        """Work on this machine, since a cluster may have been closed by now."""
        with self._new_pool() as self._referee.pool:
            return feedback_for(self._referee, best_first, self.driver)


def limits_from(time_limit: float | str | None, memory_limit: int | str | None) -> Limits:
    limits = Limits()
    if memory_limit is not None:
        megabytes = whole_number(memory_limit, "The memory limit, in MB,", *_MEGABYTES)
        limits = limits._replace(megabytes=megabytes)
    if time_limit is None:
        return limits
    seconds = typed_value(time_limit)
    least, most = _SECONDS
    if isinstance(seconds, bool) or not (
        isinstance(seconds, int | float) and least <= seconds <= most
    ):
        raise CfsimError(
            f"The time limit is the seconds for one choice, from {least} to {most:,}, as in ",
            Argument("time_limit", 5),
            f", not {described(time_limit)}.",
        )
    return limits._replace(seconds=float(seconds))


def _by_deal(store: Store, deals: range) -> Array:
    parts = [scores.by_deal(store.manifest.setup, *part) for part in store.scores(deals)]
    return np.concatenate(parts, axis=-1)


def _entries(items: Sequence[Path | str], out: Path) -> tuple[list[Entry], list[Skipped]]:
    entries: list[Entry] = []
    skipped: list[Skipped] = []
    for item in items:
        if isinstance(item, str):
            entries.append(_entry_at(item))
            continue
        if item.resolve() == out.resolve():
            raise CfsimError(f"{item} holds the entrants. Choose another ", Argument("out"), ".")
        its_entries, its_skipped = entries_in(item, out)
        entries += its_entries
        skipped += its_skipped
    names = [entry.name for entry in entries]
    for name in names:
        if names.count(name) > 1:
            raise CfsimError(f"Two entrants are called '{name}'. Rename one of them.")
    if not 2 <= len(entries) <= MOST_ENTRANTS:
        why = "".join(f" {each.name} was skipped: {each.reason}." for each in skipped[:3])
        raise CfsimError(
            f"A contest takes 2 to {MOST_ENTRANTS} entrants, not {len(entries)}. Give each a .py, "
            f".toml or .npz file, or a subfolder.{why}"
        )
    return entries, skipped


def _entry_at(text: str) -> Entry:
    """Enter a built-in or a single file beside the folder's entrants."""
    name, rest = with_name(text)
    address = address_in(rest)
    if not address.is_file:
        label = find_strategy(rest).label
    elif Path(address.name).expanduser().is_file():
        label = address.member or Path(address.name).stem
    else:
        raise CfsimError(f"{address.name} does not exist. Check the path.")
    return Entry(checked_name(name or label), rest)
