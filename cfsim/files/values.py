"""Names and numbers, read as people type them."""

import math
import numbers
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from typing import TypeVar

from cfsim.errors import CfsimError, described

T = TypeVar("T")

Typed = int | float | bool | str | None
"""A value that was parsed from text."""

_SMALLEST_FRACTION = 1e-9
_WORDS = {"true": True, "false": False, "yes": True, "no": False, "none": None, "all": None}
_MULTIPLES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}
_COUNT = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?) ?([kmb]?)")
_GROUPED = re.compile(r"[+-]?\d{1,3}([, ]\d{3})+")
# What word processors and web pages put in place of plain characters.
_TYPOGRAPHY = str.maketrans("“”„‘’−–\u00a0\u202f\u3000", '"""\'\'--   ', "\u200b\ufeff")


def plain_name(text: object, joiner: str = "-") -> str:
    """Make the case, spaces, `_` and `-` of a name uniform."""
    plain = plain_punctuation(unicodedata.normalize("NFKC", str(text)))
    words = re.split(r"[\s_\-]+", plain.strip().lower())
    return joiner.join(word for word in words if word)


def whole_number(value: object, what: str, least: int, most: int) -> int:
    """Read an int within limits. Text may read 1e6, 1_000_000, 1,000,000 or 1M."""
    number = _as_decimal(value)
    if number is None or not number.is_finite() or number != number.to_integral_value():
        raise CfsimError(
            f"{what} must be a whole number from {least:,} to {most:,}, not {described(value)}."
        )
    if not least <= number <= most:
        raise CfsimError(f"{what} must be from {least:,} to {most:,}, not {value!s:.40}.")
    return int(number)


def fraction(value: object, what: str) -> float:
    """Read a number strictly between 0 and 1, which may be typed as 0.05 or 5%."""
    text = str(value).strip()
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = math.nan
    if text.endswith("%"):
        number /= 100
    if not _SMALLEST_FRACTION <= number < 1:
        raise CfsimError(
            f"{what} must lie between 0 and 1, as in 0.01 or 1%, not {described(value)}."
        )
    return number


def _as_decimal(value: object) -> Decimal | None:
    if isinstance(value, bool):
        return None
    if isinstance(value, numbers.Integral):
        return Decimal(int(value))
    if isinstance(value, numbers.Real):
        return Decimal(float(value))
    if not isinstance(value, str):
        return None
    text = unicodedata.normalize("NFKC", value).strip().lower().replace("_", "")
    if _GROUPED.fullmatch(text):
        text = re.sub("[, ]", "", text)
    found = _COUNT.fullmatch(text)
    if not found:
        return None
    digits, suffix = found.groups()
    return Decimal(digits) * _MULTIPLES[suffix]


def typed_value(value: T) -> T | Typed:
    """Parse text as a number, a boolean or None, if it is one. Anything else stays as it is."""
    if not isinstance(value, str):
        return value
    for convert in int, float:
        with suppress(ValueError):
            return convert(value)
    return _WORDS.get(value.strip().lower(), value.strip())


def plain_punctuation(text: str) -> str:
    return text.translate(_TYPOGRAPHY)


def plain_keys(pairs: Iterable[tuple[object, T]], source: str) -> dict[str, T]:
    """Make a table with its keys in `snake_case`, and refuse a key that is given twice."""
    table: dict[str, T] = {}
    for key, value in pairs:
        name = plain_name(key, "_")
        if name in table:
            raise CfsimError(f"{source} sets '{name}' twice. Keep one.")
        table[name] = value
    return table
