"""Variables, and what a function reads from outside itself."""

import builtins
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from types import FunctionType
from typing import NamedTuple

from cfsim.compiler.flow import Mask, RefusalError, flow
from cfsim.compiler.values import Cases, Unusable, Value, cases_of, from_cases, merge


class Unbound:
    """The type of `UNBOUND`, which is what a name holds before it is assigned."""


UNBOUND = Unbound()
Variables = dict[str, Value]
_MISSING = (LookupError, AttributeError, ValueError)  # an empty closure cell raises the last


class Branch(NamedTuple):
    """Some lanes that took the same path through a function, with their variables."""

    lanes: Mask
    variables: Variables


def outside(owner: object, name: str, read: Callable[[], Value]) -> Value:
    """Read a value from outside the function, once for each attempt.

    `owner` and `name` identify the value. A missing one is UNBOUND.
    """
    key = ("read", id(owner), name)
    if key not in flow().memo:
        try:
            value = read()
        except _MISSING:
            value = UNBOUND
        flow().memo[key] = owner, value  # the owner is kept, so that its id is not used again
    _, value = flow().memo[key]
    return value


class Scope:
    """The variables of one call or comprehension, in the lanes that are running.

    Branches swap `variables`, and join them afterwards.
    """

    def __init__(self, names: Iterable[str], parent: "Scope | FunctionType") -> None:
        self.names = frozenset(names)
        self.parent = parent
        self.variables: Variables = {}

    def read(self, name: str) -> Value:
        """Return a name's value. Lanes in which it has none fault."""
        if name in self.names:
            value = self.variables.get(name, UNBOUND)
        elif isinstance(self.parent, Scope):
            return self.parent.read(name)
        else:
            value = outside(self.parent, name, partial(_enclosing, self.parent, name))
        return where_bound(value)


def where_bound(value: Value) -> Value:
    """Return what a name holds. Lanes in which it holds nothing fault."""
    if isinstance(value, Unusable):
        raise value.refusal
    if value is not UNBOUND and not isinstance(value, Cases):
        return value
    for guard, each in cases_of(value):
        if each is UNBOUND:
            flow().fail(guard)
    bound = [(guard, each) for guard, each in cases_of(value) if each is not UNBOUND]
    return from_cases(bound)


def _enclosing(function: FunctionType, name: str) -> Value:
    """Look a name up in a function's closure, its globals and the builtins."""
    free = function.__code__.co_freevars
    if name in free:
        cells = function.__closure__ or ()
        return cells[free.index(name)].cell_contents
    if name in function.__globals__:
        return function.__globals__[name]
    return vars(builtins)[name]


def joined_variables(branches: Sequence[Branch]) -> Variables:
    """Merge the variables of branches that share no lane."""
    joined = branches[-1].variables
    for lanes, variables in reversed(branches[:-1]):
        joined = {
            name: _merged(lanes, variables.get(name, UNBOUND), joined.get(name, UNBOUND))
            for name in joined | variables
        }
    return joined


def _merged(mask: Mask, yes: Value, no: Value) -> Value:
    """Merge two values, and defer any refusal until the variable is read."""
    try:
        return merge(mask, yes, no)
    except RefusalError as refusal:
        return Unusable(refusal)
