"""Names and numbers, read as people type them."""

import numbers
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from cfsim.errors import CfsimError

_WORDS = {"true": True, "false": False, "yes": True, "no": False, "none": None, "all": None}
_MULTIPLES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}
_COUNT = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?) ?([kmb]?)")
_GROUPED = re.compile(r"[+-]?\d{1,3}([, ]\d{3})+")
# What word processors and web pages put in place of plain characters.
_TYPOGRAPHY = str.maketrans("“”„‘’−–\u00a0\u202f\u3000", '"""\'\'--   ', "\u200b\ufeff")


def plain_name(text: object, joiner: str = "-") -> str:
    """A name with case, spaces, `_` and `-` made uniform."""
    plain = unicodedata.normalize("NFKC", str(text)).translate(_TYPOGRAPHY)
    words = re.split(r"[\s_\-]+", plain.strip().lower())
    return joiner.join(word for word in words if word)


def whole_number(value: object, what: str, least: int, most: int) -> int:
    """`value` as an int within limits. Text may read 1e6, 1_000_000, 1,000,000 or 1M."""
    number = _as_decimal(value)
    if number is None or not number.is_finite() or number != number.to_integral_value():
        raise CfsimError(
            f"{what} must be a whole number from {least:,} to {most:,}, not {value!r:.40}."
        )
    if not least <= number <= most:
        raise CfsimError(f"{what} must be from {least:,} to {most:,}, not {value!s:.40}.")
    return int(number)


def fraction(value: object, what: str) -> float:
    """A number strictly between 0 and 1, which may be typed as 0.05 or 5%."""
    text = str(value).strip()
    try:
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        number = 0.0
    if not 1e-9 <= number < 1:
        raise CfsimError(f"{what} must lie between 0 and 1, as in 0.01 or 1%, not {value!r:.40}.")
    return number


def _as_decimal(value: object) -> Decimal | None:
    if isinstance(value, bool):
        return None
    if isinstance(value, numbers.Integral):
        return Decimal(int(value))
    if isinstance(value, float):
        return Decimal(value)
    if not isinstance(value, str):
        return None
    text = unicodedata.normalize("NFKC", value).strip().lower().replace("_", "")
    if _GROUPED.fullmatch(text):
        text = re.sub("[, ]", "", text)
    found = _COUNT.fullmatch(text)
    return Decimal(found[1]) * _MULTIPLES[found[2]] if found else None


def typed_value(value: Any) -> Any:
    """Text as the number or word that it spells."""
    if not isinstance(value, str):
        return value
    for convert in int, float:
        try:
            return convert(value)
        except ValueError:
            pass
    return _WORDS.get(value.strip().lower(), value.strip())


def plain_punctuation(text: str) -> str:
    return text.translate(_TYPOGRAPHY)


def plain_keys(pairs: Iterable[tuple[Any, Any]], source: str) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        name = plain_name(key, "_")
        if name in table:
            raise CfsimError(f"{source} sets '{name}' twice. Keep one.")
        table[name] = value
    return table
