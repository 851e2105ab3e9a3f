"""Picking a strategy out of a user's Python file."""

import copy
import inspect
from pathlib import Path

from cfsim.errors import CfsimError, suggestion
from cfsim.files.values import plain_name
from cfsim.strategies.base import UNNAMED, BaseStrategy
from cfsim.strategies.decorators import strategy
from cfsim.strategies.defined import Definition
from cfsim.strategies.python_files import load_module


def strategy_from_python(path: Path, member: str | None) -> BaseStrategy:
    """Load the strategy called `member`, or else the only one that the file marks as such."""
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
    made = strategy(found)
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
        # One that it loads from another file is its helper.
        own = [name for name, each in marked.items() if Path(each.place()[0]).name == path.name]
        likely = own or list(marked)
        if len(likely) == 1:
            return likely[0]
        problem = f"needs a name, as in {path}:name"
    else:
        if member in candidates:
            return member
        by_plain_name = {plain_name(name): name for name in candidates}
        if plain_name(member) in by_plain_name:
            return by_plain_name[plain_name(member)]
        problem = f"has no strategy '{member}'"
    choices = list(marked or candidates)
    hint = suggestion(member or "", choices) if choices else "Mark one with @cfsim.strategy."
    raise CfsimError(f"{path} {problem}. {hint}")
