"""From what a user typed to strategies: `greedy*3`, `mine.py:f:a=1`, `mine.toml`."""

import copy
import inspect
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NamedTuple

from cfsim.errors import CfsimError, suggestion
from cfsim.files.documents import STRATEGY
from cfsim.files.settings import read_toml
from cfsim.files.values import plain_name, typed_value, whole_number
from cfsim.game.rules import MOST_PLAYERS, Rules
from cfsim.strategies.base import UNNAMED, BaseStrategy
from cfsim.strategies.builtin.catalogue import ALIASES, built_ins
from cfsim.strategies.decorators import strategy
from cfsim.strategies.networks import network_from_file
from cfsim.strategies.python_files import load_module
from cfsim.strategies.stored import StoredStrategy
from cfsim.strategies.weights import WeightsStrategy, weights_from_table

StrategyLike = Any  # a name, a path, a `Strategy`, or a function or class to make one of
Strategies = str | Iterable[StrategyLike]

ENTRY_POINT_GROUP = "cfsim.strategies"
_IN_FILE = re.compile(r"(.+?\.(?:py|toml|npz))\s*(?::(.*))?", re.IGNORECASE | re.DOTALL)
_REPEATED = re.compile(r"(.+?)\s*\*\s*([^*:/\\]*)", re.DOTALL)
_KINDS = {kind.kind: kind for kind in [WeightsStrategy]}  # those that a run can store whole


def find_strategy(wanted: StrategyLike) -> BaseStrategy:
    """Find a strategy by its name, `name:a=1`, `file.py:function`, `weights.toml` or `net.npz`."""
    return Finder().one(wanted)


def find_strategies(wanted: Strategies) -> list[BaseStrategy]:
    return Finder().many(wanted)


class Finder:
    """Finds the strategies of one question. An address that is given twice is loaded once."""

    def __init__(self) -> None:
        self._loaded: dict[tuple[Path, str | None], BaseStrategy] = {}

    def many(self, wanted: Strategies) -> list[BaseStrategy]:
        """Find those of a list, or of text with commas, in which `name*3` stands for three."""
        found: list[BaseStrategy] = []
        for item in listed(wanted):
            repeat = isinstance(item, str) and _REPEATED.fullmatch(item)
            if repeat:
                seats = whole_number(repeat[2], f"The seats in '{item}'", 1, MOST_PLAYERS)
                found += [self.one(repeat[1])] * seats
            else:
                found.append(self.one(item))
        return found

    def one(self, wanted: StrategyLike) -> BaseStrategy:
        if not isinstance(wanted, str | os.PathLike):
            return strategy(wanted)
        address = address_in(os.fspath(wanted))
        found = self._from_file(address) if address.is_file else _named(address.name)
        return found.with_params(**address.settings) if address.settings else found

    def _from_file(self, address: "Address") -> BaseStrategy:
        path = Path(address.name)
        key = Path(os.path.realpath(path.expanduser())), address.member
        if key not in self._loaded:
            if path.suffix.lower() == ".toml":
                self._loaded[key] = _from_toml(path)
            elif path.suffix.lower() == ".npz":
                self._loaded[key] = network_from_file(path)
            else:
                self._loaded[key] = _from_python(path, address.member)
        return self._loaded[key]


class Address(NamedTuple):
    """The parts of text such as `mine.py:f:a=1`."""

    name: str
    is_file: bool
    member: str | None
    """The name inside a Python file."""
    assignments: list[str]

    @property
    def settings(self) -> dict[str, Any]:
        return dict(map(_setting, self.assignments))


def address_in(text: str) -> Address:
    if "\0" in text:
        raise CfsimError(f"There is no strategy '{text:.60}'. `cfsim strategies` lists them.")
    in_file = _IN_FILE.fullmatch(text.strip())
    name, _, rest = (in_file[1], "", in_file[2] or "") if in_file else text.strip().partition(":")
    parts = [part.strip() for part in rest.split(":") if part.strip()]
    has_member = name.lower().endswith(".py") and parts and "=" not in parts[0]
    member = parts.pop(0) if has_member else None
    return Address(name, bool(in_file), member, parts)


def built_in_at(text: str) -> BaseStrategy | None:
    """Find a built-in from text that a stranger may have written. No file is touched."""
    address = address_in(text)
    name = plain_name(address.name)
    found = built_ins().get(ALIASES.get(name, name))
    return found and found.with_params(**address.settings)


def compiled_ways(
    strategies: Sequence[BaseStrategy], rules: Rules, players: int
) -> tuple[list[Any], list[Any]]:
    """Their policies and answerers, for work that cannot wait on Python."""
    ways = [each.way(rules, players) for each in strategies]
    for each, way in zip(strategies, ways, strict=True):
        if way.name != "vector":
            raise CfsimError(f"This needs compiled players. See `cfsim check {each.address}`.")
    return [way.policy for way in ways], [way.answerer() for way in ways]


def repeated(field: Sequence[BaseStrategy], players: int) -> list[BaseStrategy]:
    """The field again and again, to fill all seats but one."""
    if players <= len(field):
        raise CfsimError(f"A field of {len(field)} needs a table of {len(field) + 1} or more.")
    return [field[seat % len(field)] for seat in range(players - 1)]


def listed(wanted: Strategies) -> list[StrategyLike]:
    is_one = isinstance(wanted, str) or not isinstance(wanted, Iterable)
    return [part for each in ([wanted] if is_one else wanted) for part in _split(each)]


def _split(item: StrategyLike) -> list[StrategyLike]:
    if not isinstance(item, str):
        return [item]
    return [part.strip() for part in item.split(",") if part.strip()]


def without_code(stored: StoredStrategy) -> BaseStrategy | None:
    """The strategy of a stored run, if it can be had without running a user's code."""
    if stored.kind == "built-in" and stored.name in built_ins():
        found = built_ins()[stored.name].with_params(**stored.parameters)
        if found.changed_since(stored, ()):
            raise CfsimError(f"This run's {stored.name} is another revision. Upgrade cfsim.")
        return found
    return _KINDS[stored.kind].restored(stored) if stored.kind in _KINDS else None


def installed_names() -> list[str]:
    return sorted(plain_name(entry.name) for entry in entry_points(group=ENTRY_POINT_GROUP))


def _named(typed: str) -> BaseStrategy:
    name = ALIASES.get(plain_name(typed), plain_name(typed))
    if name in (known := built_ins()):
        return known[name]
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        if plain_name(entry.name) == name:
            try:
                found = _addressed(strategy(entry.load()), name)
            except (Exception, SystemExit) as error:
                raise CfsimError(
                    f"The installed strategy {name} does not load ({error!r}). Reinstall it."
                ) from error
            found.name = name
            return found
    hint = suggestion(name, [*known, *ALIASES, *installed_names()])
    if not hint.startswith("Did"):
        hint = "`cfsim strategies` lists them."
    if os.path.isfile(file := f"{typed.strip()}.py"):  # noqa: PTH113, since any text may be typed
        hint = f"Did you mean {file}?"
    raise CfsimError(f"There is no strategy '{typed.strip():.60}'. {hint}")


def _from_python(path: Path, member: str | None) -> BaseStrategy:
    if f"{path.name}:{member}" == UNNAMED:
        raise CfsimError(
            f"{UNNAMED} stands for a strategy that was made in Python. Assign it to a variable "
            "in a .py file, and write that file and variable here."
        )
    module = load_module(path)
    candidates = {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, BaseStrategy) or callable(value) or hasattr(type(value), "choose")
    }
    decorated = [
        n for n, v in candidates.items() if isinstance(v, BaseStrategy) and not v.is_built_in
    ]
    own = [n for n in decorated if Path(candidates[n].place()[0]).name == path.name] or decorated
    if member is None and len(own) == 1:  # one that it loads from another file is its helper
        member = own[0]
    by_plain_name = {plain_name(name): name for name in candidates}
    name = member if member in candidates else by_plain_name.get(plain_name(member or ""))
    if name is None:
        problem = f"has no strategy '{member}'" if member else f"needs a name, as in {path}:name"
        choices = decorated or candidates
        hint = suggestion(member or "", choices) if choices else "Mark one with @cfsim.strategy."
        raise CfsimError(f"{path} {problem}. {hint}")
    made = _addressed(strategy(found := candidates[name]), f"{path}:{name}")
    if not (isinstance(found, BaseStrategy) or inspect.isfunction(found) or inspect.isclass(found)):
        made.name = name  # an object has no name but its variable's
    return made


def _from_toml(path: Path) -> BaseStrategy:
    """A weights file; or `strategy = "…"` with `[parameters]`, as `tune` writes for others."""
    table = STRATEGY.contents(read_toml(path), path)
    if "strategy" not in table:
        return _addressed(weights_from_table(table, path), str(path))
    base = str(table["strategy"])
    parameters = table.get("parameters", {})
    if extra := set(table) - {"strategy", "parameters", "name", "description"}:
        raise CfsimError(f"{path}: put {min(extra)} under [parameters].")
    if not isinstance(parameters, Mapping) or ".toml" in base.lower():
        raise CfsimError(f"{path} needs a strategy that is not a TOML file, and [parameters].")
    found = find_strategy(path.parent / base if _IN_FILE.fullmatch(base) else base)
    found = found.with_params(**{name: typed_value(value) for name, value in parameters.items()})
    return found.as_new(str(table.get("name") or path.stem), path)


def _addressed(found: BaseStrategy, address: str) -> BaseStrategy:
    if not found.is_built_in:
        found = copy.copy(found)
        found.home = address
    return found


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise CfsimError(f"A parameter is written name=value, as in keep=1, not '{text}'.")
    return name.strip(), typed_value(value)
