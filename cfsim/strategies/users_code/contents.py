"""What a strategy is made of: the loaded code that it can reach, and the values that this reads.

Equal, complete contents mean equal play, except for what the code fetches from outside Python.
Contents that differ prove nothing, since the change may be harmless.
"""

import builtins
import copyreg
import hashlib
import importlib
import inspect
import os
import sys
import warnings
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cache, cached_property
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from cfsim.compiler.bytecode import imported_names, nested_code, outside_values, place
from cfsim.compiler.keys import exact_text
from cfsim.compiler.origins import is_random, package
from cfsim.compiler.parameterised import Parameterised
from cfsim.strategies.users_code.neighbours import loaded_module
from cfsim.tracebacks import is_library_file

_CACHED_FUNCTION = type(cache(len))
# With these, code can read anything at all.
_REFLECTION = globals, eval, exec, builtins.__import__, importlib.import_module, os.getenv


class Part(NamedTuple):
    """A function's code, or a variable's value."""

    module: str
    name: str
    digest: str


@dataclass
class Contents:
    parts: list[Part] = field(default_factory=list)
    links: list[int] = field(default_factory=list)
    """Which function or class each reference leads to, since their names need not differ."""
    is_complete: bool = True
    """Whether every value could be read."""
    functions: list[FunctionType] = field(default_factory=list)
    libraries: set[str] = field(default_factory=set)
    randomness: str = ""
    """The first random generator that it can reach, and where, in words."""

    @property
    def digest(self) -> str | None:
        """A hash of it all, or None if some of it is not known."""
        if not self.is_complete:
            return None
        return _hashed([*(part.digest for part in self.parts), str(self.links)])

    def names_changed_in(self, later: "Contents") -> set[str]:
        """Leave out the names that only `later` has, such as those of a module imported in play."""
        known = {part.name for part in self.parts}
        return {part.name for part in set(self.parts) ^ set(later.parts)} & known


def contents_of(strategy: Parameterised) -> Contents:
    """Read a strategy's current code and data, without running it."""
    reader = _Reader()
    with warnings.catch_warnings(action="ignore"):  # some objects warn when they are pickled
        reader.read(strategy)
    return reader.found


def _hashed(texts: Iterable[str]) -> str:
    return hashlib.sha256(repr(list(texts)).encode()).hexdigest()


class _Reader:
    """Values are hashed where they are met. Functions, classes and modules wait in a queue."""

    def __init__(self) -> None:
        self.found = Contents()
        self._own_packages: set[str] = set()
        self._waiting: deque[FunctionType | type | ModuleType] = deque()
        self._numbers: dict[int, int] = {}
        self._seen: dict[int, tuple[object, str]] = {}  # with the object, so its id is not reused
        self._reading = ""
        self._library_depth = 0

    def read(self, strategy: Parameterised) -> None:
        for name, value in self._fields_of(strategy).items():
            self._note("", name, value, name)
        while self._waiting:
            holder = self._waiting.popleft()
            if isinstance(holder, FunctionType):
                self._read_function(holder)
            elif isinstance(holder, type):
                self._read_class(holder)
            else:
                self._read_members(holder.__name__, holder.__name__, vars(holder))

    def _fields_of(self, strategy: Parameterised) -> Mapping[str, object]:
        fields = strategy.made_of()
        if (
            "definition" in fields
        ):  # an installed strategy's own package does not count as a library
            self._own_packages.add(package(fields["definition"]))
        return fields

    def _note(self, module: str, name: str, value: object, described: str) -> None:
        self._reading = described
        try:
            text = self._text_of(value)
        except Exception:  # pickling can raise anything, and so does a very long chain of objects
            text = self._unknown()
        self.found.parts.append(Part(module, name, _hashed([text])))

    def _unknown(self) -> str:
        self.found.is_complete = False
        return "unknown"

    def _read_function(self, function: FunctionType) -> None:
        self.found.functions.append(function)
        code = function.__code__
        module = str(function.__globals__.get("__name__"))
        name = code.co_qualname
        where = place(code)
        self._note(module, name, code, name)
        defaults = function.__defaults__, function.__kwdefaults__
        self._note(module, f"the defaults of {name}", defaults, f"a default ({where})")
        self._read_members(module, name, vars(function))
        noted = set()
        for variable, value, line in outside_values(function):
            if variable not in noted:
                noted.add(variable)
                self._note(module, variable, value, f"{variable} ({line})")
        for imported in imported_names(code):
            self._read_import(function, imported)

    def _read_import(self, function: FunctionType, name: str) -> None:
        """Follow an import inside a function, without running it."""
        code = function.__code__
        module = loaded_module(name, function.__globals__)
        if module is None:
            return
        self._note("", name, module, f"{name} ({place(code)})")
        if module is np and any("random" in each.co_names for each in nested_code(code)):
            self._note("", name, np.random, f"numpy.random ({place(code)})")

    def _read_class(self, kind: type) -> None:
        bases = kind.__bases__, type(kind)
        self._note(kind.__module__, f"the bases of {kind.__name__}", bases, kind.__name__)
        self._read_members(kind.__module__, kind.__name__, vars(kind))

    def _read_members(self, module: str, owner: str, members: Mapping[str, object]) -> None:
        for key in sorted(members):  # a class's members reach another process in another order
            if not _is_bookkeeping(key, members[key]):
                name = f"{owner}.{key}"
                self._note(module, name, members[key], name)

    def _text_of(self, value: Any) -> str:
        if id(value) in self._seen:
            return self._seen[id(value)][1]
        text = exact_text(value)
        if text is not None:
            return text
        if not (self._library_depth or self.found.randomness) and is_random(value):
            self.found.randomness = self._reading
        if isinstance(value, FunctionType | type | ModuleType) and self._is_users(value):
            return self._link_to(value)
        self._seen[id(value)] = value, f"cycle {len(self._seen)}"
        text = _hashed(map(self._text_of, self._parts_of(value)))
        self._seen[id(value)] = value, text
        return text

    def _link_to(self, holder: FunctionType | type | ModuleType) -> str:
        if id(holder) not in self._numbers:
            self._numbers[id(holder)] = len(self._numbers)
            self._waiting.append(holder)
        self.found.links.append(self._numbers[id(holder)])
        return holder.__name__

    def _is_users(self, holder: FunctionType | type | ModuleType) -> bool:
        top = package(holder)
        if isinstance(holder, FunctionType):
            file = holder.__code__.co_filename
        elif isinstance(holder, ModuleType):
            file = vars(holder).get("__file__") or _file_of_package(holder)
        elif top == "__main__" or top not in sys.modules:
            return True
        else:
            return self._is_users(sys.modules[top]) or not _can_be_imported(holder)
        return not is_library_file(file) or self._is_in_own_package(top, file)

    def _is_in_own_package(self, top: str, file: str) -> bool:
        is_ours = top == "cfsim" or top in sys.stdlib_module_names
        return top in self._own_packages and not is_ours and top in file

    def _parts_of(self, value: Any) -> Iterable[object]:
        """List what stands for a value that is neither plain data nor a user's code."""
        kind = type(value)
        if kind in (tuple, list):
            return [kind.__name__, *value]
        if kind in (dict, MappingProxyType):
            return ["dict", *(part for pair in value.items() for part in pair)]
        if kind in (set, frozenset):
            return ["set", *sorted(map(self._text_of, value))]
        if kind is CodeType:
            return _parts_of_code(value)
        if any(value is each for each in _REFLECTION):
            return [self._unknown()]
        if isinstance(value, FunctionType | type | ModuleType):
            return self._parts_of_library_code(value)
        if isinstance(value, Parameterised):
            return [dict(self._fields_of(value))]
        if isinstance(value, Enum):
            return [kind, value.name, value.value]
        if kind is _CACHED_FUNCTION:  # what it holds from earlier calls cannot be read
            self.found.is_complete &= not value.cache_info().currsize
        return _wrapped_by(value) or self._parts_of_object(value)

    def _parts_of_library_code(self, code: FunctionType | type | ModuleType) -> list[object]:
        self.found.libraries.add(package(code))
        if isinstance(code, ModuleType):
            return [code.__name__]
        parts: list[object] = [code.__module__, code.__qualname__]
        if isinstance(code, FunctionType) and not _can_be_imported(code):  # a wrapper, perhaps
            parts += [cell.cell_contents for cell in code.__closure__ or ()]
            parts.append(code.__defaults__)
        return parts

    def _parts_of_object(self, value: Any) -> Iterable[object]:
        """Take an object apart as pickle does, which also reaches the state of a library's."""
        kind = type(value)
        is_users = self._is_users(kind)
        if not is_users and hasattr(kind, "__dlpack__") and not isinstance(value, np.ndarray):
            # A tensor's pickle holds its address.
            return [kind, np.from_dlpack(value.detach() if hasattr(kind, "detach") else value)]
        reducer = copyreg.dispatch_table.get(kind)
        reduced = reducer(value) if reducer else value.__reduce_ex__(4)
        if isinstance(reduced, str):
            return [kind, package(value), reduced]
        parts = [list(each) if inspect.isgenerator(each) else each for each in reduced[:3]]
        parts += [list(items or ()) for items in reduced[3:5]]
        if is_users:  # its `__getstate__` may leave something out
            return [*parts, getattr(value, "__dict__", None)]
        self._library_depth += 1  # a fitted model keeps a generator that it no longer uses
        try:
            return list(map(self._text_of, parts))
        finally:
            self._library_depth -= 1


def _parts_of_code(code: CodeType) -> list[object]:
    """Omit the file name and line numbers, which a comment or a move would change."""
    counts = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount
    names = code.co_names, code.co_varnames, code.co_freevars
    return [code.co_code, code.co_exceptiontable, counts, names, code.co_consts]


def _wrapped_by(value: Any) -> list[object]:
    """List the functions inside a method, a descriptor or a decorator's wrapper, if it is one."""
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, staticmethod | classmethod):
        return [type(value), value.__func__]
    if isinstance(value, property):
        return [value.fget, value.fset]
    if isinstance(value, cached_property):
        return [value.func]
    if package(type(value)) in ("functools", "numba", "jaxlib"):
        wrapped = getattr(value, "__wrapped__", None)
        return [type(value).__name__, wrapped] if wrapped else []
    return []


def _is_bookkeeping(name: str, member: object) -> bool:
    """Say whether Python keeps a member for itself, as it does `__doc__` and `__slotnames__`."""
    if name.startswith("__annotate") or name == "_abc_impl":
        return True
    is_special = name.startswith("__") and name.endswith("__")
    return is_special and not isinstance(member, FunctionType | staticmethod | classmethod)


def _can_be_imported(code: FunctionType | type) -> bool:
    found: object = sys.modules.get(code.__module__)
    for name in code.__qualname__.split("."):
        found = getattr(found, name, None)
    is_written_in_c = isinstance(code, type) and not code.__flags__ & _HEAP_TYPE
    return found is code or is_written_in_c


_HEAP_TYPE = 1 << 9


def _file_of_package(module: ModuleType) -> str:
    """Stand in for the file of a module that has none."""
    if module.__name__ == "__main__" or module.__name__ not in sys.modules:
        return module.__name__
    return next(iter(vars(module).get("__path__", ())), "<built-in>")
