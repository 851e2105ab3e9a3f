"""The attributes of the instance that is choosing, which its methods may change."""

import inspect
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from cfsim.compiler.arrays import as_array, is_short_array
from cfsim.compiler.flow import RefusalError, flow
from cfsim.compiler.lists import Items, Local
from cfsim.compiler.loops import Contents
from cfsim.compiler.mappings import Members, cells_from
from cfsim.compiler.scopes import UNBOUND, where_bound
from cfsim.compiler.values import Entry, Value, merge

_MOST_ELEMENTS = 256  # a longer collection can only be a constant


def _references(holder: Any, key: object) -> int:
    return sys.getrefcount(holder[key])


def _is_only_in(holder: Any, key: object) -> bool:
    """Return whether nothing else refers to an element, and so nothing else would see it change."""
    return _references(holder, key) == _references([[]], 0)


class NewInstance:
    """An instance as a game starts, and which of its collections are its very own."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self.make = make
        holder = [make()]
        is_alone = _is_only_in(holder, 0)
        [self.real] = holder
        *classes, _ = type(self.real).__mro__
        has_plain_setter = not any("__setattr__" in vars(each) for each in classes)
        self.may_change = is_alone and has_plain_setter and hasattr(self.real, "__dict__")
        self._own = set(_ids_of_own(vars(self.real))) if self.may_change else set()

    def owns(self, collection: object) -> bool:
        return id(collection) in self._own

    def is_plain_attribute(self, name: str) -> bool:
        """Return whether the class leaves a name to the instance, as it does not a property's."""
        kind = type(inspect.getattr_static(type(self.real), name, None))
        return not any(hasattr(kind, method) for method in ("__get__", "__set__"))


def _ids_of_own(holder: dict[Any, Any] | list[Any]) -> Iterator[int]:
    for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
        if not _is_only_in(holder, key):
            continue
        part = holder[key]
        if is_short_array(part) and part.base is None and part.flags.writeable:
            yield id(part)
        elif _is_plain_collection(part) and len(part) <= _MOST_ELEMENTS:
            yield id(part)
            yield from () if isinstance(part, set) else _ids_of_own(part)


def _is_plain_collection(value: object) -> bool:
    if type(value) is defaultdict:
        return any(value.default_factory is kind for kind in (int, float, bool))
    return type(value) in (list, set, dict, Counter)


class Attributes(Local):
    """Those attributes that are compiled as variables. The rest are read from the real instance."""

    def __init__(self, instance: NewInstance) -> None:
        super().__init__(type(instance.real))
        self.instance = instance
        self.values: dict[str, Value] = {}
        self._as_made: dict[str, tuple[Value, list[Local]]] = {}

    def has(self, name: str) -> bool:
        if name in self.values:
            return True
        real = vars(self.instance.real).get(name)
        return self.instance.owns(real) and self.instance.is_plain_attribute(name)

    def get(self, name: str) -> Value:
        return where_bound(self._value_of(name))

    def set(self, name: str, value: Value) -> None:
        if not self.instance.is_plain_attribute(name) or name.startswith("__"):
            raise RefusalError(
                f"assigning to self.{name}, which is a property, a slot or a method",
                "Use an ordinary attribute.",
            )
        old = self._value_of(name)
        self.values[name] = merge(self.changing(resizes=False), value, old)

    def _value_of(self, name: str) -> Value:
        if name in self.values:
            return self.values[name]
        if name not in self._as_made:
            self._as_made[name] = self.at_first(name)
        value, _ = self._as_made[name]
        return value

    def at_first(self, name: str) -> tuple[Value, list[Local]]:
        """Make an attribute's value as a game starts, and list the collections in it."""
        made: list[Local] = []

        def local(real: Any) -> Value:
            if not self.instance.owns(real):
                return real
            if isinstance(real, dict):
                pairs = [Entry(True, (key, local(part))) for key, part in real.items()]
                collection: Value = cells_from(
                    type(real), pairs, getattr(real, "default_factory", None)
                )
            elif isinstance(real, list):
                collection = Items(list, [Entry(True, local(part)) for part in real])
            elif isinstance(real, set):
                collection = Members(set, [Entry(True, part) for part in real])
            else:
                collection = as_array(real)
            assert isinstance(collection, Local)
            self.adopt(collection)
            collection.edits = 0
            made.append(collection)
            return collection

        with flow().in_every_lane():
            return local(inspect.getattr_static(self.instance.real, name, UNBOUND)), made

    def changed(self) -> dict[str, Value]:
        """Return the attributes that may differ from a new instance's."""
        edited = {
            name: value
            for name, (value, made) in self._as_made.items()
            if any(each.edits for each in made)
        }
        return edited | self.values

    def unchanged_collections(self) -> list[Local]:
        changed = self.changed()
        unchanged = [made for name, (_, made) in self._as_made.items() if name not in changed]
        return [each for made in unchanged for each in made]

    def contents(self) -> Contents:
        return Contents(tuple(self.values), tuple(self.values.values()))

    def take_up(self, contents: Contents) -> None:
        self.values = dict(zip(self.values, contents.values, strict=True))
