"""Keys that are equal only for equal data, or for the very same object."""

import hashlib
from collections.abc import Hashable

import numpy as np

_DEEPEST_DATA = 20  # levels of nesting; a list may hold itself
_CONTAINERS = tuple, list, dict, set, frozenset


def exact_key(value: object) -> Hashable:
    """Key data by its contents, and anything else by its id. The caller keeps the value alive."""
    return exact_text(value) or id(value)


def exact_text(value: object, depth: int = 0) -> str | None:
    """Return a value that is only data as exact text, and anything else as None."""
    if value is None or type(value) in (bool, float, complex, str, bytes, range):
        return repr(value)
    if type(value) is int:
        return hex(value)  # which, unlike decimal, Python writes at any length
    if isinstance(value, np.ndarray | np.generic) and type(value).__module__ == "numpy":
        return _array_text(value)
    if type(value) not in _CONTAINERS or depth > _DEEPEST_DATA:
        return None
    assert isinstance(value, _CONTAINERS)
    parts = []
    for item in value.items() if isinstance(value, dict) else value:
        part = exact_text(item, depth + 1)
        if part is None:
            return None
        parts.append(part)
    if isinstance(value, set | frozenset):
        parts.sort()
    return f"{type(value).__name__}({', '.join(parts)})"


def _array_text(array: np.ndarray | np.generic) -> str | None:
    if array.dtype.hasobject:
        return None
    whole = np.asarray(array)
    digest = hashlib.sha256()
    # Field by field, since the padding between fields holds arbitrary bytes.
    for field in [whole[name] for name in whole.dtype.names or ()] or [whole]:
        digest.update(field.tobytes())
    return f"{type(array).__name__}({array.shape}, {array.dtype}, {digest.hexdigest()})"
