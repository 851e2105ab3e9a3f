"""Inside a worker: keeping track of whose code is running, and of what each entrant has used."""

import os
import sys
import threading
import time
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any

import psutil

from cfsim import supervision
from cfsim.arrays import Array
from cfsim.engine.stepping import AnswerError, Turn
from cfsim.game.view import View
from cfsim.runs.supervised.jobs import (
    COMPILING,
    LOADING,
    MEGABYTE,
    OWNER_VARIABLE,
    PLAYING,
    FailedError,
    Failure,
    Job,
    Limits,
    Scrutiny,
)
from cfsim.runs.supervised.shared_state import Settings, SharedNames, cancel_alarm
from cfsim.runs.supervised.status import NO_GAME, Activity, Status, first_own_line
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.failures import cause_of
from cfsim.strategies.interface.ways import Answerer
from cfsim.strategies.programs.process import FLUSH
from cfsim.tracebacks import is_library_file, line_name

_SECONDS_BETWEEN_NOTES = 0.02
_SETTING_UP_SECONDS = 600.0  # cfsim may have to compile its engine
_SPARE_SECONDS = 20.0  # beyond the limit, for compiling and for machine code
_STUDY_SECONDS = 120.0
_COMPILER_BYTES = 1000 * MEGABYTE
_LONGEST_CAUSE = 2000


@dataclass
class Account:
    """What one entrant has used in this process."""

    name: str
    settings: Settings
    first_line: str = ""
    """Where its strategy is defined, for a failure that has no line of its own."""
    bytes_held: int = 0
    is_built_in: bool = False
    is_program: bool = False
    has_chosen: bool = False
    durations: list[float] | None = None

    @contextmanager
    def timed(self) -> Iterator[list[float]]:
        """Collect the duration of each choice that it makes."""
        self.durations = []
        try:
            yield self.durations
        finally:
            self.durations = None


@dataclass
class _Running:
    account: Account | None
    activity: Activity
    view: View | None = None
    game: int = NO_GAME
    deals: Sequence[int] = field(default_factory=list)
    """The deals that the engine is playing, if this is a call to an answerer."""


class WorkerMonitor(supervision.Monitor):
    discards_output = True

    def __init__(self, status: Status) -> None:
        self._status = status
        self._process = psutil.Process()
        self._thread = threading.get_ident()
        self._accounts: dict[int, Account] = {}
        self._step = 0
        self._limits = Limits()
        self.scrutiny = Scrutiny.USUAL
        self._running = _Running(None, Activity(_SETTING_UP_SECONDS, 0, PLAYING, ""))
        self._raised: tuple[BaseException, Failure] | None = None
        self._shared_names = SharedNames()
        self._first_bytes = self._bytes()
        threading.Thread(target=self._note_slow_steps, daemon=True).start()

    # Jobs

    def outcome_of(self, job: Job[Any]) -> Any:
        """Do a job, and return its result or a `Failure`."""
        self._limits = job.limits
        self.scrutiny = job.scrutiny
        self._raised = None
        self._allow(_SETTING_UP_SECONDS)
        try:
            outcome = job.work()
        except FailedError as error:
            return error.failure
        except BaseException as error:
            outcome = self.blamed_for(error) or Failure("", _cause(error))
        if changed := self._shared_names.changed():  # so any failure may be a victim's
            return Failure("", f"{changed} was replaced")
        return outcome

    def blamed_for(self, error: BaseException) -> Failure | None:
        """Return the failure of the entrant whose exception led to this one, if there is one."""
        if self._raised is None:
            return None
        raised, failure = self._raised
        if raised not in (error, error.__cause__, error.__context__):
            return None
        if record := getattr(error, "record", None):
            failure.record = record.to_dict()
        return failure

    @property
    def is_spent(self) -> bool:
        """Whether a new process should take this one's place."""
        has_grown = self._bytes() - self._first_bytes > 2 * self._limits.megabytes * MEGABYTE
        return has_grown or self._shared_names.changed() is not None

    def expect_progress(self) -> None:
        """From now on, cfsim's own work has a time limit too. It may be running compiled loops."""
        self._allow(self._limits.seconds + _SPARE_SECONDS)

    def _allow(self, seconds: float) -> None:
        self._begin(_Running(None, Activity(seconds, 0, PLAYING, "")))

    # Entrants

    def enrol(self, strategy: BaseStrategy, account: Account) -> None:
        self._accounts[id(strategy)] = account
        account.is_built_in = strategy.is_built_in
        account.is_program = strategy.program is not None
        file, line = strategy.place()
        account.first_line = line_name(file, line) if line else Path(file).name

    def loading(self, account: Account) -> AbstractContextManager[None]:
        return self._run(account, LOADING, self._limits.loading_seconds, "for loading")

    def compiling(self, account: Account) -> AbstractContextManager[None]:
        return self._run(account, COMPILING, self._limits.seconds + _SPARE_SECONDS, "to compile")

    def studying(self, account: Account) -> AbstractContextManager[None]:
        """Surround an experiment on an entrant, in which cfsim has long work of its own."""
        return self._run(account, COMPILING, self._limits.seconds + _STUDY_SECONDS, "for one step")

    def choosing(
        self, strategy: BaseStrategy | None, view: View | None, game: int | None
    ) -> AbstractContextManager[None]:
        account = self._running.account if strategy is None else self._accounts.get(id(strategy))
        if account is None:
            self._next_step()
            return nullcontext()
        doing = COMPILING if strategy is None else PLAYING
        seconds, purpose = self._time_to_choose(account)
        account.has_chosen |= view is not None and len(view.moves) > 1
        return self._run(account, doing, seconds, purpose, view, game)

    def _time_to_choose(self, account: Account) -> tuple[float, str]:
        if account.is_program and not account.has_chosen:
            return self._limits.loading_seconds, f"for starting and giving a first answer. {FLUSH}"
        # A built-in's search may have to be compiled.
        seconds = _SETTING_UP_SECONDS if account.is_built_in else self._limits.seconds
        return seconds, "for one choice"

    def answering(self, strategy: BaseStrategy, answerer: Answerer, deals: Array) -> Answerer:
        numbers = deals.tolist()

        def answer(questions: Sequence[tuple[Turn, Array]]) -> None:
            with self.choosing(strategy, None, None):
                if id(strategy) in self._accounts:
                    self._running.deals = numbers
                answerer(questions)

        return answer

    def next_answer(self, view: View, index: int, rotation: int) -> None:
        running = self._running
        if running.account and running.deals:
            if running.view is not None and not running.account.has_chosen:
                running.account.has_chosen = True
                seconds, purpose = self._time_to_choose(running.account)
                running.activity = running.activity._replace(seconds=seconds, purpose=purpose)
                self._begin(running)
            running.view = view
            running.game = running.deals[index] * view.players + rotation
        self._next_step()

    @contextmanager
    def _run(
        self,
        account: Account,
        doing: str,
        seconds: float,
        purpose: str,
        view: View | None = None,
        game: int | None = None,
    ) -> Iterator[None]:
        """Run an entrant's code with its own settings, and charge it for any memory taken."""
        outer = self._running
        settings = Settings.now()
        if account.settings != settings:
            account.settings.apply()
        if os.environ.get(OWNER_VARIABLE) != account.name:
            os.environ[OWNER_VARIABLE] = account.name
        before = self._bytes()
        # Its objects may have been freed while its code was not running.
        account.bytes_held = max(min(account.bytes_held, before - self._first_bytes), 0)
        most_bytes = before - account.bytes_held + self._limits.megabytes * MEGABYTE
        most_bytes += _COMPILER_BYTES if doing == COMPILING else 0
        activity = Activity(seconds, most_bytes, doing, account.name, purpose)
        self._begin(_Running(account, activity, view, NO_GAME if game is None else game))
        try:
            with self._scrutinised():
                started = time.perf_counter()
                yield
                if account.durations is not None and view and len(view.moves) > 1:
                    account.durations.append(time.perf_counter() - started)
        except BaseException as error:
            self._remember(error)
            raise
        else:
            after = self._bytes()
            account.bytes_held += 0 if doing == COMPILING else after - before
            if after > most_bytes:
                raise FailedError(self._failure(self._limits.memory_exceeded))
        finally:
            cancel_alarm()
            account.settings = Settings.now()
            if account.settings != settings:
                settings.apply()
            self._begin(outer)

    @contextmanager
    def _scrutinised(self) -> Iterator[None]:
        if self.scrutiny:
            self.note_place()
        if self.scrutiny == Scrutiny.EACH_LINE:
            sys.settrace(self._trace)
        try:
            yield
        finally:
            if self.scrutiny == Scrutiny.EACH_LINE:
                sys.settrace(None)
            is_checked = self.scrutiny or self._running.activity.doing == LOADING
            if is_checked and (changed := self._shared_names.changed()):
                cause = f"it replaces {changed}, which other entrants use. Use a name of your own"
                raise FailedError(self._failure(cause, line=""))

    def _begin(self, running: _Running) -> None:
        self._running = running
        self._next_step()
        self._status.set_activity(running.activity)
        self._next_step()  # so that the supervisor never trusts a half-written activity

    def _next_step(self) -> None:
        self._step += 1
        self._status.set_step(self._step, self._running.game)

    def _bytes(self) -> int:
        return int(self._process.memory_info().rss)

    # Saying where

    def _remember(self, error: BaseException) -> None:
        if isinstance(error, AnswerError):
            error = error.__cause__ or error
        line = _deepest_line(reversed(list(traceback.walk_tb(error.__traceback__))))
        self._raised = error, self._failure(_cause(error), line or None)

    def _failure(self, cause: str, line: str | None = None) -> Failure:
        running = self._running
        assert running.account is not None
        return Failure(
            name=running.account.name,
            cause=cause,
            doing=running.activity.doing,
            line=running.account.first_line if line is None else line,
            game=None if running.game == NO_GAME else running.game,
            position="" if running.view is None else str(running.view),
        )

    def note_place(self) -> None:
        """Write down the running line and the position, in case this step never ends."""
        step = self._step
        account, view = self._running.account, self._running.view
        line = _deepest_line(traceback.walk_stack(sys._current_frames()[self._thread]))
        line = line or (account.first_line if account else "")
        self._status.set_place(step, line, "" if view is None else str(view))

    def _trace(self, frame: FrameType, _event: str, _argument: object) -> Any:
        if is_library_file(frame.f_code.co_filename):
            return None
        self.note_place()
        return self._trace

    def _note_slow_steps(self) -> None:
        while True:
            step = self._step
            time.sleep(_SECONDS_BETWEEN_NOTES)
            if step == self._step and self._running.account:
                with suppress(Exception):  # the step may end while its view is being read
                    self.note_place()


def current_monitor() -> WorkerMonitor:
    assert isinstance(supervision.monitor, WorkerMonitor)
    return supervision.monitor


def _deepest_line(innermost_first: Iterable[tuple[FrameType, int]]) -> str:
    places = ((frame.f_code.co_filename, line) for frame, line in innermost_first)
    return first_own_line(places)


def _cause(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return "it called exit()"
    try:
        return cause_of(error)[:_LONGEST_CAUSE]
    except Exception:  # its own `__str__` failed
        return type(error).__name__
