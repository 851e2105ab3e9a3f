"""Every stored format, with its version; and documents as typed values.

An `Estimate` called x is stored as the three keys x, x_low and x_high.
"""

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from cfsim.errors import CfsimError
from cfsim.files.text import FilePath, read_text
from cfsim.files.values import whole_number
from cfsim.files.writing import write_whole
from cfsim.version import __version__

T = TypeVar("T")

LARGEST_DOCUMENT = 1_000_000_000
_USERS_OWN = ("at", "parameters")  # keys whose contents are named by users, and stay as they are


@dataclass(frozen=True)
class Format:
    name: str
    version: int

    @property
    def header(self) -> dict[str, Any]:
        return {"format": self.name, "version": self.version}

    def contents(self, stored: Mapping[str, Any], source: FilePath) -> dict[str, Any]:
        """What a document holds beside its version, which people may leave out."""
        what = f"The format version in {source}"
        if (version := whole_number(stored.get("version", 1), what, 1, 10**6)) > self.version:
            raise CfsimError(
                f"{source} is from a newer cfsim (format {version}; this one reads up to "
                f"{self.version}). Upgrade cfsim to open it."
            )
        return {key: value for key, value in stored.items() if key != "version"}

    def write_sealed(self, path: Path, document: msgspec.Struct) -> None:
        """JSON with a checksum, so that damage shows even where the file still parses."""
        stored = self.header | {"cfsim": __version__} | as_plain(document)
        write_whole(path, json.dumps(stored | {"checksum": checksum(stored)}, indent=1))

    def read_sealed(self, path: Path) -> dict[str, Any]:
        """Read what `write_sealed` wrote, in this version or an earlier one."""
        try:
            stored = json.loads(read_text(path, LARGEST_DOCUMENT))
        except (ValueError, RecursionError):
            stored = None
        if isinstance(stored, dict) and stored.get("format") == self.name:
            self.contents(stored, path)
            if stored.pop("checksum", None) == checksum(stored):
                return stored
        raise CfsimError(f"{path} is damaged. Restore it from a copy, or run again.")


RULES = Format("cfsim-rules", 1)
POSITION = Format("cfsim-position", 1)
STRATEGY = Format("cfsim-strategy", 1)
NETWORK = Format("cfsim-network", 1)
GAME = Format("cfsim-game", 2)
RUN = Format("cfsim-run", 2)
EXPERIMENT = Format("cfsim-experiment", 2)
TUNING = Format("cfsim-tuning", 2)
TRAINING = Format("cfsim-training", 2)


def checksum(content: object) -> str:
    with_text_keys = json.loads(json.dumps(content))
    return hashlib.sha256(json.dumps(with_text_keys, sort_keys=True).encode()).hexdigest()[:16]


def as_plain(value: Any) -> Any:
    """As lists and dicts. A field that is at its default is left out."""
    if isinstance(value, list):
        return [as_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: as_plain(item) for key, item in value.items()}
    if not isinstance(value, msgspec.Struct):
        return value
    plain: dict[str, Any] = {}
    for field in _fields(type(value)):
        item = getattr(value, field.name)
        if hasattr(item, "named"):
            plain |= item.named(field.name)
        elif field.required or item != field.default:
            plain[field.encode_name] = as_plain(item)
    return plain


def as_json_values(plain: Any) -> Any:
    """JSON has no infinity, so the open end of an interval becomes null."""
    if isinstance(plain, list | tuple):
        return [as_json_values(item) for item in plain]
    if isinstance(plain, dict):
        return {key: as_json_values(item) for key, item in plain.items()}
    return None if isinstance(plain, float) and math.isinf(plain) else plain


_fields = cache(msgspec.structs.fields)


def as_typed(plain: object, schema: type[T], source: FilePath) -> T:
    try:
        return msgspec.convert(_with_estimates(plain), schema, strict=False)
    except (msgspec.ValidationError, RecursionError) as error:
        raise CfsimError(f"{source} is damaged: {error}. Restore it from a copy.") from None


def _with_estimates(plain: Any) -> Any:
    if isinstance(plain, list):
        return [_with_estimates(item) for item in plain]
    if not isinstance(plain, dict):
        return plain
    found = {}
    for key, item in plain.items():
        if f"{key}_low" in plain and f"{key}_high" in plain and not isinstance(item, list):
            low = plain[f"{key}_low"]
            high = plain[f"{key}_high"]
            found[key] = [
                item,
                -math.inf if low is None else low,
                math.inf if high is None else high,
            ]
        else:
            found[key] = item if key in _USERS_OWN else _with_estimates(item)
    return found
