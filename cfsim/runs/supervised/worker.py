"""The main program of a worker: it reads jobs from standard input, and writes their outcomes."""

import builtins
import faulthandler
import io
import os
import pickle
import signal
import sys
import threading
from pathlib import Path
from typing import NoReturn

from cfsim import supervision
from cfsim.errors import CfsimError
from cfsim.runs.supervised.monitor import WorkerMonitor, current_monitor
from cfsim.runs.supervised.status import Status

_exit_process = os._exit


class _Discarded(io.TextIOWrapper):
    """The output of all the entrants, which none of them can close."""

    def close(self) -> None:
        pass


class _NoInput(io.TextIOBase):
    def read(self, *_: object) -> NoReturn:
        raise CfsimError("it asks for input, and in a contest nobody is there to answer")

    readline = read


def _exit_with_a_note(status: int) -> NoReturn:
    if threading.current_thread() is not threading.main_thread():
        sys.exit(status)  # only this thread ends, since another entrant may be choosing
    current_monitor().note_place()
    _exit_process(status)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    jobs = os.fdopen(os.dup(0), "rb")
    outcomes = os.fdopen(os.dup(1), "wb")
    crash_report = os.dup(2)
    faulthandler.enable(crash_report, all_threads=False)
    if sys.platform != "win32":  # the supervisor's way to end it and learn the running line
        faulthandler.register(signal.SIGUSR1, crash_report, all_threads=False, chain=True)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nowhere, descriptor)
    sys.stdout = sys.stderr = _Discarded(io.FileIO(nowhere, "w"), "utf-8", "replace")
    sys.stdin = _NoInput()
    builtins.input = sys.stdin.read
    os._exit = _exit_with_a_note
    supervision.monitor = monitor = WorkerMonitor(Status(Path(sys.argv.pop())))
    while jobs.peek(1):
        outcome = monitor.outcome_of(pickle.load(jobs))
        pickle.dump((outcome, monitor.is_spent), outcomes)
        outcomes.flush()
