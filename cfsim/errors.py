"""The errors that users meet, and the notices that they are sent."""

import difflib
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from cfsim.tracebacks import users_lines

_LONGEST_VALUE = 60


class Argument(NamedTuple):
    """A parameter that an error names, by its name in Python, and perhaps an example value."""

    name: str
    example: object = None

    def __str__(self) -> str:
        return f"{self.name}=..." if self.example is None else f"{self.name}={self.example!r}"


class CfsimError(ValueError):
    """Bad input. The message names the cause and the way out.

    Attributes
    ----------
    arguments : list of tuple
        Each parameter that the message names, as ``(name, example)``. The example may be None.

    Examples
    --------
    >>> try:
    ...     cfsim.position(ends="6 4 4 0")
    ... except cfsim.CfsimError as error:
    ...     print(error)
    ...     print(error.arguments[0].name)
    A position needs a hand, as in hand='9-4 6-6 3-0'.
    hand
    """

    def __init__(self, *parts: "str | Argument | CfsimError") -> None:
        """The message is the parts, joined. Another error stands for its own parts."""
        nested = (part.args if isinstance(part, CfsimError) else [part] for part in parts)
        super().__init__(*(part for inner in nested for part in inner))

    @property
    def arguments(self) -> list[Argument]:
        """Each parameter that the message names, as ``(name, example)``."""
        return [part for part in self.args if isinstance(part, Argument)]

    def __str__(self) -> str:
        return worded(self, str)

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return [f"CfsimError: {printable(str(self))}"]


class StrategyError(CfsimError):
    """A strategy failed in play. The message says where, and how to see that game again.

    Examples
    --------
    >>> def careless(view, move):
    ...     return 1 / move.shows
    >>> try:
    ...     cfsim.simulate([careless, "greedy"], games=100, seed=1)
    ... except cfsim.StrategyError as error:
    ...     print(repr(error.__cause__))
    ZeroDivisionError('division by zero')
    """

    def _render_traceback_(self) -> list[str]:
        return list(map(printable, [*users_lines(self), f"StrategyError: {self}"]))


class CallError(CfsimError, TypeError):
    """A function was given arguments that it does not take, or too few."""


class MultipleError(CfsimError):
    """Several mistakes in one input. The message has a line for each."""


def worded(error: CfsimError, spell: Callable[[Argument], str]) -> str:
    """Give an error's message, with each parameter spelt as its reader would type it."""
    return "".join(spell(part) if isinstance(part, Argument) else str(part) for part in error.args)


def described(value: object) -> str:
    """Show a wrong value on one line. A table or the like is named by its type."""
    text = repr(value)
    return f"<{type(value).__name__}>" if "\n" in text else text[:_LONGEST_VALUE]


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Ask whether the nearest choice was meant, or else list them all."""
    choices = list(choices)
    nearest = difflib.get_close_matches(str(word), choices, n=1, cutoff=0.5)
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
