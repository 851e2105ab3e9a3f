"""The text that names strategies: `greedy*3`, `mine.py:f:a=1`, `amy=mine.toml`."""

import os
import re
from typing import NamedTuple

from cfsim.errors import CfsimError
from cfsim.files.values import Typed, typed_value, whole_number
from cfsim.game.rules import MOST_PLAYERS

_IN_FILE = re.compile(r"(.+?\.(?:py|toml|npz))\s*(?::(.*))?", re.IGNORECASE | re.DOTALL)
_REPEATED = re.compile(r"(.+?)\s*\*\s*([^*:/\\]*)", re.DOTALL)


class Address(NamedTuple):
    """The parts of text such as `mine.py:f:a=1`."""

    name: str
    is_file: bool
    member: str | None
    """The name inside a Python file."""
    assignments: list[str]

    @property
    def settings(self) -> dict[str, Typed]:
        return dict(map(_setting, self.assignments))


def address_in(text: str) -> Address:
    """Take an address apart. No file is touched."""
    if "\0" in text:
        raise CfsimError(f"There is no strategy '{text:.60}'. `cfsim strategies` lists them.")
    in_file = _IN_FILE.fullmatch(text.strip())
    if in_file:  # a path may have a colon of its own
        name, rest = in_file.groups(default="")
    else:
        name, _, rest = text.strip().partition(":")
    parts = pieces(rest, ":")
    member = None
    if name.lower().endswith(".py") and parts and "=" not in parts[0]:
        member = parts.pop(0)
    return Address(name, bool(in_file), member, parts)


def with_name(text: str) -> tuple[str | None, str]:
    """Split `amy=bot.py` into the name, if there is one, and the address."""
    name, equals, rest = text.partition("=")
    if not equals or re.search(r"[:/\\]", name):  # the = belongs to a parameter, or to a path
        return None, text
    address = address_in(text)
    if address.is_file and os.path.exists(address.name):  # noqa: PTH110, since any text may be typed
        return None, text
    return name, rest


def with_seats(text: str) -> tuple[str, int]:
    """Split `greedy*3` into its address and its number of seats, which is 1 unless it is given."""
    repeated = _REPEATED.fullmatch(text)
    if not repeated:
        return text, 1
    address, seats = repeated.groups()
    return address, whole_number(seats, f"The seats in '{text}'", 1, MOST_PLAYERS)


def pieces(text: str, separator: str) -> list[str]:
    """Split text, and drop the spaces around each piece and any piece that is empty."""
    return [piece.strip() for piece in text.split(separator) if piece.strip()]


def _setting(text: str) -> tuple[str, Typed]:
    name, equals, value = text.partition("=")
    if not equals:
        raise CfsimError(f"A parameter is written name=value, as in keep=1, not '{text}'.")
    return name.strip(), typed_value(value)
