"""A small shared file that says what a worker is doing. It can be read after the worker dies."""

import json
import mmap
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from cfsim.tracebacks import is_library_file, line_name

NO_GAME = -1

_STEP = struct.Struct("qq")
_ACTIVITY = struct.Struct("dq16s512s256s")
_PLACE_START = _STEP.size + _ACTIVITY.size
_PLACE_BYTES = 8192


class Activity(NamedTuple):
    seconds: float
    """How long one step may take."""
    most_bytes: int
    """The most memory that the whole process may hold, or 0 for no limit."""
    doing: str
    name: str
    purpose: str = "for cfsim's own work"
    """What the time is for. It ends the sentence that says that the limit was passed."""


class Status:
    def __init__(self, path: Path) -> None:
        with path.open("r+b") as file:
            self._memory = mmap.mmap(file.fileno(), 0)

    @classmethod
    def create(cls, path: Path) -> "Status":
        path.write_bytes(bytes(_PLACE_START + _PLACE_BYTES))
        return cls(path)

    def close(self) -> None:
        self._memory.close()

    def step(self) -> tuple[int, int]:
        """Return the step's number, which changes with every choice, and its game."""
        number, game = _STEP.unpack_from(self._memory)
        return number, game

    def set_step(self, number: int, game: int) -> None:
        _STEP.pack_into(self._memory, 0, number, game)

    def activity(self) -> Activity:
        seconds, most_bytes, *texts = _ACTIVITY.unpack_from(self._memory, _STEP.size)
        return Activity(seconds, most_bytes, *map(_text, texts))

    def set_activity(self, activity: Activity) -> None:
        seconds, most_bytes, *texts = activity
        _ACTIVITY.pack_into(self._memory, _STEP.size, seconds, most_bytes, *map(str.encode, texts))

    def place(self) -> tuple[str, str]:
        """Return the line and the position that were noted during this step, if any were."""
        try:
            step, line, position = json.loads(self._memory[_PLACE_START:].rstrip(b"\0"))
        except ValueError:
            return "", ""
        return (line, position) if step == self.step()[0] else ("", "")

    def set_place(self, step: int, line: str, position: str) -> None:
        text = json.dumps([step, line, position]).encode()[:_PLACE_BYTES]
        self._memory[_PLACE_START:] = text.ljust(_PLACE_BYTES, b"\0")


def first_own_line(places: Iterable[tuple[str, int]]) -> str:
    """Name the first of these files and lines that is an entrant's own."""
    own = (each for each in places if not (is_library_file(each[0]) or each[0].startswith("<")))
    return next((line_name(*each) for each in own), "")


def _text(padded: bytes) -> str:
    return padded.rstrip(b"\0").decode(errors="replace")
