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


class MultipleError(CfsimError):
    """Several mistakes in one input. The message has a line for each."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Ask whether the nearest choice was meant, or else list them all."""
    choices = list(choices)
    nearest = difflib.get_close_matches(word, choices, n=1, cutoff=0.5)
    if nearest:
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from {', '.join(choices)}."


def printable(text: str) -> str:
    """Spell out the control characters in users' text, so that it cannot steer a terminal."""
    return "".join(map(_spelt_out, text))


def _spelt_out(character: str) -> str:
    if character.isprintable() or character == "\n":
        return character
    return repr(character).strip("'")


def notice(message: str) -> None:
    """Tell the user something, on standard error."""
    with suppress(OSError):  # nobody is listening, which is no reason to stop
        print(printable(message), file=sys.stderr, flush=True)


@cache
def notice_once(message: str) -> None:
    notice(message)
