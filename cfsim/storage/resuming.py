"""Checks that the work to be resumed has the same settings and strategies as the stored work."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from cfsim.errors import Argument, CfsimError
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.stored import StoredStrategy
from cfsim.words import listed

SECONDS_OF_PLAY = 1.0
"""How long stored games are played again, when no change can be found in user code."""

T = TypeVar("T")


def changed_setting(before: Mapping[str, object], now: Mapping[str, object]) -> str | None:
    """Say which setting differs. The keys are their names in messages, such as "its seed"."""
    for words, value in before.items():
        if _as_stored(value) == _as_stored(now[words]):
            continue
        if isinstance(value, int | str):
            return f"{words} changed from {value}"
        return f"{words} changed"
    return None


def _as_stored(value: object) -> object:
    """Pass a value through JSON, where tuples become lists and keys become text."""
    return json.loads(json.dumps(value))


def changed_data(stored: Sequence[StoredStrategy], given: Sequence[BaseStrategy]) -> str | None:
    """Say which strategy differs from its stored counterpart, as far as data can show."""
    for before, strategy in zip(stored, given, strict=True):
        if before.name not in ("", strategy.name):
            return f"it has {before.name} instead of {strategy.name}"
        change = before.change_in_data(strategy.stored())
        if change:
            return f"{strategy.label} has changed, in {change}"
        if strategy.is_built_in and not before.built_on:
            return f"it has a strategy of your own instead of the built-in {strategy.name}"
    return None


def changed_files(stored: Sequence[StoredStrategy], given: Sequence[BaseStrategy]) -> str | None:
    """Say what has changed beside a program, whose stored games have come out differently."""
    for before, strategy in zip(stored, given, strict=True):
        if before.program and strategy.program and not before.is_surely(strategy.stored()):
            change = strategy.program.change_beside(before.program)
            return f"{change} in the folder of {strategy.label}, and it now plays differently"
    return None


def are_surely_unchanged(stored: Sequence[StoredStrategy], now: Sequence[StoredStrategy]) -> bool:
    return all(before.is_surely(after) for before, after in zip(stored, now, strict=True))


def changed_play(strategies: Sequence[BaseStrategy]) -> str:
    """Say that the stored games came out differently when they were played again."""
    not_built_in = [each for each in strategies if not each.is_built_in]
    suspects = [each for each in strategies if each.is_users_code] or not_built_in or strategies
    labels = dict.fromkeys(each.label for each in suspects)
    names = listed(list(labels), "or")
    return (
        f"{names} has changed, or something that it reads has, "
        "so the stored games now play differently"
    )


def refusal(place: object, reason: str) -> CfsimError:
    return CfsimError(
        f"Cannot resume {place}: {reason}. Repeat the original settings, or use another ",
        Argument("out"),
        ".",
    )


def spread(items: Sequence[T]) -> list[T]:
    """Order items so that any first few cover the whole: the last, the first, the middle..."""
    bits = len(items).bit_length()
    # Places in the order of their reversed bits: 0, 4, 2, 6, 1...
    by_halving = sorted(range(len(items) - 1), key=lambda place: f"{place:0{bits}b}"[::-1])
    return [*items[-1:], *(items[place] for place in by_halving)]


def for_a_while(items: Iterable[T], seconds: float) -> Iterator[T]:
    """Yield the first item, and then more until the time is up."""
    deadline = time.monotonic() + seconds
    for item in items:
        yield item
        if time.monotonic() > deadline:
            return
