from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from cfsim.cli.options import Json, switch
from cfsim.cli.output import emit
from cfsim.errors import CfsimError, notice

if TYPE_CHECKING:
    from cfsim.strategies.interface.base import BaseStrategy


def strategies(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Describe just this one.")
    ] = None,
    lists_all: Annotated[
        bool, switch("--all", "Also list players' tips, and superseded players.")
    ] = False,
    as_json: Json = False,
) -> None:
    """List the strategies that are known by name.

    \b
    For example: cfsim strategies pocket-card
    """
    from cfsim.reports.catalogue import groups_text, strategy_json, strategy_text
    from cfsim.strategies.builtin.catalogue import GROUPS, Group
    from cfsim.strategies.lookup.finder import find_strategy

    if name:
        found = [find_strategy(name)]
        text = strategy_text(found[0])
    else:
        groups = [*GROUPS, Group("Installed", list(_installed()), is_main=True)]
        found = [each for group in groups for each in group.strategies]
        text = groups_text(groups, lists_all=lists_all)
    emit(as_json, {"strategies": list(map(strategy_json, found))}, text)


def _installed() -> "Iterator[BaseStrategy]":
    from cfsim.strategies.builtin.catalogue import built_ins
    from cfsim.strategies.lookup.finder import find_strategy, installed_names

    for name in dict.fromkeys(installed_names()):
        try:
            if name not in built_ins():
                yield find_strategy(name)
        except CfsimError as error:
            notice(str(error))
