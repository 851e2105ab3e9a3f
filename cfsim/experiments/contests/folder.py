"""Finding the entrants in a folder. Files are read here, but never run."""

import ast
import os
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from cfsim.errors import CfsimError, printable
from cfsim.features import FEATURES
from cfsim.files.settings import read_toml
from cfsim.files.text import read_bytes
from cfsim.files.values import plain_name
from cfsim.game.rules import SETTINGS
from cfsim.storage.keepers import FINDING
from cfsim.storage.store import MANIFEST
from cfsim.strategies.builtin.catalogue import ALIASES, built_ins
from cfsim.strategies.lookup.finder import Strategies, separated
from cfsim.strategies.lookup.names import LONGEST_NAME
from cfsim.words import listed

_IGNORED = re.compile(r"\..*|__pycache__|__MACOSX|Thumbs\.db|desktop\.ini")
_NOT_ENTRANTS = re.compile(r"test_.*|.*_test|tests?|conftest|setup|_.*|node_modules|pyproject")
_HELPERS = re.compile(r"(.*_)?(helpers?|utils?|utilities|common|shared|lib|tools|constants|config)")
_MAIN_NAMES = "bot", "strategy", "main", "player", "__init__"
_STRATEGY_KEYS = {"command", "lines", "strategy", "weights", *FEATURES}
_MARKED = re.compile(r"@(\w+\.)?(batch_)?strategy\b|=\s*(cfsim\.)?(\w*strategy|card|keeping)\(")
_OTHER_LANGUAGES = re.compile(r"\.(js|mjs|ts|rb|lua|java|jar|c|cpp|go|rs)")
_ALMOST_ENTRANTS = {
    ".zip": "it is an archive. Unpack it into a subfolder",
    ".ipynb": "it is a notebook. Save its strategy in a .py file",
}


class Entry(NamedTuple):
    name: str
    address: str
    """Its strategy, as the command line would name it."""
    home: Path | None = None
    """The file or the subfolder that was handed in."""
    problem: str = ""
    """Why it cannot be loaded, if that is clear already."""
    may_be_a_helper: bool = False
    """Whether it is skipped, and not withdrawn, if it turns out to hold no strategy."""


class Skipped(msgspec.Struct):
    name: str
    reason: str


def folders_among(strategies: Strategies) -> list[Path | str]:
    """List a contest's folders and further entrants. The list is empty if there is no folder."""
    if isinstance(strategies, Mapping):
        return []
    given = strategies if isinstance(strategies, list | tuple) else [strategies]
    if not all(isinstance(item, str | os.PathLike) for item in given):
        return []
    # A folder's name may have a comma of its own.
    parts = [part for item in given for part in ([item] if _folder(item) else separated(item))]
    items = [_folder(part) or str(part) for part in parts]
    return items if any(isinstance(item, Path) for item in items) else []


def _folder(item: object) -> Path | None:
    """A built-in's name stands for the built-in, even where a folder has that name."""
    if isinstance(item, str) and plain_name(item) in ("", "all", *built_ins(), *ALIASES):
        return None
    path = Path(os.path.expanduser(str(item)))  # noqa: PTH111, since any text may be typed
    return path if os.path.isdir(path) else None  # noqa: PTH112


def entries_in(folder: Path, out: Path | None) -> tuple[list[Entry], list[Skipped]]:
    """List a folder's entrants, and what else it holds. `out` is the contest's own result."""
    paths = [path for path in _contents(folder) if not (out and path.resolve() == out.resolve())]
    files = [_File(path) for path in paths if not path.is_dir()]
    reasons = {file.path: _why_not_an_entrant(file, files) for file in files}
    main_files = {path: [path] for path, reason in reasons.items() if reason is None}
    for path in filter(Path.is_dir, paths):
        reasons[path] = _why_not_searched(path)
        found = [] if reasons[path] else _main_files(path)
        if found:
            main_files[path] = found
        elif not reasons[path]:
            reasons[path] = "it holds no strategy file"
    stems = Counter(_name_of(path).casefold() for path in main_files)
    entries = []
    for path, found in main_files.items():
        is_unique = stems[_name_of(path).casefold()] == 1
        name = _name_of(path) if is_unique else _as_name(path.name)
        main = _File(found[0])
        may_be_a_helper = not re.search("view|move|cfsim", main.text)
        entries.append(Entry(name, str(main.path), path, _ambiguity(found), may_be_a_helper))
    return entries, [Skipped(printable(path.name), why) for path in paths if (why := reasons[path])]


def _contents(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not _IGNORED.fullmatch(path.name))
    except OSError as error:
        raise CfsimError(f"Cannot read {folder}: {error.strerror}. Check that folder.") from None


def _name_of(path: Path) -> str:
    return _as_name(path.name if path.is_dir() else path.stem)


def _as_name(text: str) -> str:
    return " ".join(printable(text).split())[:LONGEST_NAME] or "_"


class _File:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.suffix = path.suffix.lower()

    @cached_property
    def text(self) -> str:
        with suppress(CfsimError):
            if self.suffix in (".py", ".toml") and self.path.is_file():
                return read_bytes(self.path).decode(errors="replace")
        return ""

    @cached_property
    def nodes(self) -> list[ast.AST] | None:
        """The parts of a Python file, or None if it cannot be parsed."""
        with suppress(CfsimError, SyntaxError, ValueError, RecursionError, MemoryError):
            if self.suffix == ".py" and self.path.is_file():
                with warnings.catch_warnings(action="ignore"):
                    return list(ast.walk(ast.parse(read_bytes(self.path))))
        return None

    @cached_property
    def table(self) -> dict[str, Any] | None:
        """The settings in a TOML file, or None if it cannot be parsed."""
        with suppress(CfsimError):
            if self.suffix == ".toml" and self.path.is_file():
                return {plain_name(key, "_"): value for key, value in read_toml(self.path).items()}
        return None

    @property
    def is_program(self) -> bool:
        return "command" in (self.table or {})

    @property
    def is_marked(self) -> bool:
        return bool(_MARKED.search(self.text))

    @property
    def defines_a_strategy(self) -> bool:
        functions = [node for node in self.nodes or [] if isinstance(node, ast.FunctionDef)]
        return self.is_marked or any(
            function.name == "choose"
            or [each.arg for each in function.args.args][:2] in (["view"], ["view", "move"])
            for function in functions
        )

    def runs(self, other: "_File") -> bool:
        is_broken = self.suffix == ".toml" and self.table is None and "command" in self.text
        command = self.text if is_broken else str((self.table or {}).get("command", ""))
        return bool(re.search(rf"(?<![\w.-]){re.escape(other.path.name)}(?![\w.-])", command))

    def uses(self, other: "_File") -> bool:
        """Return whether this Python file imports the other, or names it as data."""
        if other.suffix != ".py":
            return self.suffix == ".py" and other.path.name in self.text
        return any(other.path.stem in _modules_named(node) for node in self.nodes or [])


def _modules_named(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.ImportFrom) and node.module:
        yield node.module.partition(".")[0]
    elif isinstance(node, ast.Import | ast.ImportFrom):
        yield from (alias.name.partition(".")[0] for alias in node.names)


def _why_not_an_entrant(file: _File, files: Sequence[_File]) -> str | None:
    """A file that may be a broken strategy does enter, so that its author is told what is wrong."""
    others = [other for other in files if other is not file]
    if runner := next((other for other in others if other.runs(file)), None):
        return f"{runner.path.name} runs it"
    if _OTHER_LANGUAGES.fullmatch(file.suffix):
        return "a program enters through a TOML file that gives its command"
    if file.suffix not in (".py", ".toml", ".npz") or not file.path.is_file():
        if Path(file.path.stem).suffix.lower() in (".py", ".toml"):  # as Notepad saves it
            return f"its name ends in {file.suffix}. Call it {printable(file.path.stem)}"
        return _ALMOST_ENTRANTS.get(file.suffix, "it is not a strategy file")
    stem = file.path.stem.lower()
    if file.suffix == ".toml":
        is_settings = file.table is not None and _STRATEGY_KEYS.isdisjoint(file.table)
        return "it describes no strategy" if is_settings and not _has_numbers(file) else None
    if file.is_marked:
        return None
    if _HELPERS.fullmatch(stem):
        return "its name is that of a helper"
    if file.defines_a_strategy:
        return None
    if user := next((other for other in others if other.uses(file)), None):
        return f"{user.path.name} uses it"
    if _NOT_ENTRANTS.fullmatch(stem) or "tournament(" in file.text:
        return "it defines no strategy"
    return None


def _has_numbers(file: _File) -> bool:
    """Return whether it may be a file of weights whose features are all misspelt."""
    table = file.table or {}
    return any(
        isinstance(value, int | float) and key not in (*SETTINGS, "version")
        for key, value in table.items()
    )


def _why_not_searched(folder: Path) -> str | None:
    if any(os.path.exists(folder / mark) for mark in (FINDING, MANIFEST)):  # noqa: PTH110
        return "it is a stored result"
    is_environment = os.path.exists(folder / "pyvenv.cfg")  # noqa: PTH110, as it may be unreadable
    name = folder.name.lower()
    if is_environment or _NOT_ENTRANTS.fullmatch(name) or _HELPERS.fullmatch(name):
        return "it is a folder of helpers or tests"
    if not os.access(folder, os.R_OK | os.X_OK):
        return "it cannot be read"
    return None


def _main_files(folder: Path) -> list[Path]:
    """List the files that are likeliest to be a subfolder's strategy. There should be one."""
    paths = _contents(folder)
    files = [_File(path) for path in paths if not path.is_dir()]
    able = [file for file in files if _why_not_an_entrant(file, files) is None]
    inner = [
        path
        for path in paths
        if path.is_dir() and not path.is_symlink() and not _why_not_searched(path)
    ]
    if not able and len(inner) == 1:  # as an archive unpacks
        return _main_files(inner[0])

    def likelihood(file: _File) -> tuple[bool, ...]:
        is_used = any(other.uses(file) for other in able if other is not file)
        is_strategy = file.suffix != ".py" or file.defines_a_strategy or file.nodes is None
        has_main_name = file.path.stem.lower() in (*_MAIN_NAMES, folder.name.lower())
        return file.is_program, is_strategy, has_main_name, not is_used, file.is_marked

    best = max(map(likelihood, able), default=None)
    return [file.path for file in able if likelihood(file) == best]


def _ambiguity(main_files: Sequence[Path]) -> str:
    if len(main_files) == 1:
        return ""
    names = listed([printable(path.name) for path in main_files])
    return f"its folder has several strategy files: {names}. Call the one that plays bot.py"
