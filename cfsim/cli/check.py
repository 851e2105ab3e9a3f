from typing import Annotated

import typer

from cfsim.cli.options import Json, RuleFlags, option
from cfsim.cli.output import emit, quietly


def check(
    house: RuleFlags,
    strategy: Annotated[str, typer.Argument(metavar="STRATEGY", help="Such as mine.py:f.")],
    players: Annotated[str, option("--players", "N", "Seats at the table.")] = "2",
    as_json: Json = False,
) -> None:
    """Say which way a strategy plays, why, and about how fast."""
    from cfsim.experiments import check as checking
    from cfsim.reports.check import check_json, check_text

    with quietly(as_json):
        checked = checking.check(strategy, players, house.rules())
    emit(as_json, check_json(checked), check_text(checked))
