"""Loading a user's Python file, afresh each time, so that old code never runs."""

import importlib.util
import linecache
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from cfsim.errors import CfsimError
from cfsim.files.text import read_bytes

_opened_folders: dict[Path, set[str]] = {}
"""The folders that cfsim put on Python's path, each with the modules that were loaded by then."""


def load_module(path: Path) -> ModuleType:
    """Run a user's file as a module that Python does not keep."""
    source = _source(path)
    path = path.expanduser().resolve()
    module = ModuleType(f"_cfsim_file_{path.stem}")
    module.__file__ = str(path)
    try:
        with _importing_from(path.parent, module):
            linecache.cache[str(path)] = len(source), None, source.splitlines(True), str(path)
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise CfsimError(f"{_failure(error, path)} Mend the file and run again.") from error
    return module


def _source(path: Path) -> str:
    try:
        return importlib.util.decode_source(read_bytes(path))
    except (SyntaxError, UnicodeError) as error:
        raise CfsimError(f"Python cannot read {path}: {error}. Save it as UTF-8.") from None


@contextmanager
def _importing_from(folder: Path, module: ModuleType) -> Iterator[None]:
    """Let the file import its neighbours, and forget them afterwards.

    Forgotten modules are read again next time, and travel to a cluster by value.
    """
    for opened, earlier in _opened_folders.items():
        _forget(earlier, opened)  # what functions imported as they played
        earlier.update(sys.modules)
    before = set(sys.modules)
    wrote_bytecode = sys.dont_write_bytecode
    sys.modules[module.__name__] = module
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    linecache.checkcache()
    try:
        yield
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        sys.path.remove(str(folder))
        _keep_open(folder, before)
        sys.modules.pop(module.__name__, None)
        _forget(before, folder)


def _keep_open(folder: Path, modules: set[str]) -> None:
    """Serve imports inside functions: after Python's own path, but before earlier folders."""
    if str(folder) in sys.path and folder not in _opened_folders:
        return
    _opened_folders.pop(folder, None)
    _opened_folders[folder] = set(modules)
    ours = [str(each) for each in reversed(_opened_folders)]
    sys.path[:] = [entry for entry in sys.path if entry not in ours] + ours


def _forget(before: set[str], folder: Path) -> None:
    for name in set(sys.modules) - before:
        if _is_neighbour(name, folder):
            del sys.modules[name]


def _is_neighbour(name: str, folder: Path) -> bool:
    top = name.partition(".")[0]
    file = getattr(sys.modules[name], "__file__", None)
    if top == "cfsim":
        return False
    if not file:  # a package with no __init__.py
        return (folder / top).is_dir()
    return Path(file) == folder / f"{top}.py" or (folder / top) in Path(file).parents


def _failure(error: BaseException, path: Path) -> str:
    if isinstance(error, SyntaxError):
        return f"{Path(error.filename or path).name}, line {error.lineno}: {error.msg}."
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    line = lines[-1] if lines else 1
    cause = str(error) if isinstance(error, CfsimError) else f"{type(error).__name__}: {error}"
    on_one_line = " ".join(cause.split())
    return f"{path.name}, line {line}: {on_one_line.rstrip('.')}."
