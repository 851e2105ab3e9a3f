"""Everything that a strategy's code can reach: its helpers, and the values that they read.

That tells when it has changed, and whether it draws on chance. Stored runs know a strategy by this
text, so for anything that release 1 took as a strategy, it must stay as it is.
"""

import dis
import hashlib
import inspect
import pickle
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from cfsim.compiler.bytecode import instructions_of, nested_code, outside_values, place, source_of
from cfsim.compiler.origins import (
    RANDOM_MODULES,
    home,
    is_installed,
    is_library,
    is_numeric_tool,
    is_random,
    package,
)

_NUMERIC_MODULES = {
    *("cfsim.features", "cfsim.game.tiles", "cfsim.strategies.weights"),
    *(f"cfsim.strategies.builtin.{name}" for name in ("basic", "tips", "expert", "ladder")),
}
# These give away numpy's or scipy's chance even where the module is imported inside a function.
_NUMPY_DRAWS = {"default_rng", "rand", "randn", "randint", "random_sample", "rvs"}
_READS_MEMBER = ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")


class Parameterised:
    """A strategy, as far as code that builds on it is concerned."""

    name: str
    arity = 0
    """How many of a view and a move its definition takes, if it can be called with them."""
    definition: Any = None
    """The function or class that it was made of, if any."""

    @property
    def params(self) -> Mapping[str, Any]:
        raise NotImplementedError


@dataclass
class Dependencies:
    randomness: str = ""
    """The first use of a random generator, in words."""
    talks: bool = False
    """Whether it prints, or stops for a debugger."""
    _is_beyond_numbers: bool = False
    _own_packages: set[str] = field(default_factory=set)
    _texts: list[str] = field(default_factory=list)
    _codes: list[bytes] = field(default_factory=list)
    _seen: dict[int, Any] = field(default_factory=dict)

    @property
    def text(self) -> str:
        """The source of every function, and every value. The same in any process."""
        return "\n".join(dict.fromkeys(self._texts))

    @property
    def fingerprint(self) -> str:
        """Covers the code that will run, even if its file has been edited since."""
        return hashlib.sha256(b"".join([self.text.encode(), *self._codes])).hexdigest()

    def visit(self, name: str, value: Any, where: str) -> None:
        self.talks |= value is print or value is breakpoint or value is input
        if is_random(value):
            self.randomness = self.randomness or f"{name} ({where})"
        if (text := _plain_text(value)) is not None:
            self._texts.append(f"{name} = {text}")
            return
        if isinstance(value, Parameterised):
            self._texts.append(f"{name} = {value.name} {dict(value.params)}")
        if id(value) not in self._seen:
            self._seen[id(value)] = name, value  # kept alive, so that its id stays its own
            self._visit_object(name, value, where)
        elif (first := self._seen[id(value)][0]) != name:
            self._texts.append(f"{name} is {first}")

    def _visit_object(self, name: str, value: Any, where: str) -> None:
        value = getattr(value, "py_func", value)
        if isinstance(value, Parameterised) and value.definition:
            self._own_packages.add(package(value.definition))
            self.visit(name, value.definition, where)
        elif package(value) == "cfsim":
            # Known by name alone, so that a stored strategy's hash outlives a release.
            self._texts.append(f"{name} is cfsim's {getattr(value, '__name__', '')}")
            if home(value) not in _NUMERIC_MODULES:
                self._is_beyond_numbers = True
        elif (
            self._is_beyond_numbers
            and is_installed(value)
            and package(value) not in self._own_packages
        ):
            # Other people's packages can reach everything.
            self._visit_foreign(name, value)
        elif isinstance(value, FunctionType) and not is_library(value):
            self._visit_function(value)
        elif isinstance(value, tuple):
            for index, item in enumerate(value):
                self.visit(f"{name}[{index}]", item, where)
        elif is_numeric_tool(name, value):
            self._visit_foreign(name, value)
        else:
            self._is_beyond_numbers = True
            self._visit_opaque(name, value, where)

    def _visit_opaque(self, name: str, value: Any, where: str) -> None:
        if isinstance(value, Mapping | list):
            for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
                self.visit(f"{name}[{key!r}]", item, where)
        elif isinstance(value, SimpleNamespace):
            self.visit(name, vars(value), where)
        elif isinstance(value, partial):
            self.visit(name, (value.func, value.args, value.keywords), where)
        elif inspect.ismethod(value):
            self.visit(name, value.__self__, where)
        elif inspect.isclass(value) and not is_library(value):
            for kind in value.__mro__:
                self._visit_members(kind, where)
        elif wrapped := getattr(value, "__wrapped__", None):
            self.visit(name, wrapped, where)
        elif not isinstance(value, ModuleType) and not is_library(type(value)):
            self.visit(type(value).__name__, type(value), where)
            slots = {key: getattr(value, key, None) for key in getattr(value, "__slots__", ())}
            for key, item in (getattr(value, "__dict__", {}) | slots).items():
                self.visit(f"{name}.{key}", item, where)
        else:
            self._visit_foreign(name, value)

    def _visit_foreign(self, name: str, value: Any) -> None:
        """A library's function is known by its name, and its object by its pickled contents."""
        if isinstance(known := getattr(value, "__name__", None), str):
            self._texts.append(f"{name} is {package(value)}'s {known}")
            return
        try:
            contents = hashlib.sha256(pickle.dumps(value, 4)).hexdigest()
        except Exception:  # files, locks and the like
            contents = "unknown"
        self._texts.append(f"{name} = {type(value).__name__}({contents})")

    def _visit_members(self, kind: type, where: str) -> None:
        for key, member in ({} if is_library(kind) else vars(kind)).items():
            member = getattr(member, "__func__", None) or getattr(member, "fget", member)
            if isinstance(member, FunctionType) or not key.startswith("_"):
                self.visit(f"{kind.__name__}.{key}", member, where)

    def _visit_function(self, function: FunctionType) -> None:
        self._texts.append(source_of(function))
        self._codes.append(instructions_of(function.__code__))
        where = place(function.__code__)
        defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
        self.visit(f"{function.__name__} defaults", defaults, where)
        for name, value, where in outside_values(function):
            self.visit(name, value, where)
        for code in nested_code(function.__code__):
            self._visit_instructions(code, function.__code__.co_freevars)

    def _visit_instructions(self, code: CodeType, shared: tuple[str, ...]) -> None:
        steps, arguments = list(dis.get_instructions(code)), code.co_varnames[: code.co_argcount]
        imports_numpy = any(s.opname == "IMPORT_NAME" and s.argval == "numpy" for s in steps)
        for before, step in pairwise(steps):
            where = place(code, step)
            is_views = step.opname != "IMPORT_FROM" and before.argval in arguments
            if imports_numpy and step.argval == "random" and not is_views:
                self.randomness = self.randomness or f"numpy.random ({where})"
            if step.opname == "IMPORT_NAME":
                self._is_beyond_numbers = True
                if step.argval in RANDOM_MODULES:
                    self.randomness = self.randomness or f"{step.argval} ({where})"
            elif step.opname in _READS_MEMBER and step.argval in _NUMPY_DRAWS:
                self.randomness = self.randomness or f"{step.argval} ({where})"
            elif (
                step.opname == "STORE_GLOBAL"
                or (step.opname == "STORE_DEREF" and step.argval in shared)
                or step.opname == "STORE_ATTR"
            ):
                self._is_beyond_numbers = True


def survey(definition: Any) -> Dependencies:
    found = Dependencies(_own_packages={package(definition)})
    if isinstance(definition, FunctionType):
        found._visit_function(definition)
    else:
        found.visit(getattr(definition, "__name__", "it"), definition, "")
        if inspect.ismethod(definition):
            found.visit("its method", definition.__func__, "")
    return found


def _plain_text(value: Any) -> str | None:
    """A value that is only data, as text; None for anything else."""
    if value is None or isinstance(value, int | float | str | bytes | range):
        return repr(value)
    if (
        type(value).__module__ == "numpy"
        and hasattr(value, "tobytes")
        and not value.dtype.hasobject
    ):
        return f"array({value.shape}, {value.dtype}, {hashlib.sha256(value.tobytes()).hexdigest()})"
    if type(value) not in (tuple, list, dict, set, frozenset):
        return None
    parts = [_plain_text(item) for item in (value.items() if isinstance(value, dict) else value)]
    if None in parts:
        return None
    ordered = sorted(map(str, parts)) if isinstance(value, set | frozenset) else map(str, parts)
    return f"{type(value).__name__}({', '.join(ordered)})"
