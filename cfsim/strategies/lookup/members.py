"""Picking a strategy out of a user's Python file."""

import copy
import inspect
from contextlib import suppress
from pathlib import Path

from cfsim.errors import CfsimError, suggestion
from cfsim.files.values import plain_name
from cfsim.strategies.interface.base import UNNAMED, BaseStrategy
from cfsim.strategies.kinds.defined import Definition
from cfsim.strategies.kinds.wrapping import as_strategy
from cfsim.strategies.users_code.contents import contents_of
from cfsim.strategies.users_code.python_files import load_module
from cfsim.words import listed


def strategy_from_python(path: Path, member: str | None) -> BaseStrategy:
    """Load the strategy called `member`, or else the only one that the file seems to offer."""
    if f"{path.name}:{member}" == UNNAMED:
        raise CfsimError(
            f"{UNNAMED} stands for a strategy that was made in Python. Assign it to a variable "
            "in a .py file, and write that file and variable here."
        )
    candidates = {
        name: value
        for name, value in vars(load_module(path)).items()
        if callable(value) or hasattr(type(value), "choose")
    }
    name = _name_among(candidates, member, path)
    found = candidates[name]
    made = as_strategy(found)
    if made.is_built_in:
        return made
    made = copy.copy(made.afresh())
    made.home = f"{path}:{name}"
    if not (isinstance(found, BaseStrategy) or inspect.isfunction(found) or inspect.isclass(found)):
        made.name = name  # an object has no name but its variable's
    return made


def _name_among(candidates: dict[str, Definition], member: str | None, path: Path) -> str:
    marked = {
        name: value
        for name, value in candidates.items()
        if isinstance(value, BaseStrategy) and not value.is_built_in
    }
    if member is None:
        # A strategy that it imports from another file is only a helper.
        own = [name for name, each in marked.items() if _is_defined_in(path, each)]
        likely = own or list(marked) or _unmarked_strategies(candidates, path)
        if len(likely) == 1:
            return likely[0]
        if likely:
            raise CfsimError(
                f"{path} has several strategies: {listed(likely)}. "
                f"Name one, as in {path}:{likely[0]}, or mark only one with @cfsim.strategy."
            )
        raise CfsimError(
            f"{path} has no strategy. Define a function (view, move), or a class with choose(view)."
        )
    if member in candidates:
        return member
    by_plain_name = {plain_name(name): name for name in candidates}
    if plain_name(member) in by_plain_name:
        return by_plain_name[plain_name(member)]
    choices = list(marked or candidates)
    hint = suggestion(member, choices) if choices else "Mark one with @cfsim.strategy."
    raise CfsimError(f"{path} has no strategy '{member}'. {hint}")


def _is_defined_in(path: Path, strategy: BaseStrategy) -> bool:
    return Path(strategy.place()[0]).name == path.name


def _unmarked_strategies(candidates: dict[str, Definition], path: Path) -> list[str]:
    """List the file's own functions and classes that could play, and that no other one uses."""
    able: dict[str, BaseStrategy] = {}
    for name, definition in candidates.items():
        with suppress(CfsimError, TypeError):  # it has another shape, or no signature
            made = as_strategy(definition)
            if _is_defined_in(path, made) and not name.startswith("_"):
                able[name] = made
    likely = {name: each for name, each in able.items() if _takes_a_view(candidates[name])} or able
    used = {
        part.name
        for name, each in likely.items()
        for part in contents_of(each).parts
        if part.name != name
    }
    used |= {base.__name__ for name in likely for base in _classes_behind(candidates[name])}
    return [name for name in likely if name not in used]


def _takes_a_view(definition: Definition) -> bool:
    if not inspect.isfunction(definition):
        return hasattr(definition, "choose")
    return definition.__code__.co_varnames[0] == "view"


def _classes_behind(definition: Definition) -> tuple[type, ...]:
    """List a class's bases, or an instance's class with its bases."""
    return definition.__mro__[1:] if inspect.isclass(definition) else type(definition).__mro__
