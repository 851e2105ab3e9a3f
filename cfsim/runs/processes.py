"""Playing batches in other processes, for matches that spend their time in Python."""

import pickle
import re
import signal
import sys
import time
from concurrent.futures import Future

from cfsim.runs.backends import Backend
from cfsim.runs.batches import Batch, Detail, play_batch
from cfsim.strategies.packing import packed

_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_IDLE_SECONDS = 60

_unpacked: dict[bytes, Backend] = {}  # in a worker: the latest one, with its compiled policies


class NotPortableError(Exception):
    """A strategy is not the same in another process."""


def portable(backend: Backend) -> bytes:
    """With its strategies' texts, which show a value that was changed after it was imported."""
    return packed((backend, _texts(backend)))


def _texts(backend: Backend) -> list[str]:
    """Without the hashes of libraries' objects, which need not pickle the same way twice."""
    users = (each for each in backend.match.entrants if not each.is_built_in)
    return [re.sub(r"\([0-9a-f]{64}\)", "", each.source()) for each in users]


def play_portable(sent: bytes, deals: range, detail: Detail) -> Batch:
    if (backend := _unpacked.get(sent)) is None:
        try:
            backend, texts = pickle.loads(sent)
        except Exception as error:
            raise NotPortableError(f"{type(error).__name__}: {error}") from None
        if texts != _texts(backend):
            raise NotPortableError("a value that it reads is different there")
        _unpacked.clear()
        _unpacked[sent] = backend
    return play_batch(backend, deals, detail)


class Pool:
    """Its processes outlive it for a while, so that the next run finds them ready."""

    last_used = -float(_IDLE_SECONDS)

    def __init__(self, count: int) -> None:
        import loky

        self._executor = loky.get_reusable_executor(
            count, timeout=_IDLE_SECONDS, initializer=_begin, env=_ONE_THREAD
        )
        self._futures: list[Future[Batch]] = []

    @classmethod
    def is_ready(cls) -> bool:
        return time.monotonic() - cls.last_used < _IDLE_SECONDS

    def submit(self, sent: bytes, deals: range, detail: Detail) -> Future[Batch]:
        self._futures = [future for future in self._futures if not future.done()]
        self._futures.append(self._executor.submit(play_portable, sent, deals, detail))
        Pool.last_used = time.monotonic()
        return self._futures[-1]

    def close(self) -> None:
        if not all(future.done() for future in self._futures):
            self._executor.shutdown(kill_workers=True)
            Pool.last_used = -float(_IDLE_SECONDS)


def _begin() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    sys.stdout = sys.stderr  # its standard output may be JSON
