"""Spreading deals over this machine. Batches come back in order, so any prefix is a whole run."""

import multiprocessing
import queue
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from typing import Any, Self

from cfsim.errors import notice_once
from cfsim.files.values import whole_number
from cfsim.runs.backends import Backend
from cfsim.runs.batches import Batch, Detail, deals_at_once, in_parts, play_batch
from cfsim.runs.processes import NotPortableError, Pool, portable
from cfsim.strategies.failures import strategy_on

MOST_THREADS = 1024
_FIRST_BATCH = 4096  # deals, whose time tells how large the next batches can be
_WORTH_PROCESSES = 5.0  # seconds of Python's work, which repay starting them
_MOST_WORKERS_LOST = 3

Task = tuple[Backend, range, Detail]


class Workers:
    """Threads for compiled matches, and processes for the rest. Use it in a `with`."""

    least_batch_seconds = 0.0

    def __init__(self, threads: object = None) -> None:
        self.count = (
            _cores() if threads is None else whole_number(threads, "threads", 1, MOST_THREADS)
        )
        self._tasks: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []
        self._workers_lost = 0
        self._pool: Pool | None = None
        self._python_seconds = self._seconds_to_come = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        for _thread in self._threads:
            self._tasks.put(None)
        if self._pool:
            self._pool.close()

    def play(self, backend: Backend, deals: range, detail: Detail = Detail.SUMS) -> Iterator[Batch]:
        step = backend.deals_together
        size = min(deals_at_once(backend.setup) // 2, _FIRST_BATCH) if backend.is_quick else step
        pending: deque[tuple[Task, Any]] = deque()
        while deals or pending:
            while deals and len(pending) < (queue_length := self._queue_length(backend)):
                fair_share = -(-len(deals) // min(self.count, queue_length))
                count = -(-min(size, fair_share, backend.most_deals) // step) * step
                pending.append((task := (backend, deals[:count], detail), self._submit(*task)))
                deals = deals[count:]
            batch = self._result(*pending.popleft())
            growth = max(backend.batch_seconds, self.least_batch_seconds) / max(batch.seconds, 1e-6)
            size = max(int(len(batch.deals) * min(growth, 16)), 1)
            if growth < 4:  # in a shorter batch, fixed costs would mislead
                self._seconds_to_come = len(deals) * batch.seconds / len(batch.deals)
            yield batch

    def play_evenly(self, backend: Backend, deals: range) -> Iterator[Batch]:
        """In batches whose sizes do not depend on the machine, for a caller who may stop early."""
        size = backend.deals_together if backend.is_quick else min(backend.most_deals, 32)
        return self.play_each((backend, part) for part in in_parts(deals, size))

    def play_each(
        self, tasks: Iterable[tuple[Backend, range]], detail: Detail = Detail.SUMS
    ) -> Iterator[Batch]:
        """One batch for each of many short matches, which run side by side."""
        pending: deque[tuple[Task, Any]] = deque()
        for backend, deals in tasks:
            pending.append((task := (backend, deals, detail), self._submit(*task)))
            if len(pending) >= self._queue_length(backend):
                yield self._result(*pending.popleft())
        while pending:
            yield self._result(*pending.popleft())

    def _queue_length(self, backend: Backend) -> int:
        return (
            2 * self.count
            if backend.spreads_over == "threads" or self._uses_processes(backend)
            else 1
        )

    def _uses_processes(self, backend: Backend) -> bool:
        is_long = self._python_seconds + self._seconds_to_come > _WORTH_PROCESSES
        may_have_children = not multiprocessing.current_process().daemon
        is_wanted = backend.spreads_over == "processes" and self.count > 1
        return is_wanted and may_have_children and (is_long or Pool.is_ready())

    def _submit(self, backend: Backend, deals: range, detail: Detail) -> Any:
        if self._uses_processes(backend):
            try:
                sent = portable(backend)
                self._pool = self._pool or Pool(self.count)
                return self._pool.submit(sent, deals, detail)
            except NotPortableError as error:
                _keep_here(backend, error)
            except BrokenExecutor:
                self._replace_pool(backend)
        future: Future[Batch] = Future()
        if backend.spreads_over != "threads":  # the caller's thread is where a debugger works
            future.set_result(batch := play_batch(backend, deals, detail))
            self._python_seconds += batch.seconds
            return future
        if len(self._threads) < self.count:
            # A daemon, so that even a strategy's endless loop cannot outlive Ctrl-C.
            self._threads.append(threading.Thread(target=self._work, daemon=True))
            self._threads[-1].start()
        self._tasks.put((future, backend, deals, detail))
        return future

    def _work(self) -> None:
        while (task := self._tasks.get()) and not self._stop.is_set():
            future, backend, deals, detail = task
            try:
                future.set_result(play_batch(backend, deals, detail, self._stop))
            except BaseException as error:
                future.set_exception(error)

    def _result(self, task: Task, future: Any) -> Batch:
        while True:
            try:
                return future.result(timeout=0.2)  # type: ignore[no-any-return]
            except TimeoutError:  # on Windows, only a wait that ends lets Ctrl-C through
                pass
            except NotPortableError as error:
                _keep_here(task[0], error)
                return play_batch(*task)
            except BrokenExecutor:
                notice_once("A worker process was lost, so its deals are played again.")
                return play_batch(*task)
            except KeyboardInterrupt as interrupt:
                if place := self._strategy_playing(task[1]):
                    interrupt.add_note(place)
                raise

    def _replace_pool(self, backend: Backend) -> None:
        """A pool that has lost a worker takes no more work."""
        if self._pool:
            self._pool.close()
        self._pool = None
        self._workers_lost += 1
        if self._workers_lost >= _MOST_WORKERS_LOST:
            backend.spreads_over = None
            notice_once("Worker processes keep dying, so the run goes on with one core.")

    def _strategy_playing(self, deals: range) -> str | None:
        places = [strategy_on(thread.ident) for thread in self._threads if thread.ident]
        if self._pool:
            places.append(self._pool.strategy_playing(deals))
        return next(filter(None, places), None)


def _keep_here(backend: Backend, error: Exception) -> None:
    backend.spreads_over = None
    cause = str(error).partition("\n")[0]
    notice_once(f"Playing on one core, since a strategy cannot go to another process: {cause:.120}")


def _cores() -> int:
    """Count the cores that this process may use, which in a container may be few of many."""
    import loky

    return int(loky.cpu_count())
