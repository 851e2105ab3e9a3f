"""Spreading deals over a Dask cluster, which plays the same batches as local threads do."""

from __future__ import annotations

import asyncio
import logging
import pkgutil
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from cfsim.errors import CfsimError
from cfsim.extras import require_extra
from cfsim.runs.backends import Backend
from cfsim.runs.batches import Batch, Detail
from cfsim.runs.executors import Executor, Pending, Task
from cfsim.runs.portable import NotPortableError, play_portable, portable
from cfsim.version import __version__

if TYPE_CHECKING:
    from distributed import Client, Future

T = TypeVar("T")

CONNECT_SECONDS = 4
NO_WORKER_SECONDS = 30


class Cluster(Executor):
    """The workers of a Dask client, or of the scheduler at an address."""

    least_batch_seconds = 0.5

    def __init__(self, client: Client | str) -> None:
        self.size = 1
        self._owns_client = isinstance(client, str)
        self._futures: set[Future[Any]] = set()
        self._threads_seen = 0
        self._programs: set[str] = set()
        with ExitStack() as closing:
            if isinstance(client, str):
                require_extra("dask", "A scheduler")
                closing.enter_context(_logs_silenced())
                client = _connect(client)
            self._client = client
            closing.callback(self._leave)
            with self._explaining():
                self._count_threads()
            self._closing = closing.pop_all()

    def queue_length(self, backend: Backend) -> int:
        return 3 * self.size

    def submit(self, task: Task) -> Pending:
        try:
            sent = portable(task.backend)
        except NotPortableError as error:
            raise CfsimError(
                f"A strategy cannot be sent to the cluster ({error}). Run it without a scheduler."
            ) from error
        entrants = task.backend.everybody
        self._programs |= {each.program.token for each in entrants if each.program}
        play = partial(_play_sent, sent, task.deals, task.detail, __version__)
        return partial(task.received, self.call(play))

    def call(self, function: Callable[[], T]) -> Callable[[], T]:
        """Start a call on a worker, and return a function that waits for its result."""
        with self._explaining():
            future = self._client.submit(function, pure=False)
        self._futures.add(future)
        return partial(self._result, future)

    def run_everywhere(self, function: Callable[[], None]) -> None:
        """Call a function on every worker that can still be reached."""
        with suppress(Exception):
            if self._client.status == "running":
                self._client.run(function, on_error="ignore")

    def close(self) -> None:
        self._closing.close()

    def _result(self, future: Future[T]) -> T:
        last_worker_seen = time.monotonic()
        with self._explaining():
            while not _finishes(future):
                if self._count_threads():
                    last_worker_seen = time.monotonic()
                elif time.monotonic() - last_worker_seen > NO_WORKER_SECONDS:
                    raise CfsimError("The scheduler has no workers. Start `dask worker ADDRESS`.")
            self._futures.discard(future)
            return future.result()

    def _leave(self) -> None:
        with suppress(Exception):  # the scheduler may be gone, which was reported already
            if self._client.status == "running":
                self._client.cancel(list(self._futures))
                if self._programs:
                    from cfsim.strategies.programs.sessions import end_sessions

                    self._client.run(end_sessions, self._programs, on_error="ignore")
        with suppress(Exception):
            if self._owns_client:
                self._client.close(timeout=1)

    def _count_threads(self) -> int:
        threads = int(sum(self._client.nthreads().values()))
        if threads != self._threads_seen:
            self._check_versions()
        self.size = max(threads, 1)
        self._threads_seen = threads
        return threads

    def _check_versions(self) -> None:
        """Refuse another Python, since code travels as bytecode, and refuse another cfsim."""
        found: Any = self._client.get_versions()
        hosts = found["workers"] | {"the scheduler": found["scheduler"]}
        for host, versions in hosts.items():
            _require_same("Python", host, _python_of(versions), _python_of(found["client"]))
        found = self._client.run(pkgutil.resolve_name, "cfsim:__version__", on_error="return")
        for host, version in found.items():
            theirs = version if isinstance(version, str) else "missing"
            _require_same("cfsim", host, theirs, __version__)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except CfsimError:
            raise
        except NotPortableError as error:
            raise CfsimError(
                f"A strategy would play differently on the cluster ({error}). Give the workers "
                "the files that it reads, or run it without a scheduler."
            ) from error
        except (Exception, asyncio.CancelledError) as error:  # Dask's errors share no base class
            with suppress(OSError, RuntimeError, AttributeError):
                self._check_versions()  # a worker may have joined since
            cause = " ".join(f"{type(error).__name__}: {error!s:.120}".split())
            raise CfsimError(
                f"The cluster failed ({cause}). Check that the scheduler and its workers are up."
            ) from error


def _python_of(versions: Mapping[str, Mapping[str, str]]) -> str:
    return ".".join(versions["packages"]["python"].split(".")[:2])


def _require_same(what: str, host: str, theirs: str, ours: str) -> None:
    if theirs != ours:
        raise CfsimError(
            f"{what} is {theirs} on {host}, but {ours} here. Install the same on both."
        )


def _finishes(future: Future[T]) -> bool:
    try:
        future.exception(timeout=1)
    except TimeoutError:
        return False
    return True


def _play_sent(sent: bytes, deals: range, detail: Detail, version: str) -> Batch:
    if version != __version__:
        raise ImportError(f"a worker has cfsim {__version__}")
    return play_portable(sent, deals, detail)


@contextmanager
def _logs_silenced() -> Iterator[None]:
    """Keep Dask and its libraries from logging tracebacks of what cfsim reports in one line."""
    import distributed  # noqa: F401, since importing it sets its loggers' levels

    loggers = map(logging.getLogger, ["distributed", "distributed.client", "tornado", "asyncio"])
    levels = {logger: logger.level for logger in loggers}
    for logger in levels:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


async def _greet(address: str) -> None:
    from distributed import Security
    from distributed.comm.core import connect

    connecting = connect(address, **Security().get_connection_args("client"))
    (await asyncio.wait_for(connecting, CONNECT_SECONDS)).abort()


def _connect(address: str) -> Client:
    from distributed import Client

    try:
        # `Client` waits for ever on a port that accepts and then says nothing. A thread is used
        # because a notebook has an event loop running already.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _greet(address)).result()
        with warnings.catch_warnings(action="ignore"):  # versions are checked in one line, later
            return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        if address.startswith("tls://") and not isinstance(error, TimeoutError):
            raise CfsimError(
                f"Cannot connect to {address} ({error!s:.120}). Check the certificates in Dask's "
                "settings, under distributed.comm.tls."
            ) from error
        raise CfsimError(
            f"No Dask scheduler answers at {address}. Start `dask scheduler`, or check the "
            "address, which looks like tcp://host:8786."
        ) from error
