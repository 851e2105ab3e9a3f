"""The register of built-in strategies."""

import importlib
from collections.abc import Callable
from typing import Any

from cfsim.reading import plain_name
from cfsim.strategies.base import Strategy
from cfsim.strategies.kinds import strategy

_MODULES = (
    "basic",
    "claims",
    "trained",
    "searching",
)  # in the order that `cfsim strategies` lists them
_by_module: dict[str, list[Strategy]] = {name: [] for name in _MODULES}
ALIASES = {"dump-doubles-early": "doubles-first"}
PLAYS_AS = {"medium": "rule-card", "hard": "expert"}  # these keep their own names in results


def built_in(definition: Any) -> Any:
    """`@strategy`, and make it known by name."""
    return register(strategy(definition), definition.__module__)


def with_lane_form(definition: Callable[..., Any]) -> Any:
    """`@built_in`, with a quicker form of the same name in `lane_forms`."""
    made = built_in(definition)
    made._lane_form = definition.__name__
    return made


def register(made: Strategy, module: str) -> Strategy:
    made.name = made._address = plain_name(made.name)
    made._is_built_in = True
    _by_module[module.rpartition(".")[2]].append(made)
    return made


def built_ins() -> dict[str, Strategy]:
    for name in _MODULES:
        importlib.import_module(f"cfsim.strategies.{name}")
    return {made.name: made for name in _MODULES for made in _by_module[name]}
