"""The list of built-in strategies."""

from functools import cache
from types import ModuleType
from typing import NamedTuple

from cfsim.strategies.builtin import basic, cards, coach, expert, levels, master, tips
from cfsim.strategies.builtin.superseded import champion, simple_players
from cfsim.strategies.interface.base import BaseStrategy

ALIASES = {"dump-doubles-early": "doubles-first"}
PLAYS_AS = {
    "medium": "rule-card",
    "hard": "expert",
}  # these are separate built-ins, with the same play


class Group(NamedTuple):
    title: str
    strategies: list[BaseStrategy]
    is_main: bool
    """Whether `cfsim strategies` lists it without `--all`."""


def _marked_in(*modules: ModuleType) -> list[BaseStrategy]:
    values = (value for module in modules for value in vars(module).values())
    return [each for each in values if isinstance(each, BaseStrategy) and each.is_built_in]


GROUPS = [
    Group("Simple", _marked_in(basic), is_main=True),
    Group("Cards", _marked_in(cards), is_main=True),
    Group("Trained", _marked_in(expert, master, coach, levels), is_main=True),
    Group("Players' tips", _marked_in(tips), is_main=False),
    Group("Superseded", _marked_in(simple_players, champion), is_main=False),
]


@cache
def built_ins() -> dict[str, BaseStrategy]:
    """Give the built-ins by name. A stored tournament of "all" has its tables in this order."""
    ordered = _marked_in(
        basic, tips, expert, simple_players, champion, master, levels, cards, coach
    )
    return {each.name: each for each in ordered}
