"""The list of built-in strategies."""

from functools import cache

from cfsim.strategies.base import BaseStrategy
from cfsim.strategies.builtin import basic, champion, expert, ladder, levels, master, tips

ALIASES = {"dump-doubles-early": "doubles-first"}
PLAYS_AS = {"medium": "rule-card", "hard": "expert"}  # these keep their own names in results


@cache
def built_ins() -> dict[str, BaseStrategy]:
    """Give the built-ins by name, in the order that `cfsim strategies` lists them."""
    return {
        each.name: each
        for module in (basic, tips, expert, ladder, champion, master, levels)
        for each in vars(module).values()
        if isinstance(each, BaseStrategy) and each.is_built_in
    }
