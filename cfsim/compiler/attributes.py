"""Reading an attribute, as in `value.name`, of a real object or a symbolic one."""

import inspect
import operator as op
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from functools import cached_property, partial
from types import FunctionType, MethodType, ModuleType

import numpy as np

from cfsim.compiler import array_functions
from cfsim.compiler.arrays import UnknownFormError, Vector
from cfsim.compiler.flow import OutsideChangeError, RefusalError, flow
from cfsim.compiler.inert import PURE_METHODS, require_inert
from cfsim.compiler.instances import Attributes
from cfsim.compiler.library import most_common
from cfsim.compiler.lists import Items
from cfsim.compiler.lookups import Listed, TooLargeError, pure
from cfsim.compiler.mappings import KeyedCells, Members, as_local
from cfsim.compiler.operators import contains, entries_of, plainly, truth
from cfsim.compiler.ordering import sorted_list
from cfsim.compiler.scopes import UNBOUND, outside
from cfsim.compiler.values import Collection, Num, Symbolic, Value, is_symbolic, merge

_CHANGING_METHODS: dict[type, tuple[str, ...]] = {
    list: Items.LIST_METHODS,
    set: Members.SET_METHODS,
    Counter: KeyedCells.COUNTER_METHODS,
}
_READING_METHODS = (*Items.METHODS, *Members.METHODS, "get", "keys", "values", "items")


@dataclass(eq=False)
class Native(Symbolic):
    """A function of the compiler's own, which is called with the values as they are."""

    function: Callable[..., Value]


class HasAttributes(Symbolic):
    """A symbolic value that defines its own attributes, as the view does."""

    def attribute(self, name: str) -> Value:
        raise NotImplementedError


def attribute_of(owner: Value, name: str) -> Value:
    """Compile `owner.name`."""
    if name.startswith("__"):
        raise RefusalError(f"the name {name}", "Start the name with at most one underscore.")
    if isinstance(owner, Listed) and name in PURE_METHODS:
        return _pure_method(owner, name)
    return plainly(lambda each: _attribute(each, name), owner)


def _attribute(owner: Value, name: str) -> Value:
    fields = getattr(type(owner), "_fields", ())
    if isinstance(owner, tuple) and name in fields:
        return owner[fields.index(name)]
    if isinstance(owner, HasAttributes):
        return owner.attribute(name)
    if isinstance(owner, Vector) or (type(owner) is np.ndarray and name in ("copy", "dot")):
        return _of_array(owner, name)
    if isinstance(owner, Collection):
        return _method_of(owner, name)
    if isinstance(owner, tuple) and name in Items.METHODS:
        return _method_of(Items(tuple, entries_of(owner)), name)
    if type(owner) in (list, set, frozenset, dict, Counter):
        return _method_of_constant(owner, name)
    is_data = isinstance(owner, Num | int | float | str | np.ndarray | np.generic)
    if is_data and not isinstance(owner, Enum):
        return _of_data(owner, name)
    if isinstance(owner, Symbolic):
        raise _unknown(FunctionType, name)
    return _of_object(owner, name)


def _of_array(owner: Value, name: str) -> Value:
    if name in array_functions.METHODS:
        return Native(partial(array_functions.METHODS[name], owner))
    assert isinstance(owner, Vector)
    sizes = {"size": owner.length(), "shape": (owner.length(),), "ndim": 1}
    if name in sizes:
        return sizes[name]
    if name in PURE_METHODS:
        return _pure_method(owner, name)
    raise UnknownFormError(f"an array's {name}")


def _of_data(owner: Value, name: str) -> Value:
    """Read an attribute of a number, a string or an array."""
    if name in ("shape", "size", "ndim", "T"):
        return pure(getattr, owner, name)
    if name in PURE_METHODS:
        return _pure_method(owner, name)
    if isinstance(owner, Num):
        if any(hasattr(kind, name) for kind in owner.types):
            raise _unknown(int, name)
    elif hasattr(owner, name):
        raise _unknown(type(owner), name)
    return flow().throw()


def _of_object(owner: Value, name: str) -> Value:
    """Find an attribute as Python would, but compile a property or method without running it."""
    kind = type(owner)
    is_standard = isinstance(owner, type) and owner.__module__ in ("builtins", "itertools")
    is_code = isinstance(inspect.getattr_static(kind, name, None), FunctionType | property)
    if (is_standard or isinstance(owner, ModuleType | Enum)) and not is_code:
        return _read_directly(owner, name, label=name)
    if isinstance(kind.__getattribute__, FunctionType):
        raise _unknown(kind, name)
    attributes = _changing_attributes(owner)
    if attributes is not None and attributes.has(name):
        return attributes.get(name)
    found = outside(owner, name, partial(inspect.getattr_static, owner, name))
    if found is UNBOUND:
        if hasattr(kind, "__getattr__"):
            raise _unknown(kind, name)
        flow().throw()
    return _bound_to(owner, name, found)


def _bound_to(owner: Value, name: str, found: Value) -> Value:
    """Do what a descriptor's `__get__` would do with what was found under a name."""
    if isinstance(found, classmethod):
        return MethodType(found.__func__, owner if isinstance(owner, type) else type(owner))
    if isinstance(found, staticmethod):
        return found.__func__
    if not hasattr(type(found), "__get__") or isinstance(found, partial):
        return found
    if isinstance(owner, type):
        if isinstance(found, FunctionType):
            return found
        if issubclass(owner, Enum) and name in owner.__members__:
            return owner[name]
    elif isinstance(found, property):
        return flow().call(found.fget, owner)
    elif name in getattr(owner, "__dict__", ()):
        return found
    elif isinstance(found, FunctionType):
        return MethodType(found, owner)
    elif isinstance(found, cached_property) and _changing_attributes(owner) is None:
        return flow().call(found.func, owner)
    elif inspect.ismemberdescriptor(found):
        return _read_directly(owner, name, label=f"{name} slot")
    raise _unknown(type(owner), name)


def _read_directly(owner: Value, name: str, label: str) -> Value:
    """Read an attribute that is known to run no code of a user's."""
    found = outside(owner, label, partial(getattr, owner, name))
    if found is UNBOUND:
        flow().throw()
    return found


def _method_of(owner: Collection, name: str) -> Native:
    if name in (*getattr(owner, "METHODS", ()), *_CHANGING_METHODS.get(owner.kind, ())):
        return Native(getattr(owner, name))
    if isinstance(owner, Items) and (owner.kind, name) == (list, "sort"):
        return Native(lambda **how: owner.replace(sorted_list(owner, **how).entries()))
    if isinstance(owner, KeyedCells) and (owner.kind, name) == (Counter, "most_common"):
        return Native(partial(most_common, owner))
    if not hasattr(owner.kind, name):
        flow().throw()
    raise _unknown(owner.kind, name)


def _method_of_constant(owner: Value, name: str) -> Native:
    """Return a method of a real list, set or dict, which the function may read but not change."""
    if name not in (*_READING_METHODS, "total", "most_common"):
        if not hasattr(owner, name):
            flow().throw()
        raise OutsideChangeError

    def method(*arguments: Value) -> Value:
        if name == "get" and isinstance(owner, dict) and len(arguments) in (1, 2):
            with suppress(TooLargeError):
                return _get_by_lookup(owner, *arguments)
        local = as_local(owner)
        assert isinstance(local, Collection)
        return _method_of(local, name).function(*arguments)

    require_inert(owner)
    return Native(method)


def _get_by_lookup(owner: dict[Value, Value], key: Value, default: Value = None) -> Value:
    if not is_symbolic(default):
        return pure(owner.get, key, default)
    has_key = truth(contains(owner, key))
    found = flow().under(has_key, pure, op.getitem, owner, key)
    return merge(has_key, found, default)


def _pure_method(owner: Value, name: str) -> Native:
    def on_real_values(real_owner: Value, *arguments: Value) -> Value:
        return getattr(real_owner, name)(*arguments)

    return Native(lambda *arguments: pure(on_real_values, owner, *arguments))


def set_attribute(owner: Value, name: str, value: Value) -> None:
    """Compile `owner.name = value`."""

    def on_one_case(owner: Value) -> None:
        attributes = _changing_attributes(owner)
        if attributes is None:
            raise OutsideChangeError
        attributes.set(name, value)

    plainly(on_one_case, owner)


def _changing_attributes(owner: Value) -> Attributes | None:
    attributes = flow().attributes
    return attributes if attributes is not None and owner is attributes.instance.real else None


def _unknown(kind: type, name: str) -> RefusalError:
    return RefusalError(
        f"{kind.__name__}.{name}",
        "Compute it beforehand, outside the function. To call a model, use a batch strategy.",
    )
