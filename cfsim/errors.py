"""The errors that users meet, and the notices that they are sent."""

import difflib
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache


class CfsimError(ValueError):
    """Bad input. The message names the cause and the way out."""


class StrategyError(CfsimError):
    """A strategy failed in play. The message says where, and how to see that game again."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    """'Did you mean …?' with the nearest choice, or else the list of them."""
    choices = list(choices)
    if nearest := difflib.get_close_matches(word, choices, n=1, cutoff=0.5):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from {', '.join(choices)}."


def printable(text: str) -> str:
    """Users' text with control characters spelt out, so that it cannot steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def notice(message: str) -> None:
    with suppress(OSError):  # nobody is listening, which is no reason to stop
        print(printable(message), file=sys.stderr, flush=True)


@cache
def notice_once(message: str) -> None:
    notice(message)
