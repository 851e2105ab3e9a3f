"""Running a plain Python function on lanes, `if`s and all.

The function is run once for each way through its branches, and each lane keeps the result of the
way that it would have taken.
"""

import sys
from collections.abc import Callable
from contextvars import ContextVar
from functools import reduce, wraps
from typing import Any

from cfsim.engine.view import LaneView
from cfsim.simd.emitter import Emitter, NotVectorisable, builder, emitting
from cfsim.simd.lanes import Lanes, Number, larger, lift, negated, smaller, where

_MOST_PATHS = 32  # past this, one lane at a time is quicker


class Trace:
    """The side effects of valuing one move."""

    def __init__(self, first_call: Number, most_instructions: float) -> None:
        self.failed: Number = False
        self._call, self._most_instructions = first_call, most_instructions

    def next_call(self) -> Number:
        call, self._call = self._call, self._call + 1
        return call

    def run(self, function: Callable[[], Any]) -> Any:
        token = _trace.set(self)
        try:
            return self.along_every_path(function)
        finally:
            _trace.reset(token)

    def along_every_path(self, function: Callable[[], Any]) -> Any:
        before, merged = (self.failed, self._call), None
        scripts: list[list[bool]] = [[]]
        for script in scripts:
            self.failed, self._call = before
            path = _Path(script, scripts)
            with emitting(Emitter(builder(), path.decide, self._fail)):
                outcome = function(), self.failed, self._call
            merged = outcome if merged is None else where(path.is_taken, outcome, merged)
            if len(builder().block.instructions) > self._most_instructions:
                raise NotVectorisable("too long")
        assert merged is not None
        value, self.failed, self._call = merged
        return value

    def _fail(self, lanes: Number) -> None:
        self.failed |= lanes


class _Path:
    """Follows a script of answers; past its end says yes, and queues the script that says no."""

    def __init__(self, script: list[bool], queue: list[list[bool]]) -> None:
        self._script, self._queue, self._asked = script, queue, 0
        self.is_taken: Number = True

    def decide(self, condition: Lanes) -> bool:
        if self._asked == len(self._script):
            if len(self._queue) == _MOST_PATHS:
                raise NotVectorisable("too many branches")
            self._queue.append([*self._script, False])
            self._script.append(True)
        answer = self._script[self._asked]
        self._asked += 1
        self.is_taken &= condition if answer else negated(condition)
        return answer


_trace: ContextVar[Trace] = ContextVar("trace")


def with_own_paths(function: Callable[..., Any]) -> Callable[..., Any]:
    """A helper that merges its own branches, so that they do not multiply its caller's."""

    @wraps(function)
    def merged(*arguments: Any, **keywords: Any) -> Any:
        # A helper that might change an argument must not be run twice on it.
        if not all(map(_is_immutable, (*arguments, *keywords.values()))):
            return function(*arguments, **keywords)
        return _trace.get().along_every_path(lambda: function(*arguments, **keywords))

    return merged


def _is_immutable(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_immutable, value))
    return value is None or isinstance(value, Lanes | LaneView | int | float | str)


def _extreme(plain: Callable[..., Any], pick: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def extreme(*values: Any, **options: Any) -> Any:
        if options:
            return plain(*values, **options)
        return reduce(pick, values if len(values) > 1 else values[0])

    return extreme


def _int(value: Any) -> Any:
    return value.within(*value.exact().range) if isinstance(value, Lanes) else int(value)


def _sum(values: Any, start: Any = 0) -> Any:
    terms = list(values)
    if sys.version_info >= (3, 12) and any(lift(term).is_real for term in terms):
        raise NotVectorisable("a sum of floats, which this Python compensates")
    return sum(terms, start)


LANE_BUILTINS: dict[Any, Any] = {
    sum: _sum,
    min: _extreme(min, smaller),
    max: _extreme(max, larger),
    int: _int,
    float: lambda value: Lanes(value.real()) if isinstance(value, Lanes) else float(value),
    bool: lambda value: value != 0 if isinstance(value, Lanes) else bool(value),
}
