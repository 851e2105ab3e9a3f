"""Where a value comes from: the user, Python or a library; and whether it is random."""

import random
import sys
from pathlib import Path
from types import ModuleType

from cfsim.tracebacks import PACKAGE_FOLDERS, standard_folder

_NUMERIC_MODULES = {"math", "cmath", "operator", "numpy", "numba"}
_RANDOM_MODULES = ("random", "_random", "secrets", "numpy.random")


def is_library(value: object) -> bool:
    """Return whether a function or class is Python's or a numeric library's, and not to be read."""
    top = str(getattr(value, "__module__", "")).partition(".")[0]
    if top in {*_NUMERIC_MODULES, "builtins", "scipy", "pandas", "sklearn", "torch"}:
        return True
    # A user's file may be named like a standard module, so the folder has to agree.
    file = getattr(sys.modules.get(top), "__file__", None) or standard_folder()
    own_file = getattr(getattr(value, "__code__", None), "co_filename", file)
    standard = own_file.startswith((standard_folder(), "<frozen"))
    return top in sys.stdlib_module_names and standard


def home(value: object) -> str:
    """Name the module that a value comes from. For a method, that of its object's class."""
    if isinstance(value, ModuleType):
        return value.__name__
    owner = getattr(value, "__self__", None)
    if owner is not None and not isinstance(owner, ModuleType):
        return type(owner).__module__
    return str(getattr(value, "__module__", None) or type(value).__module__)


def package(value: object) -> str:
    return home(value).partition(".")[0]


def is_installed(value: object) -> bool:
    """Return whether a value comes from an installed package, and not from the user's files."""
    file = getattr(sys.modules.get(package(value)), "__file__", None) or ""
    return not PACKAGE_FOLDERS.isdisjoint(Path(file).parts)


def is_random(value: object) -> bool:
    """Return whether a value is a source of randomness other than the view."""
    in_module = f"{home(value)}.".startswith(tuple(f"{name}." for name in _RANDOM_MODULES))
    return in_module or isinstance(value, random.Random)
