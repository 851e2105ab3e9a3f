"""Documents: typed values as the lists and dicts that JSON holds, and back again.

An `Estimate` called x is stored as the three keys x, x_low and x_high.
"""

import hashlib
import json
import math
from functools import cache
from typing import Any, TypeVar

import msgspec

from cfsim.errors import CfsimError
from cfsim.files.text import FilePath

T = TypeVar("T")

LARGEST_DOCUMENT = 1_000_000_000  # bytes
_USERS_OWN = ("at", "parameters")  # keys whose contents are named by users, and stay as they are
_fields = cache(msgspec.structs.fields)


def checksum(content: object) -> str:
    """Give a short hash of plain data, which is the same after a trip through JSON."""
    with_text_keys = json.loads(json.dumps(content))
    text = json.dumps(with_text_keys, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def as_plain(value: Any) -> Any:
    """Turn structs into dicts, with three keys for each estimate and none for a default.

    `msgspec.to_builtins` would give an estimate as one list.
    """
    if isinstance(value, list):
        return [as_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: as_plain(item) for key, item in value.items()}
    if not isinstance(value, msgspec.Struct):
        return value
    plain: dict[str, Any] = {}
    for field in _fields(type(value)):
        item = getattr(value, field.name)
        if hasattr(item, "named"):  # an `Estimate`, which this package may not import
            plain |= item.named(field.name)
        elif field.required or item != field.default:
            plain[field.encode_name] = as_plain(item)
    return plain


def as_json_values(plain: object) -> Any:
    """Replace infinite bounds and undefined statistics with None, since JSON has neither."""
    if isinstance(plain, list | tuple):
        return [as_json_values(item) for item in plain]
    if isinstance(plain, dict):
        return {key: as_json_values(item) for key, item in plain.items()}
    if isinstance(plain, float) and not math.isfinite(plain):
        return None
    return plain


def as_typed(plain: object, schema: type[T], source: FilePath) -> T:
    """Undo `as_plain`, and refuse a document that does not fit its schema."""
    try:
        return msgspec.convert(_with_estimates(plain), schema, strict=False)
    except (msgspec.ValidationError, RecursionError) as error:
        raise CfsimError(f"{source} is damaged: {error}. Restore it from a copy.") from None


def _with_estimates(plain: object) -> object:
    """Gather the three keys of each estimate into one."""
    if isinstance(plain, list):
        return [_with_estimates(item) for item in plain]
    if not isinstance(plain, dict):
        return plain
    found: dict[str, object] = {}
    for key, item in plain.items():
        if f"{key}_low" in plain and f"{key}_high" in plain and not isinstance(item, list):
            low = plain[f"{key}_low"]
            high = plain[f"{key}_high"]
            found[key] = [
                item,
                -math.inf if low is None else low,
                math.inf if high is None else high,
            ]
        elif key in _USERS_OWN:
            found[key] = item
        else:
            found[key] = _with_estimates(item)
    return found
