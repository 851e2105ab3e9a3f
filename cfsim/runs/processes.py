"""Playing batches in other processes, for matches that spend their time in Python."""

import os
import signal
import sys
import tempfile
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path

from cfsim.errors import CfsimError
from cfsim.files.writing import write_whole
from cfsim.runs.batches import Batch, Detail
from cfsim.runs.executors import Pending, Task, waited_for
from cfsim.runs.portable import play_portable, portable
from cfsim.runs.second_process import HASH_SEED
from cfsim.strategies.interface.failures import strategy_on

_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
WORKER_ENVIRONMENT = _ONE_THREAD | HASH_SEED
_SECONDS_BETWEEN_NOTES = 1.0


class Processes:
    """A process pool for one call. A lasting pool would keep stale copies of edited modules."""

    def __init__(self, count: int) -> None:
        import loky

        self._executor = loky.ProcessPoolExecutor(
            count, initializer=_begin, initargs=[os.getpid()], env=WORKER_ENVIRONMENT
        )
        self._notes = tempfile.TemporaryDirectory(prefix="cfsim-", ignore_cleanup_errors=True)
        self._futures: list[Future[Batch]] = []

    def submit(self, task: Task) -> Pending:
        note = Path(self._notes.name, str(task.deals.start))
        sent = portable(task.backend)
        future = self._executor.submit(_play_observed, sent, task.deals, task.detail, note)
        self._futures = [*(each for each in self._futures if not each.done()), future]
        return partial(waited_for, future, partial(_read_note, note))

    def close(self) -> None:
        self._notes.cleanup()
        is_idle = all(future.done() for future in self._futures)
        self._executor.shutdown(wait=not is_idle, kill_workers=not is_idle)


def _begin(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    sys.stdout = sys.stderr  # its standard output may be JSON
    threading.Thread(target=_exit_with, args=[parent], daemon=True).start()


def _exit_with(parent: int) -> None:
    """End this worker, and so any program that it runs, if its parent is killed."""
    while os.getppid() == parent or sys.platform == "win32":  # there, a launcher is in between
        time.sleep(_SECONDS_BETWEEN_NOTES)
    os._exit(1)


def _play_observed(sent: bytes, deals: range, detail: Detail, note: Path) -> Batch:
    """Play a batch. If it is slow, record the running line, for the parent to report at Ctrl-C."""
    finished = threading.Event()
    player = threading.get_ident()

    def observe() -> None:
        while not finished.wait(_SECONDS_BETWEEN_NOTES):
            with suppress(CfsimError):
                write_whole(note, strategy_on(player) or "")

    threading.Thread(target=observe, daemon=True).start()
    try:
        return play_portable(sent, deals, detail)
    finally:
        finished.set()


def _read_note(note: Path) -> str | None:
    return note.read_text(encoding="utf-8") if note.exists() else None
