"""Running a contest: admitting entrants, playing their tables, and withdrawing any that fail."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import chain, tee
from pathlib import Path
from typing import Any, TypeVar

from cfsim.errors import CfsimError, StrategyError, notice
from cfsim.experiments.contests import in_worker
from cfsim.experiments.contests.entrants import TRIAL_OPPONENT, Entrant, Field, Table
from cfsim.experiments.contests.folder import Entry, Skipped
from cfsim.experiments.contests.outcome import Withdrawn
from cfsim.experiments.contests.plans import Plan, Terms, jobs_in, missing_parts, plan_for
from cfsim.experiments.contests.withdrawals import withdrawal
from cfsim.experiments.driver import Driver
from cfsim.runs.batches import Batch
from cfsim.runs.supervised.jobs import COMPILING, LOADING, PLAYING, Failure, Job, Limits, Scrutiny
from cfsim.runs.supervised.pool import Pool
from cfsim.storage.contests import ContestFolder
from cfsim.storage.manifest import Manifest
from cfsim.strategies.interface.stored import StoredStrategy
from cfsim.strategies.users_code.packing import packed
from cfsim.words import listed

T = TypeVar("T")
Played = tuple[Batch, Manifest]

_JOBS_AHEAD = 4  # for each core
_LONG_TRIAL_GAME = 3.0  # seconds; a slower entrant is named even before its trial
_PYTHON_GAME = 0.002  # about how many seconds cfsim itself needs for a game that is not compiled


class _WithdrawalError(Exception):
    """An entrant has just been withdrawn, so the plan no longer holds."""


class Referee:
    def __init__(self, pool: Pool, limits: Limits, terms: Terms, folder: ContestFolder) -> None:
        self.pool = pool
        self.limits = limits
        self.terms = terms
        self.folder = folder
        self.entrants: dict[str, Entrant] = {}
        self.stored: dict[str, StoredStrategy] = {}
        self.withdrawn: dict[str, Withdrawn] = {}
        self.failures: dict[str, Failure] = {}
        self.skipped: list[Skipped] = []
        self._named_as_slow: list[str] = []
        field = Field(packed(TRIAL_OPPONENT), terms.players, (TRIAL_OPPONENT,))
        field = field._replace(addresses=(TRIAL_OPPONENT,) * (terms.players - 1))
        self._empty_trial = Table((), field, terms.rules, terms.seed)
        self._under_way: dict[tuple[tuple[str, ...], range], Callable[[], Played | Failure]] = {}

    @property
    def plan(self) -> Plan:
        return plan_for([self.entrants[name] for name in sorted(self.entrants)], self.terms)

    def trial_of(self, entrant: Entrant) -> Table:
        return self._empty_trial._replace(seats=(entrant,))

    # Admission

    def admit(self, entries: Sequence[Entry], *, in_python: bool) -> None:
        """Load and try each entrant by itself, against a built-in."""
        for entry in entries:
            file = str(Path(entry.address).absolute()) if entry.home else None
            entrant = Entrant(entry.name, entry.address, file, needs_whole_games=in_python)
            self.entrants[entry.name] = entrant
            if entry.problem:
                self._withdraw(Failure(entry.name, entry.problem, LOADING), self.trial_of(entrant))
        may_be_helpers = {entry.name: entry for entry in entries if entry.may_be_a_helper}
        for trial, measured in self._for_each_entrant(in_worker.measured):
            (name,) = trial.names
            if not isinstance(measured, Failure):
                self.entrants[name] = measured
            elif name in may_be_helpers and " has no strategy." in measured.cause:
                del self.entrants[name]
                file = Path(may_be_helpers[name].home or name).name
                self.skipped.append(Skipped(file, "it defines no strategy"))
            else:
                self._withdraw(measured, trial)
        if any(each.seconds_a_game > _LONG_TRIAL_GAME for each in self.entrants.values()):
            self._name_the_slow()
        for trial, tried in self._for_each_entrant(in_worker.tried):
            (name,) = trial.names
            if isinstance(tried, Failure):
                self._withdraw(tried, trial)
            else:
                self.entrants[name], self.stored[name] = tried
        self._name_the_slow()

    def _for_each_entrant(self, work: Callable[[Table], T]) -> Iterator[tuple[Table, T | Failure]]:
        trials = list(map(self.trial_of, self.entrants.values()))
        pending = [self.start(partial(work, trial)) for trial in trials]
        for trial, outcome_of in zip(trials, pending, strict=True):
            outcome = outcome_of()
            if isinstance(outcome, Failure) and not _is_certain(outcome):
                # The compiler tries positions that no game need reach, so it withdraws nobody.
                trial = self.trial_of(replace(trial.seats[0], needs_whole_games=True))
            yield trial, self._settled(outcome, partial(work, trial), trial)

    def _name_the_slow(self) -> None:
        slow = [entrant for entrant in self.entrants.values() if entrant.is_slow]
        plan = self.plan
        seconds = 0.0
        for table in plan.tables if slow else []:
            games = sum(map(len, self.folder.gaps(table.names, plan.deals))) * self.terms.players
            own = 0.0 if table.is_quick else _PYTHON_GAME
            seconds += games * (own + sum(entrant.seconds_a_game for entrant in table.seats))
        slow.sort(key=lambda entrant: -entrant.seconds_a_game)
        names = [entrant.name for entrant in slow]
        if not seconds or names == self._named_as_slow:
            return
        self._named_as_slow = names
        for entrant in slow:
            notice(f"{entrant.name} is slow: it takes about {entrant.seconds_a_game:.2g} s a game.")
        duration = timedelta(seconds=max(round(seconds / self.pool.size), 1))
        notice(f"The contest will take about {duration} (h:mm:ss). Fewer games would shorten it.")

    # Play

    def play(self, driver: Driver[Any]) -> None:
        """Play until every table of the entrants that remain has its deals, or until Ctrl-C."""
        while True:
            plan = self.plan
            for table in plan.tables:
                self.folder.require_seed(table.names, table.seed)
            gaps = [self.folder.gaps(table.names, plan.deals) for table in plan.tables]
            games = sum(map(len, chain(*gaps))) * self.terms.players
            try:
                with driver.until_stopped(games, self.deals_played):
                    self._play_parts(missing_parts(plan, gaps), driver.bar.advance)
            except _WithdrawalError:
                continue
            return

    def deals_played(self) -> int:
        """Count the deals that every table has, up to the number that is wanted."""
        plan = self.plan
        gaps = chain(*(self.folder.gaps(table.names, plan.deals) for table in plan.tables))
        return min((gap.start for gap in gaps), default=plan.deals)

    def _play_parts(
        self, parts: Iterable[tuple[Table, range]], advance: Callable[[int], None]
    ) -> None:
        to_start, to_store = tee(parts)
        jobs = ((table, deals) for table, part in to_start for deals in jobs_in(table, part))
        outcomes = self._played_in_order(jobs, advance)
        for table, part in to_store:
            self.folder.add(table.names, part, (next(outcomes) for _ in jobs_in(table, part)))

    def _played_in_order(
        self, jobs: Iterator[tuple[Table, range]], advance: Callable[[int], None]
    ) -> Iterator[Played]:
        """Play jobs side by side. Their outcomes are taken in order, whichever ends first."""
        waiting: deque[tuple[Table, range]] = deque()
        while True:
            while len(waiting) < _JOBS_AHEAD * self.pool.size and (job := next(jobs, None)):
                table, deals = job
                if (table.names, deals) not in self._under_way:  # from before a withdrawal
                    self._under_way[table.names, deals] = self.start(self._work(table, deals))
                waiting.append(job)
            table, deals = waiting.popleft()
            outcome = self._under_way.pop((table.names, deals))()
            outcome = self._settled(outcome, self._work(table, deals), table)
            if isinstance(outcome, Failure):
                self._withdraw(outcome, table)
                raise _WithdrawalError
            advance(len(deals) * self.terms.players)
            yield outcome

    def _work(self, table: Table, deals: range) -> Callable[[], Played]:
        return partial(in_worker.played, table, deals, self._empty_trial)

    # Failures

    def start(
        self, work: Callable[[], T], scrutiny: Scrutiny = Scrutiny.USUAL
    ) -> Callable[[], T | Failure]:
        return self.pool.submit(Job(work, self.limits, scrutiny))

    def _settled(self, outcome: T | Failure, work: Callable[[], T], table: Table) -> T | Failure:
        """Look into a failure until it is clear whose it is, and as far as possible where."""
        if isinstance(outcome, Failure) and not (
            _is_certain(outcome) and outcome.name in table.names
        ):
            outcome = self.start(work, Scrutiny.EACH_CHOICE)()
        if not isinstance(outcome, Failure):
            return outcome
        if outcome.name not in table.names:
            raise StrategyError(
                f"The games of {listed(list(dict.fromkeys(table.labels)))} failed, through no "
                f"entrant's fault: {outcome.cause}."
            )
        if outcome.doing != PLAYING or outcome.position:
            return outcome
        if outcome.game is not None:
            work = partial(in_worker.replayed, table, outcome.game)  # type: ignore[assignment]
        again = self.start(work, Scrutiny.EACH_LINE)()
        return again if isinstance(again, Failure) and again.name == outcome.name else outcome

    def _withdraw(self, failure: Failure, table: Table) -> None:
        del self.entrants[failure.name]
        self.failures[failure.name] = failure
        self.withdrawn[failure.name] = withdrawal(failure, table)
        notice(f"{failure.name} is withdrawn.")


def _is_certain(failure: Failure) -> bool:
    return bool(failure.name) and failure.doing != COMPILING


def described_field(
    pool: Pool, limits: Limits, field: Field, terms: Terms
) -> tuple[Field, list[StoredStrategy]]:
    outcome = pool.submit(Job(partial(in_worker.described, field, terms.rules), limits))()
    if isinstance(outcome, Failure):
        raise StrategyError(f"The field failed: {outcome.cause}. Try it with `cfsim check`.")
    if isinstance(outcome, CfsimError):
        raise outcome
    return outcome
