"""Which lanes are running, which have faulted, and giving up.

A fault marks a lane whose choice is left to Python. It is always safe, and so stands for every
exception, and for every guess about a number's size that turns out wrong.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NoReturn

from cfsim.simd.emitter import builder
from cfsim.simd.lanes import Lanes, Number, where

Mask = Any  # True, False, or `Lanes` of truth values

_MOST_INSTRUCTIONS = 45_000
_MOST_SECONDS = 10
SIMPLIFY = "Nest fewer loops, use min or max in place of sorting, or ask the view, as in held(n)."


def both(a: Mask, b: Mask) -> Mask:
    if a is True or b is False or a is b:
        return b
    return a if b is True or a is False else a & b


def either(a: Mask, b: Mask) -> Mask:
    if a is False or b is True or a is b:
        return b
    return a if b is False or a is True else a | b


def unless(mask: Mask) -> Mask:
    return mask ^ True if isinstance(mask, Lanes) else not mask


@dataclass(frozen=True)
class Plan:
    """How to compile. It starts with what runs fastest, and a refusal may ask for another."""

    fixes_parameters: bool = False
    orders_played: bool = False
    lists_moves: bool = False
    packs_moves: bool = False
    """List each lane's own first moves, in place of every move that the set allows."""
    while_turns: int = 8


class RefusalError(Exception):
    """Something is not known to mean the same when compiled."""

    def __init__(self, construct: str, rewrite: str, **retry: Any) -> None:
        super().__init__(construct)
        self.construct = construct
        self.rewrite = rewrite
        self.retry = retry
        self.place: tuple[str, int] | None = None


class RaisedError(Exception):
    """Every running lane has faulted."""


NOTHING: Any = type("Nothing", (), {})()
"""The value of code that no lane finishes."""


@dataclass
class Flow:
    plan: Plan
    place: tuple[str, int]
    """The file and line that is being compiled."""
    call: Callable[..., Any]
    """Calls any value, for builtins that take a function."""
    live: Mask = True
    faults: list[tuple[Mask, Number]] = field(default_factory=list)
    """Each with its reason: 1 for the first of `sites`, and so on."""
    sites: dict[tuple[tuple[str, int], bool], int] = field(default_factory=dict)
    """Places at which a lane may fault, and whether that is for a loop's going on too long."""
    notes: set[str] = field(default_factory=set)
    """Which of `view.rules`, `view.played` and `view.moves` were gone through."""
    memo: dict[Any, Any] = field(default_factory=dict)
    reads: list[Any] = field(default_factory=list)
    """What was read from outside the function."""
    depth: int = 0
    clock: int = 0
    _bans: list[tuple[int, RefusalError]] = field(default_factory=list)
    _deadline: float = field(default_factory=lambda: time.thread_time() + _MOST_SECONDS)

    def fail(self, lanes: Mask, *, is_long_loop: bool = False) -> None:
        if (failed := both(self.live, lanes)) is not False:
            reason = self.sites.setdefault((self.place, is_long_loop), len(self.sites) + 1)
            self.faults.append((failed, reason))
        if lanes is True:
            raise RaisedError

    def fault_code(self, first: int = 0) -> Number:
        """Each lane's earliest reason, or 0. Those faults are then forgotten."""
        code: Number = 0
        while len(self.faults) > first:
            lanes, reason = self.faults.pop()
            code = where(lanes, reason, code)
        return code

    @property
    def needs_order(self) -> bool:
        """Python, given a choice to make, may look at the played tiles in any way."""
        return self.plan.orders_played or ("played" in self.notes and bool(self.sites))

    def throw(self) -> NoReturn:
        self.fail(True)
        raise AssertionError

    def under(self, mask: Mask, work: Callable[..., Any], *arguments: Any) -> Any:
        """Do some work in those running lanes that are in `mask`."""
        if mask is False:
            return NOTHING
        if mask is True:
            return work(*arguments)
        before = self.live
        self.live = both(self.live, mask)
        try:
            return work(*arguments)
        except RaisedError:
            return NOTHING
        finally:
            self.live = before

    @contextmanager
    def without_effects(self, refusal: RefusalError | None) -> Iterator[None]:
        """For code that does not run in Python's order, and so must change nothing outside it."""
        if refusal:
            self._bans.append((self.tick(), refusal))
        try:
            yield
        finally:
            if refusal:
                self._bans.pop()

    def note_effect(self, born: int) -> None:
        if self._bans and born < self._bans[-1][0]:
            raise self._bans[-1][1]

    def tick(self) -> int:
        self.clock += 1
        return self.clock

    def check_size(self) -> None:
        size = sum(len(block.instructions) for block in builder().function.blocks)
        if "moves" in self.notes and not self.plan.packs_moves and size > _MOST_INSTRUCTIONS // 3:
            raise RefusalError("its size", SIMPLIFY, packs_moves=True)
        if size > _MOST_INSTRUCTIONS or time.thread_time() > self._deadline:
            raise RefusalError("its size, once its loops are written out", SIMPLIFY)


_current: ContextVar[Flow] = ContextVar("flow")


def flow() -> Flow:
    return _current.get()


@contextmanager
def flowing(new: Flow) -> Iterator[Flow]:
    token = _current.set(new)
    try:
        yield new
    except RefusalError as refusal:
        refusal.place = refusal.place or new.place
        raise
    finally:
        _current.reset(token)
