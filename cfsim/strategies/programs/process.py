"""A running program, which is sent one line and answers with one line."""

import os
import secrets
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from io import BufferedReader
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO, cast

from cfsim.errors import notice, printable
from cfsim.files.text import LARGEST_FILE
from cfsim.strategies.interface.failures import ProgramError

_LOOKS_A_SECOND = 10
_SECONDS_BEFORE_NOTICE = 10.0
_SECONDS_TO_EXIT = 1.0
_IDLE_SECONDS = 600.0
_LINES_SHOWN = 20
_LONGEST_LINE_SHOWN = 500
_BYTES_KEPT = 4000
_LINES_QUOTED = 12
FLUSH = "End each answer with a newline, and flush standard output after it."

# A second process kills the program, with all that the program has started, when it reads a second
# line or its input ends. Its input ends however cfsim dies, even by `kill -9`.
_GUARD = """
import os, sys
program = int(sys.stdin.readline())
sys.stdin.readline()
getattr(os, "killpg", os.kill)(program, 9)
"""


@dataclass(frozen=True)
class Program:
    name: str
    command: tuple[str, ...]
    folder: Path
    time_limit: float
    """The seconds allowed for each answer."""
    token: str = field(default_factory=secrets.token_hex)
    """Identifies its session, so that all the copies that are sent to a worker share one."""


def executable(name: str, folder: Path) -> str | None:
    """Find a command's program: by its path from the folder, or else on the PATH."""
    is_path = Path(name).name != name
    found = shutil.which(folder / name if is_path else name)
    return found and str(Path(found).absolute())


class Process:
    """A program's process. It is killed if an answer takes too long.

    `when_idle` is called after a long time without a request, as on a cluster whose client died.
    """

    def __init__(self, program: Program, when_idle: Callable[[], None]) -> None:
        command = program.command
        folder = program.folder
        self._name = program.name
        self._time_limit = program.time_limit
        self._when_idle = when_idle
        self._answers_given = 0
        self._has_exited_by_itself = False
        self._is_waiting = False
        self._has_timed_out = False
        self._last_output = b""
        self._owner = os.getpid()
        self._stopped = threading.Event()
        self._guard = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _GUARD],
            bufsize=0,
            stdin=PIPE,
            stdout=DEVNULL,
            stderr=DEVNULL,
            start_new_session=True,
        )
        try:
            self._program = subprocess.Popen(
                [executable(command[0], folder) or command[0], *command[1:]],
                cwd=folder,
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                start_new_session=True,  # so Ctrl-C goes to cfsim alone
            )
        except OSError as error:
            self._guard.communicate()
            raise ProgramError(
                f"{command[0]} cannot be started ({error.strerror}). Check the command. A script "
                'needs its interpreter first, as in ["node", "bot.js"].'
            ) from None
        self._tell_guard(str(self._program.pid))
        self._requests = cast(IO[bytes], self._program.stdin)
        self._answers = cast(IO[bytes], self._program.stdout)
        self._listener = threading.Thread(target=self._read_standard_error, daemon=True)
        self._listener.start()
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def is_usable(self) -> bool:
        """Whether it is still running, and does not belong to the parent of a forked process."""
        return self._owner == os.getpid() and not self._stopped.is_set()

    def answer_to(self, request: bytes) -> bytes:
        self._is_waiting = True
        try:
            self._requests.write(request)
            self._requests.flush()
        except OSError:  # it has closed its input, but what it wrote first may say why
            pass
        line = self._answers.readline(LARGEST_FILE)
        while line.isspace() and not self._has_timed_out:
            line = self._answers.readline(LARGEST_FILE)
        self._is_waiting = False
        self._answers_given += 1
        if self._has_timed_out or not line:
            self.stop()
            raise ProgramError(self._why_no_answer() + self._quoted_output())
        return line

    def stop(self) -> None:
        """End its input, give it a moment to exit, and then kill whatever is left."""
        if not self.is_usable:
            return
        self._stopped.set()
        try:
            if not self._is_waiting:
                with suppress(OSError, subprocess.TimeoutExpired):
                    self._requests.close()
                    self._program.wait(_SECONDS_TO_EXIT)
                    self._has_exited_by_itself = True
        finally:
            self._kill()
        self._guard.communicate()
        self._program.kill()  # in case somebody killed the guard
        self._program.wait()
        for pipe in self._requests, self._answers:
            with suppress(OSError):
                pipe.close()
        self._listener.join(_SECONDS_TO_EXIT)

    def _kill(self) -> None:
        self._tell_guard("")

    def _tell_guard(self, line: str) -> None:
        with suppress(OSError, ValueError):  # it has done its work already
            cast(IO[bytes], self._guard.stdin).write(f"{line}\n".encode())

    def _watch(self) -> None:
        """Enforce the limits. Looks are counted, since a clock runs on while cfsim is suspended."""
        looks = 0
        state = None
        while not self._stopped.wait(1 / _LOOKS_A_SECOND):
            earlier, state = state, (self._answers_given, self._is_waiting)
            looks = looks + 1 if state == earlier else 0
            unchanged = looks / _LOOKS_A_SECOND
            _, is_waiting = state
            self._has_timed_out = is_waiting and unchanged >= self._time_limit
            if self._has_timed_out or self._program.poll() is not None:
                self._kill()  # which also closes the pipes that its children hold
                return
            if is_waiting and unchanged == _SECONDS_BEFORE_NOTICE:
                notice(
                    f"{self._name} has not answered for {unchanged:g} seconds, and is allowed "
                    f"{self._time_limit:g}. {FLUSH}"
                )
            if not is_waiting and unchanged >= _IDLE_SECONDS:
                self._when_idle()

    def _read_standard_error(self) -> None:
        """Show the first lines. Keep reading the rest, or the program would block."""
        with cast(BufferedReader, self._program.stderr) as stream:
            for _ in range(_LINES_SHOWN):
                line = stream.readline(_LONGEST_LINE_SHOWN)
                if not line:
                    return
                notice(f"{self._name}: {line.decode(errors='replace').rstrip()}")
                self._keep(line)
            if stream.peek(1):
                notice(f"{self._name} writes more to standard error, which is not shown.")
            for chunk in iter(stream.read1, b""):
                self._keep(chunk)

    def _keep(self, output: bytes) -> None:
        self._last_output = (self._last_output + output)[-_BYTES_KEPT:]

    def _why_no_answer(self) -> str:
        if self._has_timed_out:
            return (
                f"it gave no answer within {self._time_limit:g} s. {FLUSH} If it needs "
                "longer, set time_limit in its TOML file."
            )
        if not self._has_exited_by_itself:
            return "it closed its standard output before it answered. Keep that open."
        status = self._program.returncode
        ending = f"exited with status {status}" if status >= 0 else f"was ended by signal {-status}"
        return f"it {ending} before it answered. It must keep answering until its input ends."

    def _quoted_output(self) -> str:
        lines = list(filter(str.strip, self._last_output.decode(errors="replace").splitlines()))
        quoted = [f"\n  stderr:   {printable(line):.200}" for line in lines[-_LINES_QUOTED:]]
        return "".join(quoted)
