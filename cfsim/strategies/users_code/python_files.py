"""Loading a user's Python file, afresh each time, so that old code never runs."""

import importlib.util
import sys
import traceback
from pathlib import Path
from types import ModuleType

from cfsim.errors import CfsimError
from cfsim.files.text import read_bytes
from cfsim.strategies.users_code.neighbours import NeighbourLoader, Neighbours


def load_module(path: Path) -> ModuleType:
    """Run a user's file as a module that Python does not keep."""
    source = _source(path)
    path = path.expanduser().resolve()
    module = ModuleType(f"_cfsim_file_{path.stem}")
    loader = NeighbourLoader(module.__name__, str(path), Neighbours(path.parent))
    vars(module).update(__file__=str(path), __loader__=loader)
    importlib.invalidate_caches()
    sys.modules[module.__name__] = module  # where `dataclass` looks for it
    try:
        with loader.neighbours.importable():
            loader.run(source, module)
    except (Exception, SystemExit) as error:
        raise CfsimError(f"{_failure(error, path)} Fix the file and run again.") from error
    finally:
        sys.modules.pop(module.__name__, None)
    return module


def _source(path: Path) -> str:
    try:
        return importlib.util.decode_source(read_bytes(path))
    except (SyntaxError, UnicodeError) as error:
        raise CfsimError(f"Python cannot read {path}: {error}. Save it as UTF-8.") from None


def _failure(error: BaseException, path: Path) -> str:
    if isinstance(error, SyntaxError):
        return f"{Path(error.filename or path).name}, line {error.lineno or 1}: {error.msg}."
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    line = lines[-1] if lines else 1
    cause = str(error) if isinstance(error, CfsimError) else f"{type(error).__name__}: {error}"
    on_one_line = " ".join(cause.split())
    return f"{path.name}, line {line}: {on_one_line.rstrip('.:')}."
