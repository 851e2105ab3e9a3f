"""Playing batches on threads, for matches that spend their time in machine code."""

import queue
import threading
from concurrent.futures import Future
from functools import partial

from cfsim.runs.batches import Batch
from cfsim.runs.executors import Pending, Task, waited_for
from cfsim.strategies.interface.failures import strategy_on


class Threads:
    """Daemon threads, so that even a strategy's endless loop cannot outlive Ctrl-C."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._threads: list[threading.Thread] = []
        self._waiting: queue.SimpleQueue[tuple[Task, Future[Batch]] | None] = queue.SimpleQueue()
        self._stop = threading.Event()

    def submit(self, task: Task) -> Pending:
        if len(self._threads) < self._most:
            thread = threading.Thread(target=self._work, daemon=True)
            thread.start()
            self._threads.append(thread)
        future: Future[Batch] = Future()
        self._waiting.put((task, future))
        return partial(waited_for, future, self._strategy_playing)

    def close(self) -> None:
        self._stop.set()
        for _ in self._threads:
            self._waiting.put(None)

    def _work(self) -> None:
        for task, future in iter(self._waiting.get, None):
            if self._stop.is_set():
                return
            try:
                future.set_result(task.play(self._stop))
            except BaseException as error:
                future.set_exception(error)

    def _strategy_playing(self) -> str | None:
        places = (strategy_on(thread.ident) for thread in self._threads if thread.ident)
        return next(filter(None, places), None)
