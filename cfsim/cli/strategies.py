from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

import cfsim
from cfsim.cli.options import Json
from cfsim.cli.output import emit
from cfsim.errors import CfsimError, notice

if TYPE_CHECKING:
    from cfsim.strategies.base import BaseStrategy


def strategies(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Describe just this one.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the strategies that are known by name.

    \b
    For example: cfsim strategies expert
    """
    from cfsim.reports.catalogue import strategy_json, strategy_line, strategy_text

    if name:
        found = [cfsim.find_strategy(name)]
        text = strategy_text(found[0])
    else:
        found = list(_all_that_load())
        text = "\n".join(map(strategy_line, found))
    emit(as_json, {"strategies": list(map(strategy_json, found))}, text)


def _all_that_load() -> "Iterator[BaseStrategy]":
    from cfsim.strategies.builtin.catalogue import built_ins
    from cfsim.strategies.lookup import installed_names

    for name in dict.fromkeys([*built_ins(), *installed_names()]):
        try:
            yield cfsim.find_strategy(name)
        except CfsimError as error:
            notice(str(error))
