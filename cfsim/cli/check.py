from typing import Annotated

import typer

from cfsim.cli.options import Json, RuleFlags, shared
from cfsim.cli.output import emit, quietly


def check(
    house: RuleFlags,
    strategy: Annotated[str, typer.Argument(metavar="STRATEGY", help="Such as mine.py:f.")],
    players: Annotated[str, shared("--players")] = "2",
    as_json: Json = False,
) -> None:
    """Say whether a strategy compiles, why not, and how fast it plays.

    \b
    For example: cfsim check mine.py:heavy_but_flexible
    """
    from cfsim.experiments import check as checking
    from cfsim.reports.check import check_json, check_text

    with quietly(as_json):
        checked = checking.check(strategy, players, house.rules())
    emit(as_json, check_json(checked), check_text(checked))
