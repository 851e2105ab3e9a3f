"""Hashes that are equal only if a strategy is surely unchanged."""

import ast
import hashlib
import importlib.util
import linecache
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from cfsim.compiler.bytecode import imported_names
from cfsim.files.documents import checksum
from cfsim.strategies.users_code.contents import Contents
from cfsim.tracebacks import is_library_file
from cfsim.version import __version__


class Fingerprint(msgspec.Struct):
    contents: str
    """The hash of the code that it can reach, and of the values that this code reads."""
    syntax: str
    """The hash of the syntax trees of its files or cells, and of local modules that they import."""
    data_files: str
    """The hash of the files that it was seen to read as it played."""
    software: str
    """The hash of the versions of Python, cfsim and the libraries that it uses."""


def fingerprint_of(contents: Contents, data_files: Iterable[str]) -> Fingerprint | None:
    """Hash a strategy's contents, or return None if some of them cannot be read."""
    if contents.digest is None:
        return None
    versions = {
        name: str(getattr(sys.modules.get(name), "__version__", "")) for name in contents.libraries
    }
    return Fingerprint(
        contents=contents.digest,
        syntax=checksum(sorted(_syntax_trees(contents))),
        data_files=checksum(sorted(map(digest_of_file, data_files))),
        software=checksum([sys.version_info[:3], __version__, versions]),
    )


def _syntax_trees(contents: Contents) -> Iterator[str]:
    waiting = {function.__code__.co_filename for function in contents.functions}
    for function in contents.functions:
        waiting.update(_files_on_the_path(imported_names(function.__code__)))
    done: set[str] = set()
    while waiting:
        file = waiting.pop()
        done.add(file)
        tree = _tree_of(file)
        yield ast.dump(tree)
        waiting |= set(map(str, _neighbours_imported(tree, Path(file).parent))) - done


def _tree_of(file: str) -> ast.Module:
    linecache.checkcache(file)
    text = "".join(linecache.getlines(file))
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError):
        return ast.Module([ast.Expr(ast.Constant(text))], [])


def _files_on_the_path(names: Iterable[str]) -> Iterator[str]:
    """Find the user's own modules among some that functions import, which may not be loaded yet."""
    for name in names:
        with suppress(ImportError, ValueError):
            spec = importlib.util.find_spec(name.partition(".")[0])
            if spec and spec.has_location and spec.origin and not is_library_file(spec.origin):
                yield spec.origin


def _neighbours_imported(tree: ast.Module, folder: Path) -> Iterator[Path]:
    for node in ast.walk(tree):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        names = [alias.name for alias in node.names]
        if isinstance(node, ast.ImportFrom) and node.module:
            names = [node.module]
        for top in {name.partition(".")[0] for name in names} - {"cfsim", "*"}:
            yield from folder.glob(f"{top}.py")
            yield from (folder / top).rglob("*.py")


def digest_of_file(path: str) -> str:
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""
