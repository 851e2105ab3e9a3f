"""Reading TOML and JSON. A mistake is refused with its line, and never guessed at."""

import json
import re
import tomllib
from itertools import chain
from typing import Any

from cfsim.errors import CfsimError
from cfsim.files.text import FilePath, read_text
from cfsim.files.values import plain_keys

DEEPEST = 32  # levels of nesting
_KEY_PART = r"""(?:[\w\-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+{_KEY_PART}[ \t]*+){{{DEEPEST}}}")
# tomllib gives the place of a mistake only in its message.
_TOML_PLACE = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)$")
_CHARACTERS_QUOTED = 60

_HOW_TO_WRITE = {
    "TOML": 'Write one setting a line, with words in straight quotes, as in draw = "until-fits".',
    "JSON": "Use straight double quotes, no comments, and no comma after a last item.",
}


def read_toml(path: FilePath) -> dict[str, Any]:
    return toml_in(read_text(path), path)


def toml_in(text: str, path: FilePath) -> dict[str, Any]:
    """Parse TOML, and give its top-level keys in `snake_case`."""
    if _DEEP_KEY.search(text):  # the parser's memory grows with the square of a key's parts
        raise _too_deep(path)
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise _too_deep(path) from None
    except tomllib.TOMLDecodeError as error:
        raise _toml_mistake(error, text, path) from None
    except ValueError:
        raise _too_many_digits(path) from None
    _require_shallow(table, path)
    return plain_keys(table.items(), str(path))


def json_in(text: str, path: FilePath) -> dict[str, Any]:
    """Parse one JSON object, and give its top-level keys in `snake_case`."""

    def without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
        table = {}
        for key, value in pairs:
            if key in table:
                raise CfsimError(f"{path} sets '{key}' twice. Keep one.")
            table[key] = value
        return table

    try:
        found = json.loads(text, object_pairs_hook=without_repeats)
    except RecursionError:
        raise _too_deep(path) from None
    except json.JSONDecodeError as error:
        raise _mistake(path, "JSON", error.msg, text, error.lineno, error.colno) from None
    except CfsimError:
        raise
    except ValueError:
        raise _too_many_digits(path) from None
    _require_shallow(found, path)
    if not isinstance(found, dict):
        raise CfsimError(f"{path} must hold one JSON object, in braces.")
    return plain_keys(found.items(), str(path))


def _toml_mistake(error: tomllib.TOMLDecodeError, text: str, path: FilePath) -> CfsimError:
    cause = _TOML_PLACE.sub("", str(error))
    place = _TOML_PLACE.search(str(error))
    if place and place[1]:
        return _mistake(path, "TOML", cause, text, int(place[1]), int(place[2]))
    last_line = text.rstrip().count("\n") + 1
    return _mistake(path, "TOML", cause, text, last_line, 1)


def _mistake(
    path: FilePath, language: str, cause: str, text: str, line: int, column: int
) -> CfsimError:
    """Quote the line, or the part of a long one that is around the mistake."""
    quoted = text.split("\n")[line - 1]
    if len(quoted) > _CHARACTERS_QUOTED:
        start = max(column - _CHARACTERS_QUOTED // 2, 0)
        quoted = quoted[start : start + _CHARACTERS_QUOTED]
    quoted = quoted.strip(" \t")
    place = f"line {line}, {quoted!r}" if quoted else f"line {line}"
    cause = cause.removesuffix(" at").removesuffix(
        " starting"
    )  # json's messages end with a position
    return CfsimError(f"{path} is not {language} at {place}: {cause}. {_HOW_TO_WRITE[language]}")


def _require_shallow(document: object, path: FilePath) -> None:
    level = [document]
    for _ in range(DEEPEST):
        tables = [item.values() for item in level if isinstance(item, dict)]
        lists = [item for item in level if isinstance(item, list)]
        level = list(chain(*tables, *lists))
    if level:
        raise _too_deep(path)


def _too_deep(path: FilePath) -> CfsimError:
    return CfsimError(f"{path} is nested past the limit of {DEEPEST} levels. Is it the right file?")


def _too_many_digits(path: FilePath) -> CfsimError:
    return CfsimError(f"{path} has a number with thousands of digits. Is it the right file?")
