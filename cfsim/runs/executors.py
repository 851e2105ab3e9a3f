"""An executor plays batches in parallel: on this machine, or on a cluster."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple, TypeVar

from cfsim.runs.backends import Backend
from cfsim.runs.batches import Batch, Detail, play_batch
from cfsim.runs.readable import FailedGameError, play_game

T = TypeVar("T")
Pending = Callable[[], Batch]
"""Waits for a batch that was submitted, and gives it."""

_SECONDS_A_WAIT = 0.2  # on Windows, a wait without a timeout blocks Ctrl-C


class Task(NamedTuple):
    backend: Backend
    deals: range
    detail: Detail = Detail.SUMS

    def play(self, stop: threading.Event | None = None) -> Batch:
        return play_batch(self.backend, self.deals, self.detail, stop)

    def received(self, pending: Pending) -> Batch:
        """Wait for this task's batch from another thread, process or machine.

        A game that failed there is played again here, where the error can show the user's own
        frames and variables.
        """
        match = self.backend.match
        try:
            batch = pending()
        except FailedGameError as error:
            failure = error
        else:
            match.note_varying(batch.varying)
            return batch
        if not match.has_program:
            play_game(match, failure.game)
        raise failure


class Executor(ABC):
    size: int
    """How many batches it can play at once."""
    least_batch_seconds = 0.0

    @abstractmethod
    def queue_length(self, backend: Backend) -> int:
        """Say how many of a back end's batches should be under way or waiting."""

    @abstractmethod
    def submit(self, task: Task) -> Pending: ...

    def expect(self, seconds: float) -> None:  # noqa: B027
        """Receive an estimate of how much work is left."""

    @abstractmethod
    def close(self) -> None: ...


def waited_for(future: Future[T], strategy_playing: Callable[[], str | None]) -> T:
    """Wait for a result. At Ctrl-C, note which strategy it was waiting for."""
    while True:
        try:
            return future.result(timeout=_SECONDS_A_WAIT)
        except TimeoutError:
            if future.done():
                return future.result()
        except KeyboardInterrupt as interrupt:
            place = strategy_playing()
            if place:
                interrupt.add_note(place)
            raise
