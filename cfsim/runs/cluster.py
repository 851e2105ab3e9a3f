"""Spreading deals over a Dask cluster, which plays the same batches as local threads do."""

import asyncio
import io
import linecache
import logging
import marshal
import time
from concurrent.futures import ThreadPoolExecutor
from types import CodeType
from typing import Any

from cfsim.errors import CfsimError
from cfsim.runs.batches import Batch, Detail, play_batch
from cfsim.runs.match import Match
from cfsim.runs.workers import Workers

CONNECT_SECONDS = 4
NO_WORKER_SECONDS = 30


class Cluster(Workers):
    batch_seconds = 0.5

    def __init__(self, client: Any) -> None:
        super().__init__(1)
        self._owns_client = isinstance(client, str)
        self._client = _connect(client) if self._owns_client else client
        self._futures: set[Any] = set()
        self._count_threads()

    def __exit__(self, *_: object) -> None:
        if self._owns_client:
            self._client.close(timeout=1)
        elif self._client.status == "running":
            self._client.cancel(list(self._futures))

    def _count_threads(self) -> int:
        threads = int(sum(self._client.nthreads().values()))
        self.count = max(threads, 1)
        return threads

    def _queue_length(self, match: Match) -> int:
        return 3 * self.count

    def _submit(self, match: Match, deals: range, detail: Detail) -> Any:
        try:
            packed = _packed(match)
        except Exception as error:
            raise CfsimError(
                f"A strategy cannot be sent to the cluster ({error}). Run it without a scheduler."
            ) from error
        future = self._client.submit(_play_packed, packed, deals, detail, pure=False)
        self._futures.add(future)
        return future

    def _result(self, future: Any) -> Batch:
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        last_worker_seen = time.monotonic()
        try:
            while not _finishes(future):
                if self._count_threads():
                    last_worker_seen = time.monotonic()
                elif time.monotonic() - last_worker_seen > NO_WORKER_SECONDS:
                    raise CfsimError("The scheduler has no workers. Start `dask worker ADDRESS`.")
            self._futures.discard(future)
            return future.result()  # type: ignore[no-any-return]
        except (OSError, KilledWorker, FutureCancelledError, ImportError) as error:
            raise CfsimError(
                f"The cluster failed ({type(error).__name__}: {error!s:.120}). Check that the "
                "scheduler is up and that every worker has this version of cfsim."
            ) from error


def _finishes(future: Any) -> bool:
    try:
        future.exception(timeout=1)
    except TimeoutError:
        return False
    return True


def _packed(match: Match) -> bytes:
    """Users' code goes with its file's name and text, which errors and the compiler need."""
    import cloudpickle

    class Packer(cloudpickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            if not isinstance(value, CodeType):
                return super().reducer_override(value)
            return _code_from, (marshal.dumps(value, 2), linecache.getlines(value.co_filename))

    Packer(buffer := io.BytesIO()).dump(match)
    return buffer.getvalue()


def _code_from(marshalled: bytes, lines: list[str]) -> CodeType:
    code: CodeType = marshal.loads(marshalled)
    linecache.cache[code.co_filename] = 0, None, lines, code.co_filename
    return code


_unpacked: dict[bytes, Match] = {}  # on a worker: the latest match, with its compiled policies


def _play_packed(packed: bytes, deals: range, detail: Detail) -> Batch:
    import cloudpickle

    if (match := _unpacked.get(packed)) is None:
        _unpacked.clear()
        match = _unpacked[packed] = cloudpickle.loads(packed)
    return play_batch(match, deals, detail)


async def _greet(address: str) -> None:
    from distributed.comm.core import connect

    (await asyncio.wait_for(connect(address), CONNECT_SECONDS)).abort()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise CfsimError(
            'A scheduler needs Dask. Install it with: pip install "dask[distributed]"'
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        # `Client` waits for ever on a port that accepts and then says nothing. A thread is used
        # because a notebook has an event loop running already.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _greet(address)).result()
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise CfsimError(
            f"No Dask scheduler answers at {address}. Start `dask scheduler`, or check the "
            "address, which looks like tcp://host:8786."
        ) from error
