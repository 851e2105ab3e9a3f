"""Finding the strategy that a name, a file or a stored run stands for."""

import copy
import os
from collections.abc import Hashable, Iterable, Mapping
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from cfsim.errors import CfsimError, suggestion
from cfsim.files.formats import STRATEGY
from cfsim.files.settings import read_toml
from cfsim.files.text import FilePath
from cfsim.files.values import plain_keys, plain_name, typed_value
from cfsim.strategies.builtin.catalogue import ALIASES, built_ins
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.stored import StoredStrategy
from cfsim.strategies.interface.strategy import Strategy
from cfsim.strategies.kinds.cards import CardStrategy, card_from_file
from cfsim.strategies.kinds.defined import Definition
from cfsim.strategies.kinds.networks import network_from_file
from cfsim.strategies.kinds.weights import WeightsStrategy, weights_from_table
from cfsim.strategies.kinds.wrapping import as_strategy
from cfsim.strategies.lookup.addresses import Address, address_in, with_name, with_seats
from cfsim.strategies.lookup.members import strategy_from_python
from cfsim.strategies.lookup.names import checked_name

StrategyLike = FilePath | Strategy | Definition
"""A name, a path, a strategy, or a function, class or instance to make one of."""
Strategies = StrategyLike | Iterable[StrategyLike] | Mapping[str, StrategyLike]
"""One or several. Text may list several, with commas, and a mapping gives them names."""

ENTRY_POINT_GROUP = "cfsim.strategies"
_STORED_WHOLE: list[type[BaseStrategy]] = [CardStrategy, WeightsStrategy]
_KINDS = {kind.kind: kind for kind in _STORED_WHOLE}


def find_strategy(wanted: StrategyLike) -> BaseStrategy:
    return Finder().one(wanted)


def find_strategies(wanted: Strategies) -> list[BaseStrategy]:
    return Finder().many(wanted)


class Finder:
    """Finds the strategies for one call to cfsim. Each file is loaded afresh, and only once."""

    def __init__(self) -> None:
        self._loaded: dict[tuple[Path, str | None], BaseStrategy] = {}
        self._given: dict[Hashable, BaseStrategy] = {}
        self._names: dict[str, BaseStrategy] = {}

    def many(self, wanted: Strategies) -> list[BaseStrategy]:
        """Find the strategies in a list, a mapping or comma-separated text, such as `greedy*3`."""
        if isinstance(wanted, Mapping):
            return [
                self._named(each, name)
                for name, item in wanted.items()
                for each in self.many([item])
            ]
        found: list[BaseStrategy] = []
        for item in separated(wanted):
            if isinstance(item, str):
                address, seats = with_seats(item)
                found += [self.one(address)] * seats
            else:
                found.append(self.one(item))
        return found

    def one(self, wanted: StrategyLike) -> BaseStrategy:
        if not isinstance(wanted, str | os.PathLike):
            given = as_strategy(wanted)
            if not given.may_have_changed:
                return given
            return self._given.setdefault((given.entrant_key, given.home), given.afresh())
        name, text = with_name(wanted) if isinstance(wanted, str) else (None, os.fspath(wanted))
        address = address_in(text)
        found = self._from_file(address) if address.is_file else _known_as(address.name)
        if address.settings:
            found = found.with_params(**address.settings)
        return found if name is None else self._named(found, name)

    def _named(self, strategy: BaseStrategy, given: object) -> BaseStrategy:
        name = checked_name(given)
        if self._names.setdefault(name, strategy).identity != strategy.identity:
            raise CfsimError(f"Two strategies are called '{name}'. Give each a name of its own.")
        return strategy.named(name)

    def _from_file(self, address: Address) -> BaseStrategy:
        path = Path(address.name)
        key = Path(os.path.realpath(path.expanduser())), address.member
        if key not in self._loaded:
            self._loaded[key] = _loaded_from(path, address.member)
        return self._loaded[key]


def separated(wanted: Strategies) -> list[StrategyLike]:
    """Flatten a list of strategies, splitting text at commas. Nothing is looked up yet."""
    if isinstance(wanted, str) or not isinstance(wanted, Iterable):
        wanted = [wanted]
    items: list[StrategyLike] = []
    for item in wanted:
        if isinstance(item, str):
            items += _split_at_commas(item)
        else:
            items.append(item)
    return items


def _split_at_commas(text: str) -> list[str]:
    """Split a list, but not at a comma in a file's name, as in `Smith, John.py`."""
    parts: list[str] = []
    for part in text.split(","):
        if parts and _is_a_file(f"{parts[-1]},{part}") and not _is_a_file(parts[-1]):
            parts[-1] += f",{part}"
        else:
            parts.append(part)
    return [part.strip() for part in parts if part.strip()]


def _is_a_file(text: str) -> bool:
    address = address_in(with_name(text)[1])
    return address.is_file and os.path.isfile(address.name)  # noqa: PTH113, since any text may be typed


def built_in_at(text: str) -> BaseStrategy | None:
    """Find a built-in from untrusted text. No file is touched."""
    address = address_in(text)
    found = built_ins().get(_usual_name(address.name))
    if found is None:
        return None
    return found.with_params(**address.settings)


def without_code(stored: StoredStrategy) -> BaseStrategy | None:
    """Find the strategy of a stored run, if it can be had without running a user's code."""
    if stored.kind == "built-in" and stored.name in built_ins():
        found = built_ins()[stored.name].with_params(**stored.parameters)
        if found.revision != stored.revision:
            way_out = "Upgrade cfsim" if stored.revision > found.revision else "Start a new run"
            raise CfsimError(f"This run used another version of {stored.name}. {way_out}.")
        return found
    if stored.kind in _KINDS:
        return _KINDS[stored.kind].restored(stored)
    return None


def installed_names() -> list[str]:
    """List the strategies that other packages offer."""
    return sorted(plain_name(entry.name) for entry in entry_points(group=ENTRY_POINT_GROUP))


def _usual_name(typed: str) -> str:
    name = plain_name(typed)
    return ALIASES.get(name, name)


def _known_as(typed: str) -> BaseStrategy:
    name = _usual_name(typed)
    if plain_name(typed) in ALIASES:
        aliased = copy.copy(built_ins()[name])
        aliased.alias = plain_name(typed)
        return aliased
    if name in built_ins():
        return built_ins()[name]
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        if plain_name(entry.name) == name:
            return _installed(entry, name)
    raise CfsimError(f"There is no strategy '{typed.strip():.60}'. {_hint(typed)}")


def _hint(typed: str) -> str:
    file = f"{typed.strip()}.py"
    if os.path.isfile(file):  # noqa: PTH113, since any text may be typed
        return f"Did you mean {file}?"
    hint = suggestion(_usual_name(typed), [*built_ins(), *ALIASES, *installed_names()])
    return hint if hint.startswith("Did") else "`cfsim strategies --all` lists them."


def _installed(entry: EntryPoint, name: str) -> BaseStrategy:
    try:
        offered = as_strategy(entry.load())
    except (Exception, SystemExit) as error:
        raise CfsimError(
            f"The installed strategy {name} does not load ({error!r}). Reinstall it."
        ) from error
    if offered.is_built_in:
        return offered.as_new(name, home=name)
    found = copy.copy(offered.afresh())
    found.name = name
    found.home = name
    return found


def _loaded_from(path: Path, member: str | None) -> BaseStrategy:
    suffix = path.suffix.lower()
    if suffix == ".toml":
        return _from_toml(path)
    if suffix == ".npz":
        return network_from_file(path)
    return strategy_from_python(path, member)


def _from_toml(path: Path) -> BaseStrategy:
    """Read a card, weights, a program; or `strategy = "…"` and `[parameters]`, as `tune` writes."""
    stored = read_toml(path)
    if "lines" in map(plain_name, stored):
        return card_from_file(plain_keys(stored.items(), str(path)), path)
    table = STRATEGY.contents(stored, path)
    if "command" in table:
        from cfsim.strategies.kinds.programs import program_from_table

        return program_from_table(table, path)
    if "strategy" not in table:
        weights = weights_from_table(table, path)
        weights.home = str(path)
        return weights
    extra = set(table) - {"strategy", "parameters", "name", "description"}
    if extra:
        raise CfsimError(f"{path}: put {min(extra)} under [parameters].")
    base = str(table["strategy"])
    parameters = table.get("parameters", {})
    if not isinstance(parameters, Mapping) or ".toml" in base.lower():
        raise CfsimError(f"{path} needs a strategy that is not a TOML file, and [parameters].")
    found = find_strategy(path.parent / base if address_in(base).is_file else base)
    changes = {name: typed_value(value) for name, value in parameters.items()}
    name = str(table.get("name") or path.stem)
    return found.with_params(**changes).as_new(name, home=str(path))
