"""Spreading deals over threads. Batches come back in order, so any prefix is a whole run."""

import os
import queue
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from typing import Any, Self

from cfsim.files.values import whole_number
from cfsim.runs.backends import Backend
from cfsim.runs.batches import Batch, Detail, deals_at_once, play_batch

MOST_THREADS = 1024
_MOST_DEALS = 2**17  # in a batch


class Workers:
    """Local threads. Use it in a `with`, which ends them."""

    batch_seconds = 0.05

    def __init__(self, threads: object = None) -> None:
        self.count = (
            _cores() if threads is None else whole_number(threads, "threads", 1, MOST_THREADS)
        )
        self._tasks: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._stop = threading.Event()
        self._started = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        for _thread in range(self._started):
            self._tasks.put(None)

    def play(self, backend: Backend, deals: range, detail: Detail = Detail.SUMS) -> Iterator[Batch]:
        step = backend.deals_together
        size = deals_at_once(backend.setup) // 2 if backend.is_quick else step
        queue_length = self._queue_length(backend)
        pending: deque[Any] = deque()
        while deals or pending:
            while deals and len(pending) < queue_length:
                fair_share = -(-len(deals) // self.count)
                count = -(-min(size, fair_share, _MOST_DEALS) // step) * step
                pending.append(self._submit(backend, deals[:count], detail))
                deals = deals[count:]
            batch = self._result(pending.popleft())
            growth = self.batch_seconds / max(batch.seconds, 1e-6)
            size = max(int(len(batch.deals) * min(growth, 8)), 1)
            yield batch

    def play_each(
        self, tasks: Iterable[tuple[Backend, range]], detail: Detail = Detail.SUMS
    ) -> Iterator[Batch]:
        """One batch for each of many short matches, which run side by side."""
        pending: deque[Any] = deque()
        for backend, deals in tasks:
            pending.append(self._submit(backend, deals, detail))
            if len(pending) >= self._queue_length(backend):
                yield self._result(pending.popleft())
        while pending:
            yield self._result(pending.popleft())

    def _queue_length(self, backend: Backend) -> int:
        return 2 * self.count if backend.gains_from_threads else 1

    def _submit(self, backend: Backend, deals: range, detail: Detail) -> Any:
        future: Future[Batch] = Future()
        if not backend.gains_from_threads:  # the caller's thread is where a debugger works
            future.set_result(play_batch(backend, deals, detail))
            return future
        if self._started < self.count:
            # A daemon, so that even a strategy's endless loop cannot outlive Ctrl-C.
            threading.Thread(target=self._work, daemon=True).start()
            self._started += 1
        self._tasks.put((future, backend, deals, detail))
        return future

    def _work(self) -> None:
        while (task := self._tasks.get()) and not self._stop.is_set():
            future, backend, deals, detail = task
            try:
                future.set_result(play_batch(backend, deals, detail, self._stop))
            except BaseException as error:
                future.set_exception(error)

    def _result(self, future: Any) -> Batch:
        while True:
            try:
                return future.result(timeout=0.2)  # type: ignore[no-any-return]
            except TimeoutError:  # on Windows, only a wait that ends lets Ctrl-C through
                pass


def _cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
