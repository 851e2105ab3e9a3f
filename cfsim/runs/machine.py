"""Choosing where on this machine a batch is played: on a thread, in a process, or right here."""

import multiprocessing
from concurrent.futures import BrokenExecutor
from functools import partial

from cfsim.errors import notice_once
from cfsim.files.values import whole_number
from cfsim.runs.backends import Backend
from cfsim.runs.batches import Batch
from cfsim.runs.executors import Executor, Pending, Task
from cfsim.runs.portable import NotPortableError
from cfsim.runs.processes import Processes
from cfsim.runs.threads import Threads

MOST_THREADS = 1024
_WORTH_PROCESSES = 5.0  # seconds of Python work, above which starting processes pays off
_MOST_WORKERS_LOST = 3


class ThisMachine(Executor):
    """Compiled matches go to threads. Python stays on the caller's thread, where a debugger works,
    until there is enough work to make starting processes worthwhile."""

    def __init__(self, threads: object = None) -> None:
        self.size = (
            cores() if threads is None else whole_number(threads, "threads", 1, MOST_THREADS)
        )
        self._threads = Threads(self.size)
        self._processes: Processes | None = None
        self._workers_lost = 0
        self._seconds_spent = 0.0
        self._seconds_to_come = 0.0

    def queue_length(self, backend: Backend) -> int:
        if backend.spreads_over == "threads" or self._uses_processes(backend):
            return 2 * self.size
        return 1

    def submit(self, task: Task) -> Pending:
        if task.backend.spreads_over == "threads":
            return partial(task.received, self._threads.submit(task))
        if self._uses_processes(task.backend):
            if self._processes is None:
                self._processes = Processes(self.size)
            try:
                return partial(self._from_process, task, self._processes.submit(task))
            except NotPortableError as error:
                _keep_here(task.backend, error)
            except BrokenExecutor:
                self._replace_processes(task.backend)
        return partial(self._play_here, task)

    def expect(self, seconds: float) -> None:
        self._seconds_to_come = seconds

    def close(self) -> None:
        self._threads.close()
        if self._processes is not None:
            self._processes.close()

    def _uses_processes(self, backend: Backend) -> bool:
        if backend.spreads_over != "processes" or self.size == 1:
            return False
        if (
            self._processes is None
            and self._seconds_spent + self._seconds_to_come <= _WORTH_PROCESSES
        ):
            return False
        if multiprocessing.current_process().daemon:
            notice_once("Playing on one core, since this process may not start others.")
            return False
        return True

    def _play_here(self, task: Task) -> Batch:
        batch = task.play()
        self._seconds_spent += batch.seconds
        return batch

    def _from_process(self, task: Task, pending: Pending) -> Batch:
        try:
            return task.received(pending)
        except NotPortableError as error:
            _keep_here(task.backend, error)
        except BrokenExecutor:
            notice_once("A worker process was lost, so its deals are played again.")
        return self._play_here(task)

    def _replace_processes(self, backend: Backend) -> None:
        """Start afresh next time, since a pool that has lost a worker takes no more work."""
        if self._processes is not None:
            self._processes.close()
        self._processes = None
        self._workers_lost += 1
        if self._workers_lost >= _MOST_WORKERS_LOST:
            backend.spreads_over = None
            notice_once("Worker processes keep dying, so the run continues on one core.")


def _keep_here(backend: Backend, error: NotPortableError) -> None:
    backend.spreads_over = None
    cause = str(error).partition("\n")[0]
    notice_once(
        f"Playing on one core: a strategy cannot be sent to another process ({cause:.120})."
    )


def cores() -> int:
    """Count the cores that this process may use, which in a container may be few of many."""
    import loky

    return int(loky.cpu_count())
