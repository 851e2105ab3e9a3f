"""The modules beside a user's file. Each time that the file is loaded, it gets its own.

They are in `sys.modules` only while they are being imported. So two folders may each have a
`helpers`, an edit is seen at the next load, and they travel to other processes by value.
"""

import builtins
import gc
import importlib.util
import linecache
import sys
import threading
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any
from weakref import WeakSet

from cfsim.compiler.bytecode import imported_names, nested_code
from cfsim.tracebacks import is_library_file

Names = Mapping[str, Any]

_lock = threading.RLock()
_in_use: WeakSet["Neighbours"] = WeakSet()


class Neighbours:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._subfolders: list[str] = []  # which its files have put on Python's path
        self.modules: dict[str, ModuleType] = {}
        self._is_here: dict[str, bool] = {}
        self._imported: dict[tuple[object, ...], ModuleType] = {}
        _in_use.add(self)

    def __reduce__(self) -> tuple[object, ...]:
        return (
            Neighbours,
            (self.folder,),
            {"modules": self.modules, "_subfolders": self._subfolders},
        )

    @property
    def _path(self) -> list[str]:
        return [str(self.folder), *self._subfolders]

    def has(self, name: str) -> bool:
        top = name.partition(".")[0]
        if top not in self._is_here:
            self._is_here[top] = top in self.modules or _is_module_in(self._path, top)
        return self._is_here[top]

    def are_imported_by(self, code: CodeType) -> bool:
        return any(name.startswith(".") or self.has(name) for name in imported_names(code))

    @contextmanager
    def importable(self) -> Iterator[None]:
        """Let Python's imports find these modules, and no others of the same names."""
        with _lock:
            _Strays.start_afresh()
            hidden = self._taken_from_python()
            sys.modules.update(self.modules)
            sys.meta_path.insert(0, self)
            path = list(sys.path)
            try:
                yield
            finally:
                sys.meta_path.remove(self)
                self._take_subfolders([entry for entry in sys.path if entry not in path])
                self.modules |= self._taken_from_python()
                sys.modules.update(hidden)

    def _take_subfolders(self, entries: list[str]) -> None:
        for entry in entries:
            folder = Path(entry).resolve()
            if folder.is_relative_to(self.folder) and not is_library_file(str(folder)):
                sys.path.remove(entry)
                self._subfolders.append(str(folder))
                self._is_here.clear()

    def _taken_from_python(self) -> dict[str, ModuleType]:
        here = [name for name, module in sys.modules.copy().items() if not _is_library(module)]
        return {name: sys.modules.pop(name) for name in here if self.has(name)}

    def find_spec(
        self, name: str, path: Sequence[str] | None, _target: object = None
    ) -> ModuleSpec | None:
        """Act as one of Python's finders."""
        spec = PathFinder.find_spec(name, path or self._path) if self.has(name) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = NeighbourLoader(name, spec.loader.path, self)
        return spec

    def import_(
        self,
        name: str,
        outer: Names | None = None,
        inner: Names | None = None,
        members: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        """Stand in for `__import__`."""
        if not (level or self.has(name)):
            return __import__(name, outer, inner, members, level)
        key = name, tuple(members or ()), level, outer and outer.get("__package__")
        if key not in self._imported:
            is_importable = sys.meta_path[0] is self
            with _lock if is_importable else self.importable():
                self._imported[key] = __import__(name, outer, inner, members, level)
        return self._imported[key]


class OwnBuiltins(dict[str, object]):
    """Python's builtins, for a module whose functions import its neighbours."""

    def __init__(self, neighbours: Neighbours) -> None:
        super().__init__(__build_class__=builtins.__build_class__)
        self.serve(neighbours)

    def serve(self, neighbours: Neighbours) -> None:
        self.neighbours = neighbours
        self["__import__"] = neighbours.import_

    def __missing__(self, name: str) -> object:
        return vars(builtins)[name]


class NeighbourLoader(SourceFileLoader):
    """Runs a file's text, and never its cached bytecode, which misses a quick edit."""

    def __init__(self, name: str, path: str, neighbours: Neighbours) -> None:
        super().__init__(name, path)
        self.neighbours = neighbours

    def exec_module(self, module: ModuleType) -> None:
        self.run(importlib.util.decode_source(self.get_data(self.path)), module)

    def run(self, source: str, module: ModuleType) -> None:
        linecache.cache[self.path] = len(source), None, source.splitlines(True), self.path
        code = compile(source, self.path, "exec", dont_inherit=True)
        _, *functions = nested_code(code)
        if any(
            map(self.neighbours.are_imported_by, functions)
        ):  # Python's own builtins are quicker
            vars(module)["__builtins__"] = OwnBuiltins(self.neighbours)
        exec(code, vars(module))


def loaded_module(name: str, importer: Names) -> ModuleType | None:
    """Give what a function would get by importing `name`, if that is loaded already."""
    if name.startswith("."):
        name = importlib.util.resolve_name(name, importer.get("__package__") or "__main__")
    own = importer.get("__builtins__")
    if isinstance(own, OwnBuiltins) and own.neighbours.has(name):
        return own.neighbours.modules.get(name)
    return sys.modules.get(name)


class _Strays:
    """Python's last finder. It serves `pickle` and `import_module` when a strategy calls them.

    Python then keeps the module under its bare name, so only one folder may have that name.
    """

    names: set[str] = set()  # noqa: RUF012

    @classmethod
    def start_afresh(cls) -> None:
        while cls.names:
            sys.modules.pop(cls.names.pop(), None)
        if cls not in sys.meta_path:
            sys.meta_path.append(cls)

    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None, _target: object = None
    ) -> ModuleSpec | None:
        loaders = (frame.f_globals.get("__loader__") for frame, _ in traceback.walk_stack(None))
        own = next((each.neighbours for each in loaders if isinstance(each, NeighbourLoader)), None)
        if own is None or not own.has(name):
            return None
        gc.collect()  # so that only the folders which are in use count
        if any(other.folder != own.folder and other.has(name) for other in _in_use):
            raise ImportError(
                f"two strategies' folders have a module {name}. Rename one, or load what is "
                "needed at the top of the file"
            )
        cls.names.add(name)
        return own.find_spec(name, path)


def _is_module_in(path: list[str], name: str) -> bool:
    if name in ("cfsim", "__main__") or (name in sys.modules and _is_library(sys.modules[name])):
        return False
    spec = PathFinder.find_spec(name, path)
    if spec is None or spec.has_location:
        return spec is not None
    # As in Python, a folder without an `__init__.py` gives way to a module anywhere else.
    elsewhere = PathFinder.find_spec(name)
    return name not in sys.stdlib_module_names and not (elsewhere and elsewhere.has_location)


def _is_library(module: object) -> bool:
    if not issubclass(type(module), ModuleType):
        return True
    names = object.__getattribute__(module, "__dict__")  # which does not trigger a lazy import
    file = names.get("__file__")
    return is_library_file(file) if file else "__path__" not in names
