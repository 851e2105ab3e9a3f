"""What compiled code has read from outside its function, and whether that still holds."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

_DEEPEST_CONTENTS = 20  # levels of nesting; a list may hold itself


@dataclass(frozen=True)
class Read:
    """A value from outside. Compiled code holds while reading it again gives the same."""

    read: Callable[[], object]
    value: object
    contents: Hashable

    def is_unchanged(self) -> bool:
        try:
            now = self.read()
        except Exception:
            return False
        return contents_of(now) == self.contents


def contents_of(value: object, depth: int = 0) -> Hashable:
    """Take a snapshot of everything about a value that compiled code can have relied on."""
    if type(value) is float:
        return float, value.hex()  # so that NaN equals itself, and -0.0 differs from 0.0
    if type(value) in (bool, int, str, type(None)):
        return type(value), value
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype, value.shape, hash(value.tobytes())
    if depth < _DEEPEST_CONTENTS:
        if isinstance(value, dict | MappingProxyType):
            return type(value), *(contents_of(pair, depth + 1) for pair in value.items())
        if isinstance(value, list | tuple | set | frozenset):
            return type(value), *(contents_of(part, depth + 1) for part in value)
    return _Identity(value)


class _Identity:
    """Equal only to the identity of the very same object."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and self.value is other.value

    def __hash__(self) -> int:
        return id(self.value)
