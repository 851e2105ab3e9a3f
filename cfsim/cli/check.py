from typing import Annotated

import typer

from cfsim.cli.options import Json, RuleFlags, shared
from cfsim.cli.output import emit, quietly


def check(
    house: RuleFlags,
    strategy: Annotated[
        str, typer.Argument(metavar="STRATEGY", help="A strategy's name or file, such as mine.py.")
    ],
    players: Annotated[str, shared("--players")] = "2",
    as_json: Json = False,
) -> None:
    """Say how fast a strategy plays, and what stops it compiling.

    \b
    For example: cfsim check mine.py:heavy_but_flexible
    """
    from cfsim.experiments import check as checking
    from cfsim.reports.check import check_json, check_text

    with quietly(as_json):
        checked = checking.check(strategy, players, house.rules())
    emit(as_json, check_json(checked), check_text(checked))
