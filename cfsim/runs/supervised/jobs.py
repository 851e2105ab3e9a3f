"""What is sent to a supervised worker, and what comes back if the work fails."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec

T = TypeVar("T")

MEGABYTE = 2**20
OWNER_VARIABLE = "CFSIM_ENTRANT"
"""A worker keeps the running entrant's name in this environment variable, for child processes."""
LOADING = "loading"
COMPILING = "compiling"
PLAYING = "playing"
CHECKING = "checking"


class Limits(NamedTuple):
    seconds: float = 10.0
    """For one choice."""
    megabytes: int = 2000
    """For one entrant."""

    @property
    def loading_seconds(self) -> float:
        return max(3 * self.seconds, 5.0)

    @property
    def memory_exceeded(self) -> str:
        return f"it took more than the memory limit of {self.megabytes:,} MB"


class Scrutiny(IntEnum):
    """How closely a job is watched. Each level is slower, and says more about a failure."""

    USUAL = 0
    EACH_CHOICE = 1
    EACH_LINE = 2


@dataclass(frozen=True)
class Job(Generic[T]):
    work: Callable[[], T]
    """It is pickled, and called in the worker."""
    limits: Limits
    scrutiny: Scrutiny = Scrutiny.USUAL


class Failure(msgspec.Struct):
    name: str
    """The entrant to blame. It is empty if no entrant's code was running."""
    cause: str
    doing: str = PLAYING
    line: str = ""
    game: int | None = None
    position: str = ""
    record: dict[str, Any] | None = None
    """The game up to the failure, if the process survived it."""


class FailedError(BaseException):
    """Ends a job with a failure. No `except Exception` on the way can catch it."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure
