"""Outside a worker: sending it a job, and ending it if it passes a limit."""

import codecs
import os
import pickle
import queue
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO, Any, TypeVar, cast

import psutil

from cfsim.runs.processes import WORKER_ENVIRONMENT
from cfsim.runs.readable import StoppedError
from cfsim.runs.supervised.guard import kill_all
from cfsim.runs.supervised.jobs import MEGABYTE, OWNER_VARIABLE, Failure, Job, Limits
from cfsim.runs.supervised.status import NO_GAME, Activity, Status, first_own_line

T = TypeVar("T")

_SECONDS_A_LOOK = 0.05
_LOOKS_BETWEEN_CENSUSES = 10  # listing a process's children is slow
_LEAST_CPU_SHARE = 0.1
_SECONDS_TO_END = 2.0
_FRAME = re.compile(r'File "(.+)", line (\d+) in ')  # as `faulthandler` writes it
_ESCAPE = re.compile(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8})")  # it writes only ASCII


class Supervisor:
    """One worker process. One thread at a time may use it."""

    def __init__(self) -> None:
        self.is_alive = True
        self._folder = Path(tempfile.mkdtemp(prefix="cfsim-"))
        self._status = Status.create(self._folder / "status")
        with (self._folder / "crash").open("wb") as crash_report:
            self._worker = _started("worker", [self._folder / "status"], PIPE, crash_report)
        self._guard = _started("guard", [self._worker.pid, self._folder], DEVNULL, DEVNULL)
        self._process = psutil.Process(self._worker.pid)
        self._children: list[psutil.Process] = []
        self._looks = 0
        self._outcomes: queue.SimpleQueue[tuple[Any, bool]] = queue.SimpleQueue()
        threading.Thread(target=self._read_outcomes, daemon=True).start()

    def run(self, job: Job[T], stop: threading.Event) -> T | Failure:
        with suppress(OSError):  # it has died, which is reported below
            jobs = cast(IO[bytes], self._worker.stdin)
            jobs.write(pickle.dumps(job))
            jobs.flush()
        timer = _StepTimer()
        while not stop.is_set():
            try:
                outcome, is_spent = self._outcomes.get(timeout=_SECONDS_A_LOOK)
            except queue.Empty:
                outcome = self._look(job.limits, timer)
                is_spent = True
                if outcome is None:
                    continue
            if is_spent:
                self.close()
            return cast(T | Failure, outcome)
        self.close()
        raise StoppedError

    def close(self) -> None:
        if not self.is_alive:
            return
        self.is_alive = False
        self._status.close()
        self._guard.communicate()
        kill_all([self._process, *self._children])
        self._worker.wait()
        with suppress(OSError):
            cast(IO[bytes], self._worker.stdin).close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _read_outcomes(self) -> None:
        with cast(IO[bytes], self._worker.stdout) as pipe, suppress(EOFError, pickle.PickleError):
            while True:
                self._outcomes.put(pickle.load(pipe))

    def _look(self, limits: Limits, timer: "_StepTimer") -> Failure | None:
        if self._worker.poll() is not None:
            return self._failure(_how_it_ended(self._worker.returncode))
        step = self._status.step()
        activity = self._status.activity()
        with suppress(psutil.Error):  # a process has just ended
            if self._looks % _LOOKS_BETWEEN_CENSUSES == 0:
                self._children = self._process.children(recursive=True)
            self._looks += 1
            self._children = [child for child in self._children if child.is_running()]
            family = [self._process, *self._children]
            seconds = timer.seconds_in(step, sum(sum(each.cpu_times()[:2]) for each in family))
            own_bytes, *childrens_bytes = (each.memory_info().rss for each in family)
            for child, its_bytes in zip(self._children, childrens_bytes, strict=True):
                if its_bytes > limits.megabytes * MEGABYTE:
                    return self._failure_of(child, limits.memory_exceeded)
            if self._status.step() != step or not activity.seconds:
                return None
            if 0 < activity.most_bytes < own_bytes:
                return self._ended_for(limits.memory_exceeded, step, activity)
            if seconds > activity.seconds:
                limit = f"{activity.seconds:g} second{'' if activity.seconds == 1 else 's'}"
                cause = f"it passed the time limit of {limit} {activity.purpose}"
                return self._ended_for(cause, step, activity)
        return None

    def _ended_for(self, cause: str, step: tuple[int, int], activity: Activity) -> Failure:
        """End the worker so that it reports its line.

        The line that it noted may be an earlier one, since it notes nothing while the GIL is held.
        """
        if sys.platform != "win32":
            self._children = self._process.children(recursive=True)  # before they are orphans
            self._worker.send_signal(signal.SIGUSR1)
            with suppress(subprocess.TimeoutExpired):  # an entrant may have taken the signal
                self._worker.wait(_SECONDS_TO_END)
        return self._failure_in(step, activity, cause)

    def _failure(self, cause: str) -> Failure:
        return self._failure_in(self._status.step(), self._status.activity(), cause)

    def _failure_in(self, step: tuple[int, int], activity: Activity, cause: str) -> Failure:
        _, game = step
        line, position = self._status.place()
        line = self._line_of_crash() or line
        if self._status.step() != step:  # it went on, perhaps to another entrant's code
            line = position = ""
        return Failure(
            activity.name, cause, activity.doing, line, None if game == NO_GAME else game, position
        )

    def _failure_of(self, child: psutil.Process, cause: str) -> Failure:
        """Blame the entrant that started a process, which may not be the one that is choosing."""
        owner = child.environ().get(OWNER_VARIABLE, "")
        failure = self._failure(cause)
        return failure if failure.name == owner else Failure(owner, cause)

    def _line_of_crash(self) -> str:
        frames = _FRAME.findall((self._folder / "crash").read_text("utf-8", "replace"))
        return first_own_line((_unescaped(file), int(line)) for file, line in frames)


class _StepTimer:
    """Times a step by its CPU time, so that a busy machine does not make it seem slow.

    A look that finds no CPU time used counts in full, since the step is sleeping or waiting.
    """

    def __init__(self) -> None:
        self._step: object = None
        self._cpu_seconds = 0.0
        self._seconds = 0.0

    def seconds_in(self, step: object, cpu_seconds: float) -> float:
        used = cpu_seconds - self._cpu_seconds
        is_waiting = used < _LEAST_CPU_SHARE * _SECONDS_A_LOOK
        self._seconds += _SECONDS_A_LOOK if is_waiting else min(used, _SECONDS_A_LOOK)
        if step != self._step:
            self._seconds = 0.0
        self._step = step
        self._cpu_seconds = cpu_seconds
        return self._seconds


def _started(
    module: str, arguments: list[object], stdout: int, stderr: int | IO[bytes]
) -> subprocess.Popen[bytes]:
    program = f"from {__package__}.{module} import main; main()"
    environment = {
        "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
        "PYTHONBREAKPOINT": "0",
        "MPLBACKEND": "agg",
        OWNER_VARIABLE: "",
    }
    return subprocess.Popen(
        [sys.executable, "-P", "-c", program, *map(str, arguments)],
        stdin=PIPE,
        stdout=stdout,
        stderr=stderr,
        env=os.environ | WORKER_ENVIRONMENT | environment,
        start_new_session=True,
    )


def _unescaped(file: str) -> str:
    return _ESCAPE.sub(lambda escape: codecs.decode(escape[0], "unicode_escape"), file)


def _how_it_ended(status: int) -> str:
    if status >= 0:
        return f"it ended its process, with exit status {status}"
    return f"it crashed its process ({signal.strsignal(-status)})"
