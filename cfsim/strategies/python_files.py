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


def load_module(path: Path) -> ModuleType:
    source, path = _source(path), path.expanduser().resolve()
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
    before, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.modules[module.__name__], sys.dont_write_bytecode = module, True
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    linecache.checkcache()
    try:
        yield
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        sys.path.remove(str(folder))
        if str(folder) not in sys.path:
            sys.path.append(str(folder))  # for imports inside functions
        for name in set(sys.modules) - before:
            if name == module.__name__ or _is_neighbour(name, folder):
                del sys.modules[name]


def _is_neighbour(name: str, folder: Path) -> bool:
    top, file = name.partition(".")[0], getattr(sys.modules[name], "__file__", None)
    if top == "cfsim" or not (file or (folder / top).is_dir()):
        return False
    return not file or Path(file) == folder / f"{top}.py" or (folder / top) in Path(file).parents


def _failure(error: BaseException, path: Path) -> str:
    if isinstance(error, SyntaxError):
        return f"{Path(error.filename or path).name}, line {error.lineno}: {error.msg}."
    frames = traceback.extract_tb(error.__traceback__)
    line = next((f.lineno for f in reversed(frames) if f.filename == str(path)), 1)
    cause = str(error) if isinstance(error, CfsimError) else f"{type(error).__name__}: {error}"
    return f"{path.name}, line {line}: {' '.join(cause.split()).rstrip('.')}."
