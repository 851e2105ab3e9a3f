"""Playing batches in other processes, for matches that spend their time in Python."""

import pickle
import signal
import sys
import tempfile
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

import numpy as np

from cfsim.arrays import Array
from cfsim.runs.backends import Backend
from cfsim.runs.batches import Batch, Detail, play_batch
from cfsim.runs.repeating import HASH_SEED
from cfsim.strategies.failures import strategy_on
from cfsim.strategies.packing import packed

_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_IDLE_SECONDS = 60
_SECONDS_BETWEEN_NOTES = 1.0

_unpacked: dict[bytes, Backend] = {}  # in a worker: the latest one, with its compiled policies


class NotPortableError(Exception):
    """A strategy is not the same in another process."""


def portable(backend: Backend) -> bytes:
    """Pack a back end, with what shows whether its strategies play the same where it arrives."""
    if backend.match.users_code and backend.first_scores is None:
        backend.first_scores = _first_scores(backend)
    try:
        return packed((backend, backend.match.sources(), backend.first_scores))
    except Exception as error:  # it holds a lock, a file or the like
        raise NotPortableError(str(error)) from None


def _first_scores(backend: Backend) -> Array:
    return play_batch(backend, range(backend.deals_together), Detail.GAMES).scores


def play_portable(sent: bytes, deals: range, detail: Detail) -> Batch:
    if sent not in _unpacked:
        _unpacked.clear()
        _unpacked[sent] = _unpack(sent)
    return play_batch(_unpacked[sent], deals, detail)


def _unpack(sent: bytes) -> Backend:
    try:
        backend, sources, first_scores = pickle.loads(sent)
    except Exception as error:
        raise NotPortableError(f"{type(error).__name__}: {error}") from None
    if sources != backend.match.sources():
        raise NotPortableError("a value that it reads is different there")
    if first_scores is not None and not np.array_equal(first_scores, _first_scores(backend)):
        raise NotPortableError("it plays differently there")
    assert isinstance(backend, Backend)
    return backend


def _play_observed(sent: bytes, deals: range, detail: Detail, note: Path) -> Batch:
    """Play a batch. While it is overdue, keep a note of where, for the parent to read at Ctrl-C."""
    finished = threading.Event()
    player = threading.get_ident()

    def observe() -> None:
        while not finished.wait(_SECONDS_BETWEEN_NOTES):
            with suppress(OSError):
                note.write_text(strategy_on(player) or "", encoding="utf-8")

    threading.Thread(target=observe, daemon=True).start()
    try:
        return play_portable(sent, deals, detail)
    finally:
        finished.set()


class Pool:
    """Its processes outlive it for a while, so that the next run finds them ready."""

    last_used = -float(_IDLE_SECONDS)

    def __init__(self, count: int) -> None:
        import loky

        self._executor = loky.get_reusable_executor(
            count, timeout=_IDLE_SECONDS, initializer=_begin, env=_ONE_THREAD | HASH_SEED
        )
        self._notes = tempfile.TemporaryDirectory(prefix="cfsim-", ignore_cleanup_errors=True)
        self._futures: list[Future[Batch]] = []

    @classmethod
    def is_ready(cls) -> bool:
        return time.monotonic() - cls.last_used < _IDLE_SECONDS

    def submit(self, sent: bytes, deals: range, detail: Detail) -> Future[Batch]:
        self._futures = [future for future in self._futures if not future.done()]
        self._futures.append(
            self._executor.submit(_play_observed, sent, deals, detail, self._note_of(deals))
        )
        Pool.last_used = time.monotonic()
        return self._futures[-1]

    def strategy_playing(self, deals: range) -> str | None:
        """Name the user's code that an overdue batch was last seen in, and its line."""
        note = self._note_of(deals)
        return note.read_text(encoding="utf-8") if note.exists() else None

    def _note_of(self, deals: range) -> Path:
        return Path(self._notes.name, str(deals.start))

    def close(self) -> None:
        self._notes.cleanup()
        if not all(future.done() for future in self._futures):
            self._executor.shutdown(kill_workers=True)
            Pool.last_used = -float(_IDLE_SECONDS)


def _begin() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    sys.stdout = sys.stderr  # its standard output may be JSON
