"""Variables, and what a function reads from outside itself."""

import builtins
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from types import FunctionType, MappingProxyType
from typing import Any

import numpy as np

from cfsim.compiler.flow import Mask, RefusalError, flow
from cfsim.compiler.values import Cases, Unusable, cases_of, merge

UNBOUND: Any = type("Unbound", (), {})()
Variables = dict[str, Any]


@dataclass(frozen=True)
class Read:
    """A value from outside. Compiled code holds while reading it again gives the same."""

    read: Callable[[], Any]
    value: Any
    contents: Any

    def is_unchanged(self) -> bool:
        try:
            now = self.read()
        except Exception:
            return False
        return bool(contents_of(now) == self.contents)


def contents_of(value: Any, depth: int = 0) -> Any:
    """Equal for values that are the same in every way that compiled code can have relied on."""
    if type(value) in (bool, int, float, str, type(None)):
        return type(value), value.hex() if type(value) is float else value
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype, value.shape, hash(value.tobytes())
    if depth < 20 and isinstance(value, list | tuple | set | frozenset | dict | MappingProxyType):
        parts = value.items() if isinstance(value, dict | MappingProxyType) else value
        return type(value), *(contents_of(part, depth + 1) for part in parts)
    return _Identity(value)


class _Identity:
    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and self.value is other.value

    def __hash__(self) -> int:
        return id(self.value)


def outside(owner: Any, name: str, read: Callable[[], Any]) -> Any:
    if (key := ("read", id(owner), name)) not in flow().memo:
        try:
            value = read()
        except (LookupError, AttributeError, ValueError):
            value = UNBOUND
            flow().reads.append(Read(lambda: _is_missing(read), True, contents_of(True)))
        else:
            flow().reads.append(Read(read, value, contents_of(value)))
        flow().memo[key] = owner, value
    return flow().memo[key][1]


def _is_missing(read: Callable[[], Any]) -> bool:
    try:
        read()
    except (LookupError, AttributeError, ValueError):
        return True
    return False


class Scope:
    """`variables` are those of the lanes that are running. Branches swap them, and join them."""

    def __init__(self, names: Iterable[str], parent: "Scope | FunctionType") -> None:
        self.names = frozenset(names)
        self.parent = parent
        self.variables: Variables = {}

    def read(self, name: str) -> Any:
        if name in self.names:
            value = self.variables.get(name, UNBOUND)
        elif isinstance(self.parent, Scope):
            return self.parent.read(name)
        else:
            value = outside(self.parent, name, partial(_enclosing, self.parent, name))
        if isinstance(value, Unusable):
            raise value.refusal
        if value is not UNBOUND and not isinstance(value, Cases):
            return value
        for guard, each in cases_of(value):
            if each is UNBOUND:
                flow().fail(guard)
        bound = [(guard, each) for guard, each in cases_of(value) if each is not UNBOUND]
        return bound[0][1] if len(bound) == 1 else Cases(bound)


def _enclosing(function: FunctionType, name: str) -> Any:
    if name in (free := function.__code__.co_freevars):
        return (function.__closure__ or ())[free.index(name)].cell_contents
    return function.__globals__[name] if name in function.__globals__ else vars(builtins)[name]


def joined_variables(paths: Sequence[tuple[Mask, Variables]]) -> Variables:
    """For paths whose masks share no lane."""
    *others, (_, joined) = paths
    for mask, variables in reversed(others):
        joined = {
            name: _merged(mask, variables.get(name, UNBOUND), joined.get(name, UNBOUND))
            for name in {**joined, **variables}
        }
    return joined


def _merged(mask: Mask, yes: Any, no: Any) -> Any:
    try:
        return merge(mask, yes, no)
    except RefusalError as refusal:
        return Unusable(refusal)
