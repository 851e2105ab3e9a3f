"""`value.name`."""

import inspect
import operator as op
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import cached_property, partial
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from cfsim.compiler.flow import RefusalError, flow
from cfsim.compiler.inert import PURE_METHODS, require_inert
from cfsim.compiler.library import most_common
from cfsim.compiler.lists import Items
from cfsim.compiler.lookups import Listed, TooLargeError, pure
from cfsim.compiler.mappings import Cells, Members, as_local
from cfsim.compiler.operators import contains, entries_of, plainly, truth
from cfsim.compiler.ordering import sorted_list
from cfsim.compiler.scopes import UNBOUND, outside
from cfsim.compiler.values import Collection, Num, Symbolic, is_symbolic, merge

_CHANGING_METHODS: dict[type, tuple[str, ...]] = {
    list: Items.LIST_METHODS,
    set: Members.SET_METHODS,
    Counter: Cells.COUNTER_METHODS,
}
_READING_METHODS = (*Items.METHODS, *Members.METHODS, "get", "keys", "values", "items")


@dataclass(eq=False)
class Native(Symbolic):
    """A function of the compiler's own, which is called with the values as they are."""

    function: Callable[..., Any]


class HasAttributes(Symbolic):
    def attribute(self, name: str) -> Any:
        raise NotImplementedError


def attribute_of(owner: Any, name: str) -> Any:
    if name.startswith("__"):
        raise RefusalError(f"the name {name}", "Give it a name with at most one leading _.")
    if isinstance(owner, Listed) and name in PURE_METHODS:
        return _pure_method(owner, name)
    return plainly(lambda each: _attribute(each, name), owner)


def _attribute(owner: Any, name: str) -> Any:
    if isinstance(owner, tuple) and name in (fields := getattr(type(owner), "_fields", ())):
        return owner[fields.index(name)]
    if isinstance(owner, HasAttributes):
        return owner.attribute(name)
    if isinstance(owner, Collection):
        return _method_of(owner, name)
    if isinstance(owner, tuple) and name in Items.METHODS:
        return _method_of(Items(tuple, entries_of(owner)), name)
    if type(owner) in (list, set, frozenset, dict, Counter):
        return _method_of_constant(owner, name)
    if isinstance(owner, Num | int | float | str | np.ndarray | np.generic) and not isinstance(
        owner, Enum
    ):
        if name in ("shape", "size", "ndim", "T"):
            return pure(getattr, owner, name)
        if name in PURE_METHODS:
            return _pure_method(owner, name)
        if not isinstance(owner, Num) and hasattr(owner, name):
            raise _unknown(type(owner), name)
        if any(hasattr(kind, name) for kind in getattr(owner, "types", ())):
            raise _unknown(int, name)
        flow().throw()
    if isinstance(owner, Symbolic):
        raise _unknown(FunctionType, name)
    return _of_object(owner, name)


def _of_object(owner: Any, name: str) -> Any:
    """As `object.__getattribute__` would find it, with properties and methods left to compile."""
    kind = type(owner)
    is_standard = isinstance(owner, type) and owner.__module__ in ("builtins", "itertools")
    is_code = isinstance(inspect.getattr_static(kind, name, None), FunctionType | property)
    if (is_standard or isinstance(owner, ModuleType | Enum)) and not is_code:
        found = outside(owner, name, partial(getattr, owner, name))
        return flow().throw() if found is UNBOUND else found
    if isinstance(kind.__getattribute__, FunctionType):
        raise _unknown(kind, name)
    found = outside(owner, name, partial(inspect.getattr_static, owner, name))
    is_own = not isinstance(owner, type) and name in getattr(owner, "__dict__", ())
    if found is UNBOUND:
        if hasattr(kind, "__getattr__"):
            raise _unknown(kind, name)
        flow().throw()
    if isinstance(found, classmethod):
        return MethodType(found.__func__, owner if isinstance(owner, type) else kind)
    if isinstance(found, staticmethod):
        return found.__func__
    if (
        not hasattr(type(found), "__get__")
        or isinstance(found, partial)
        or (is_own and not isinstance(found, property))
    ):
        return found
    if isinstance(found, FunctionType):
        return found if isinstance(owner, type) else MethodType(found, owner)
    if isinstance(owner, type) and issubclass(owner, Enum) and name in owner.__members__:
        return owner[name]
    if isinstance(found, property | cached_property) and not isinstance(owner, type):
        return flow().call(found.fget if isinstance(found, property) else found.func, owner)
    if inspect.ismemberdescriptor(found) and not isinstance(owner, type):
        slot = outside(owner, f"{name} slot", partial(getattr, owner, name))
        return flow().throw() if slot is UNBOUND else slot
    raise _unknown(kind, name)


def _method_of(owner: Collection, name: str) -> Native:
    if name in (*getattr(owner, "METHODS", ()), *_CHANGING_METHODS.get(owner.kind, ())):
        return Native(getattr(owner, name))
    if isinstance(owner, Items) and (owner.kind, name) == (list, "sort"):
        return Native(lambda **how: owner.replace(sorted_list(owner, **how).entries()))
    if isinstance(owner, Cells) and (owner.kind, name) == (Counter, "most_common"):
        return Native(partial(most_common, owner))
    if not hasattr(owner.kind, name):
        flow().throw()
    raise _unknown(owner.kind, name)


def _method_of_constant(owner: Any, name: str) -> Native:
    if name not in (*_READING_METHODS, "total", "most_common"):
        if not hasattr(owner, name):
            flow().throw()
        raise changes_outside()

    def method(*arguments: Any) -> Any:
        if name == "get" and len(arguments) in (1, 2):
            default = arguments[1] if len(arguments) == 2 else None
            try:
                if not is_symbolic(default):
                    return pure(owner.get, arguments[0], default)
                has = truth(contains(owner, arguments[0]))
                return merge(has, flow().under(has, pure, op.getitem, owner, arguments[0]), default)
            except TooLargeError:
                pass
        return _method_of(as_local(owner), name).function(*arguments)

    require_inert(owner)
    return Native(method)


def _pure_method(owner: Any, name: str) -> Native:
    return Native(
        lambda *arguments: pure(lambda own, *rest: getattr(own, name)(*rest), owner, *arguments)
    )


def changes_outside() -> RefusalError:
    return RefusalError(
        "changing something that the function did not make",
        "Change a copy, made with list(...) or dict(...). For memory, write a class.",
    )


def _unknown(kind: type, name: str) -> RefusalError:
    return RefusalError(
        f"{kind.__name__}.{name}",
        "Work it out beforehand, outside the function; or, for a model, use a batch strategy.",
    )
