"""TOML and JSON, forgiving what has only one meaning."""

import json
import re
import tomllib
from itertools import chain
from typing import Any

from cfsim.errors import CfsimError
from cfsim.files.text import FilePath, read_text
from cfsim.files.values import plain_keys, plain_punctuation

DEEPEST = 32  # levels of nesting
_SETTING = re.compile(r"^([ \t]*+)([A-Za-z][\w \-]*+)\t*+=(.*)", re.MULTILINE)
_KEY_PART = r"""(?:[\w\-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+{_KEY_PART}[ \t]*+){{{DEEPEST}}}")
_BARE_WORD = re.compile(r"(?!(true|false|inf|nan)$)[A-Za-z][\w \-]*|0\d+")


def read_toml(path: FilePath) -> dict[str, Any]:
    return toml_in(read_text(path), path)


def toml_in(text: str, path: FilePath) -> dict[str, Any]:
    """With its top-level keys in `snake_case`."""
    if _DEEP_KEY.search(text):  # the parser's memory grows with the square of a key's parts
        raise _too_deep(path)
    try:
        try:
            table = tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            table = tomllib.loads(_SETTING.sub(_mend_setting, plain_punctuation(text)))
    except RecursionError:
        raise _too_deep(path) from None
    except ValueError as error:
        raise CfsimError(f"{path} is not TOML: {error}. Write one `key = value` a line.") from None
    _require_shallow(table, path)
    return plain_keys(table.items(), str(path))


def json_in(text: str, path: FilePath) -> dict[str, Any]:
    """One object, with its top-level keys in `snake_case`."""
    try:
        try:
            found = json.loads(text, object_pairs_hook=_Pairs)
        except json.JSONDecodeError:
            uncommented = re.sub(r"(?m)^[ \t]*+(//|#).*", "", plain_punctuation(text))
            mended = re.sub(r",(\s*+[}\]])", r"\1", uncommented)
            found = json.loads(mended, object_pairs_hook=_Pairs)
    except RecursionError:
        raise _too_deep(path) from None
    except ValueError as error:
        raise CfsimError(f"{path} is damaged or not JSON: {error}. Mend it there.") from None
    _require_shallow(found, path)
    if not isinstance(found, _Pairs):
        raise CfsimError(f"{path} must hold one JSON object, in braces.")
    return plain_keys(found.pairs, str(path))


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


class _Pairs(dict[str, Any]):
    """A JSON object that remembers a key that was given twice."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def _mend_setting(line: re.Match[str]) -> str:
    """`hand size = draw one` has one meaning, although TOML wants quotes on both sides."""
    indent = line[1]
    key = line[2].rstrip()
    rest = line[3]
    value = rest.partition("#")[0].strip()
    if _BARE_WORD.fullmatch(value):
        return f'{indent}"{key}" = "{value}"'
    return f'{indent}"{key}" ={rest}'
