"""Long work, in another process at a low priority, so that it cannot delay a reply or a hint.

A thread would compete with those for Python's global lock, and for the cores.
"""

import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from cfsim.errors import CfsimError, notice

Report = Callable[[int, int], object]
"""Is told how many steps are done, and their total."""
Work = Callable[..., Any]
"""A module's function, whose first parameter is a `Report`."""

_NICENESS = 15


class Background:
    """Does one piece of work at a time. The process starts when it is first needed."""

    def __init__(self) -> None:
        self._queue = ThreadPoolExecutor(1)
        self._worker: tuple[BaseProcess, Connection] | None = None

    def submit(self, report: Report, work: Work, *arguments: object) -> Future[Any]:
        return self._queue.submit(self._in_worker, report, work, arguments)

    def close(self) -> None:
        self._queue.shutdown(wait=False, cancel_futures=True)
        if self._worker is not None:
            self._worker[0].kill()

    def _in_worker(self, report: Report, work: Work, arguments: tuple[object, ...]) -> Any:
        if self._worker is None or not self._worker[0].is_alive():
            self._worker = _started()
        _, pipe = self._worker
        try:
            pipe.send((work, arguments))
            kind, content = pipe.recv()
            while kind == "progress":
                report(*content)
                kind, content = pipe.recv()
        except (EOFError, OSError):
            self._worker = None
            raise CfsimError("The work was stopped before it finished. Try again.") from None
        if kind == "error":
            raise content
        return content


def _started() -> tuple[BaseProcess, Connection]:
    context = multiprocessing.get_context("spawn")  # forking a process with threads is not safe
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs,), daemon=True)
    process.start()
    theirs.close()
    return process, ours


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server answers Ctrl-C
    if sys.platform != "win32":
        os.nice(_NICENESS)
    threading.Thread(target=_exit_with_server, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_outcome(pipe, *pipe.recv()))


def _outcome(pipe: Connection, work: Work, arguments: tuple[object, ...]) -> tuple[str, object]:
    try:
        return "result", work(lambda *counts: pipe.send(("progress", counts)), *arguments)
    except CfsimError as error:
        return "error", error
    except BrokenPipeError:
        raise
    except Exception:
        notice(traceback.format_exc())
        return "error", CfsimError("cfsim failed. Its terminal has the details.")


def _exit_with_server() -> None:
    server = multiprocessing.parent_process()
    assert server is not None
    server.join()
    os._exit(0)
