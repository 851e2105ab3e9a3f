"""Names, numbers and files, read as people type and save them."""

import codecs
import json
import numbers
import os
import re
import tomllib
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

from cfsim.errors import CfsimError

FilePath = str | os.PathLike[str]

LARGEST_FILE = 1_000_000
_MULTIPLES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}
_COUNT = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?) ?([kmb]?)")
_GROUPED = re.compile(r"[+-]?\d{1,3}([, ]\d{3})+")
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
# What word processors and web pages put in place of plain characters.
_TYPOGRAPHY = str.maketrans("“”„‘’−–\u00a0\u202f\u3000", '"""\'\'--   ', "\u200b\ufeff")
_SETTING = re.compile(r"^([ \t]*)([A-Za-z][\w \-]*?)[ \t]*=[ \t]*(.*?)[ \t]*(#.*)?$", re.MULTILINE)
_FENCED = re.compile(r"\A(\s*)```\w*(.*\n)```\s*\Z", re.DOTALL)  # as pasted from Markdown
_BARE_WORD = re.compile(r"(?!(true|false|inf|nan)$)[A-Za-z][\w \-]*|0\d+")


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


def read_text(path: FilePath, largest: int = LARGEST_FILE) -> str:
    """A text file in any usual encoding, with `\\n` ending its lines."""
    try:
        with Path(path).expanduser().open("rb") as file:
            raw = file.read(largest + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise CfsimError(f"Cannot read {path}: {cause}. Check the path.") from None
    if len(raw) > largest:
        raise CfsimError(f"{path} is over the limit of {largest:,} bytes. Is it the right file?")
    try:
        text = _decode(raw)
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise CfsimError(f"{path} is not a text file. Save it as plain UTF-8 text.")
    return _FENCED.sub(r"\1\2", re.sub(r"\r+\n?", "\n", text).rstrip("\x1a"))


def _decode(raw: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if raw.startswith(mark):
            return raw.decode(encoding)
    if b"\0" in raw[:2]:
        return raw.decode("utf-16-be" if raw[0] == 0 else "utf-16-le")
    try:
        return raw.decode("utf-8")
    except UnicodeDecodeError:
        return raw.decode("cp1252")


def plain_punctuation(text: str) -> str:
    return text.translate(_TYPOGRAPHY)


def read_toml(path: FilePath) -> dict[str, Any]:
    """A TOML file with its top-level keys in `snake_case`."""
    text = read_text(path)
    try:
        try:
            table = tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            table = tomllib.loads(_SETTING.sub(_mend_setting, plain_punctuation(text)))
    except (ValueError, RecursionError) as error:
        raise CfsimError(f"{path} is not TOML: {error}. Write one `key = value` a line.") from None
    return plain_keys(table.items(), str(path))


def read_json(path: FilePath) -> dict[str, Any]:
    """A JSON object with its top-level keys in `snake_case`."""
    text = read_text(path)
    try:
        try:
            found = json.loads(text, object_pairs_hook=_Pairs)
        except json.JSONDecodeError:
            uncommented = re.sub(r"(?m)^[ \t]*(//|#).*", "", plain_punctuation(text))
            mended = re.sub(r",(\s*[}\]])", r"\1", uncommented)
            found = json.loads(mended, object_pairs_hook=_Pairs)
    except (ValueError, RecursionError) as error:
        raise CfsimError(f"{path} is damaged or not JSON: {error}. Mend it there.") from None
    if not isinstance(found, _Pairs):
        raise CfsimError(f"{path} must hold one JSON object, in braces.")
    return plain_keys(found.pairs, str(path))


class _Pairs(dict[str, Any]):
    """A JSON object that remembers a key that was given twice."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def _mend_setting(line: re.Match[str]) -> str:
    """`hand size = draw one` has one meaning, although TOML wants quotes on both sides."""
    indent, key, value = line[1], line[2], line[3]
    if _BARE_WORD.fullmatch(value):
        return f'{indent}"{key}" = "{value}"'
    return f'{indent}"{key}" = {line.string[line.start(3) : line.end()]}'


def plain_keys(pairs: Iterable[tuple[Any, Any]], source: str) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        name = plain_name(key, "_")
        if name in table:
            raise CfsimError(f"{source} sets '{name}' twice. Keep one.")
        table[name] = value
    return table


def check_version(found: object, known: int, source: FilePath) -> None:
    """Refuse a stored format that is newer than this release."""
    version = whole_number(found, f"The format version in {source}", 1, 10**6)
    if version > known:
        raise CfsimError(
            f"{source} is from a newer cfsim (format {version}; this one reads up to {known}). "
            "Upgrade cfsim to open it."
        )
