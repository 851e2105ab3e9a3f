"""What can be read of a strategy: its code, the plain values that it reads, and its habits.

No walk over Python's objects finds all that a function depends on. So a survey can show that a
strategy has changed, but never that it has not: only playing it shows that.
"""

import dis
import hashlib
import inspect
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import NamedTuple

import numpy as np

from cfsim.compiler.bytecode import nested_code, outside_values, place
from cfsim.compiler.origins import RANDOM_MODULES, is_installed, is_library, is_random, package
from cfsim.compiler.parameterised import Parameterised

# These give away numpy's or scipy's chance even where the module is imported inside a function.
_NUMPY_DRAWS = {"default_rng", "rand", "randn", "randint", "random_sample", "rvs"}
_READS_MEMBER = ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")
_WAITING_NAMES = {"input", "breakpoint", "set_trace"}
_HASHING_NAMES = {"hash", "id", "set", "frozenset"}
_NOT_PLAY = ("__annotate", "__repr__", "__hash__")  # methods that Python often writes itself
_DEEPEST_DATA = 20
_LONGEST_CHAIN = 150  # of objects that lead to each other; more would exhaust Python's stack


class Code(NamedTuple):
    name: str
    text: str


class Value(NamedTuple):
    name: str
    text: str


@dataclass
class Survey:
    code: list[Code] = field(default_factory=list)
    values: list[Value] = field(default_factory=list)
    randomness: str = ""
    """The first use of a random generator, in words."""
    prints: bool = False
    waits_for_a_person: bool = False
    """Whether it reads the keyboard, or stops for a debugger."""
    hashes: bool = False
    """Whether it uses sets or `hash`, whose order Python varies from process to process."""

    def note_value(self, name: str, value: object) -> bool:
        """Note a value if it is plain data, and say whether it was."""
        text = plain_text(value)
        if text is None:
            return False
        self.values.append(Value(name, text))
        self.hashes |= "set(" in text
        return True

    def include(self, other: "Survey") -> None:
        """Add a strategy that this one builds on. Its code counts as a value of this one."""
        self.values += [Value(f"base: {name}", repr(text)) for name, text in other.code]
        self.values += [Value(f"base: {name}", text) for name, text in other.values]
        self.prints |= other.prints
        self.waits_for_a_person |= other.waits_for_a_person
        self.hashes |= other.hashes


def survey_of(definition: object, **beside: object) -> Survey:
    """Survey a function, a class or an instance, and any named values `beside` it."""
    walk = _Walk(package(definition))
    if isinstance(definition, FunctionType):
        walk.visit_function(definition)
    else:
        walk.visit(getattr(definition, "__name__", "it"), definition, "")
    for name, value in beside.items():
        walk.visit(name, value, "")
    return walk.found


class _Walk:
    def __init__(self, own_package: str) -> None:
        self.found = Survey()
        self._own_packages = {own_package}
        self._seen: dict[int, object] = {}  # kept alive, so that each id stays its own
        self._depth = 0

    def visit(self, name: str, value: object, where: str) -> None:
        if self._depth >= _LONGEST_CHAIN:
            return
        self._depth += 1
        if not _fails_on_missing_attributes(value):
            self._visit_value(name, value, where)
        elif isinstance(value, dict) and self._is_first_sight(value):
            self._visit_value(name, dict(value), where)
        self._depth -= 1

    def _is_first_sight(self, value: object) -> bool:
        if id(value) in self._seen:
            return False
        self._seen[id(value)] = value
        return True

    def _visit_value(self, name: str, value: object, where: str) -> None:
        self.found.prints |= value is print
        if is_random(value):
            self._note_randomness(name, where)
        if self.found.note_value(name, value):
            return
        if isinstance(value, Parameterised):
            self.found.values.append(Value(name, f"{value.name} {_shown(value.params)}"))
        if self._is_first_sight(value):
            in_python = getattr(value, "py_func", value)  # what numba compiled
            self._visit_object(name, in_python, where)

    def _visit_object(self, name: str, value: object, where: str) -> None:
        if isinstance(value, Parameterised) and value.definition:
            self._own_packages.add(package(value.definition))
            self.visit(name, value.definition, where)
        elif self._is_somebody_elses(value):
            return
        elif isinstance(value, FunctionType) and not is_library(value):
            self.visit_function(value)
        elif isinstance(value, Mapping):
            for key, item in value.items():
                self.visit(f"{name}[{key!r}]", item, where)
        elif isinstance(value, tuple | list):
            for index, item in enumerate(value):
                self.visit(f"{name}[{index}]", item, where)
        elif isinstance(value, SimpleNamespace):
            self.visit(name, vars(value), where)
        elif isinstance(value, partial):
            self.visit(name, (value.func, value.args, value.keywords), where)
        elif inspect.ismethod(value):
            self.visit(name, value.__self__, where)
        elif inspect.isclass(value):
            self._visit_class(value, where)
        elif wrapped := getattr(value, "__wrapped__", None):
            self.visit(name, wrapped, where)
        elif not isinstance(value, ModuleType) and not is_library(type(value)):
            self._visit_instance(name, value, where)

    def _is_somebody_elses(self, value: object) -> bool:
        if package(value) == "cfsim":
            return True
        return is_installed(value) and package(value) not in self._own_packages

    def _visit_class(self, kind: type, where: str) -> None:
        for base in kind.__mro__:
            if is_library(base) or self._is_somebody_elses(base):
                continue
            for key, stored in vars(base).items():
                member = getattr(stored, "__func__", None) or getattr(stored, "fget", stored)
                is_method = isinstance(member, FunctionType) and not key.startswith(_NOT_PLAY)
                if is_method or not key.startswith("_"):
                    self.visit(f"{base.__name__}.{key}", member, where)

    def _visit_instance(self, name: str, instance: object, where: str) -> None:
        self.visit(type(instance).__name__, type(instance), where)
        slots = {key: getattr(instance, key, None) for key in getattr(instance, "__slots__", ())}
        for key, item in (getattr(instance, "__dict__", {}) | slots).items():
            self.visit(f"{name}.{key}", item, where)

    def visit_function(self, function: FunctionType) -> None:
        with suppress(OSError, SyntaxError):  # it has no source file
            self.found.code.append(Code(function.__name__, inspect.getsource(function).rstrip()))
        defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
        self.visit(f"{function.__name__} defaults", defaults, place(function.__code__))
        for name, value, where in outside_values(function):
            self.visit(name, value, where)
        for code in nested_code(function.__code__):
            self._visit_instructions(code)

    def _visit_instructions(self, code: CodeType) -> None:
        steps = list(dis.get_instructions(code))
        self.found.waits_for_a_person |= not _WAITING_NAMES.isdisjoint(code.co_names)
        self.found.hashes |= _makes_a_set(steps) or not _HASHING_NAMES.isdisjoint(code.co_names)
        arguments = code.co_varnames[: code.co_argcount]
        imports_numpy = any(
            step.opname == "IMPORT_NAME" and step.argval == "numpy" for step in steps
        )
        for before, step in pairwise(steps):
            is_of_argument = step.opname != "IMPORT_FROM" and before.argval in arguments
            if imports_numpy and step.argval == "random" and not is_of_argument:
                self._note_randomness("numpy.random", place(code, step))
            imports_chance = step.opname == "IMPORT_NAME" and step.argval in RANDOM_MODULES
            draws = step.opname in _READS_MEMBER and step.argval in _NUMPY_DRAWS
            if imports_chance or draws:
                self._note_randomness(step.argval, place(code, step))

    def _note_randomness(self, name: str, where: str) -> None:
        if not self.found.randomness:
            self.found.randomness = f"{name} ({where})"


def _fails_on_missing_attributes(value: object) -> bool:
    """Say whether it raises the wrong error, as a dict does whose keys serve as attributes."""
    if not hasattr(type(value), "__getattr__"):
        return False
    try:
        hasattr(value, "__self__")
    except Exception:
        return True
    return False


def _makes_a_set(steps: list[dis.Instruction]) -> bool:
    return any(step.opname == "BUILD_SET" or type(step.argval) is frozenset for step in steps)


def _shown(params: Mapping[str, object]) -> dict[str, object]:
    """Keep the parameters that are plain data, since the text of others varies by process."""
    return {name: value for name, value in params.items() if plain_text(value) is not None}


def plain_text(value: object, depth: int = 0) -> str | None:
    """Give a value that is only data as exact text, and anything else as None."""
    if value is None or isinstance(value, float | str | bytes | range):
        return repr(value)
    if isinstance(value, int):
        try:
            return repr(value)
        except ValueError:  # an int of thousands of digits
            return f"{value:#x}"
    if isinstance(value, np.ndarray | np.generic) and type(value).__module__ == "numpy":
        if value.dtype.hasobject:
            return None
        digest = hashlib.sha256(value.tobytes()).hexdigest()
        return f"array({value.shape}, {value.dtype}, {digest})"
    if type(value) not in (tuple, list, dict, set, frozenset) or depth > _DEEPEST_DATA:
        return None
    assert isinstance(value, tuple | list | dict | set | frozenset)
    items = value.items() if isinstance(value, dict) else value
    parts = []
    for item in items:
        part = plain_text(item, depth + 1)
        if part is None:
            return None
        parts.append(part)
    if isinstance(value, set | frozenset):
        parts.sort()
    return f"{type(value).__name__}({', '.join(parts)})"
