"""A process that ends a worker, and all that the worker started, when its own input ends.

Its input ends however the parent dies. The worker could not be trusted to notice that itself.
"""

import os
import shutil
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress

import psutil


def kill_all(processes: Iterable[psutil.Process]) -> None:
    """Kill these processes, and the groups that they lead."""
    for process in processes:
        with suppress(psutil.Error):
            if process.is_running():  # and not another process with the same id
                _kill_group(process.pid)
                process.kill()


def _kill_group(leader: int) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    worker_id, folder = int(sys.argv[1]), sys.argv[2]
    with suppress(psutil.Error):
        worker = psutil.Process(worker_id)
        sys.stdin.read()
        kill_all([worker, *worker.children(recursive=True)])
    _kill_group(worker_id)  # a worker that crashed may have left children
    shutil.rmtree(folder, ignore_errors=True)
