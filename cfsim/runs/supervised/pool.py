"""Running jobs in supervised workers, on this machine's cores or on those of a Dask cluster."""

from __future__ import annotations

import pickle
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeVar

from cfsim.runs.executors import waited_for
from cfsim.runs.supervised.jobs import Failure, Job
from cfsim.runs.supervised.supervisor import Supervisor

if TYPE_CHECKING:
    from distributed import Client

T = TypeVar("T")

_MOST_IDLE_SECONDS = 60.0  # a cluster is not told when its client is killed


class Pool:
    """Use it in a `with`. Its workers keep what they have loaded from one job to the next."""

    def __init__(self, threads: int, client: Client | str | None) -> None:
        self._token = secrets.token_hex()
        self._closing = ExitStack()
        self._threads = ThreadPoolExecutor(threads)
        self._cluster = None
        self.size = threads
        if client is None:
            self._closing.callback(self._threads.shutdown, cancel_futures=True)
            self._closing.callback(_close, self._token)
        else:
            from cfsim.runs.cluster import Cluster

            self._cluster = Cluster(client)
            self.size = self._cluster.size
            self._closing.callback(self._cluster.close)
            self._closing.callback(self._cluster.run_everywhere, partial(_close, self._token))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def submit(self, job: Job[T]) -> Callable[[], T | Failure]:
        """Start a job, and return a function that waits for its outcome."""
        call = partial(_run, self._token, pickle.dumps(job))
        if self._cluster:
            return self._cluster.call(call)
        return partial(waited_for, self._threads.submit(call), lambda: None)


class _Workers:
    """The idle workers that one pool has in this process."""

    def __init__(self) -> None:
        self.stop = threading.Event()
        self._lock = threading.Lock()
        self._idle: list[Supervisor] = []
        self._timer = threading.Timer(_MOST_IDLE_SECONDS, self.close_idle)

    def take(self, *, is_new: bool) -> Supervisor:
        with self._lock:
            idle = self._idle.pop() if self._idle else None
        if idle and is_new:
            idle.close()
        return idle if idle and idle.is_alive else Supervisor()

    def give_back(self, worker: Supervisor) -> None:
        with self._lock:
            if worker.is_alive:
                self._idle.append(worker)
            self._timer.cancel()
            self._timer = threading.Timer(_MOST_IDLE_SECONDS, self.close_idle)
            self._timer.daemon = True
            self._timer.start()
        if self.stop.is_set():
            self.close_idle()

    def close_idle(self) -> None:
        with self._lock:
            self._timer.cancel()
            while self._idle:
                self._idle.pop().close()


_by_token: dict[str, _Workers] = {}


def _run(token: str, pickled: bytes) -> Any:
    job = pickle.loads(pickled)
    workers = _by_token.setdefault(token, _Workers())
    if workers.stop.is_set():
        return None
    # A failure is looked into in a new process, where no other entrant has left anything.
    worker = workers.take(is_new=bool(job.scrutiny))
    try:
        return worker.run(job, workers.stop)
    finally:
        workers.give_back(worker)


def _close(token: str) -> None:
    workers = _by_token.setdefault(token, _Workers())  # it stays, for jobs that are on their way
    workers.stop.set()
    workers.close_idle()
