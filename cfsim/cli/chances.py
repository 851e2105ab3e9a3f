from typing import Annotated

import typer

from cfsim.cli.options import Json, RuleFlags, option, shared
from cfsim.cli.output import emit, quietly
from cfsim.errors import CfsimError


def chances(
    house: RuleFlags,
    typed: Annotated[
        list[str] | None,
        typer.Argument(metavar="SCORES", help="The totals so far, yours first: 240,160,200."),
    ] = None,
    scores: Annotated[list[str] | None, shared("--scores")] = None,
    rounds_left: Annotated[
        str | None, option("--rounds-left", "N", "How many whole rounds are still to be played.")
    ] = None,
    strategies: Annotated[
        str, shared("--strategies", "A single name fills every seat.")
    ] = "master",
    as_json: Json = False,
) -> None:
    """Estimate who will win, from the scores so far.

    \b
    For example: cfsim chances 240,160,200 --rounds-left 3
    """
    from cfsim.advice.chances import chances_from

    totals = " ".join([*(scores or []), *(typed or [])])
    if not totals or rounds_left is None:
        raise CfsimError(
            "Give the scores and the rounds left, as in `cfsim chances 240,160 --rounds-left 3`."
        )
    with quietly(as_json):
        found = chances_from(totals, rounds_left, house.rules(), strategies)
    emit(as_json, found.to_dict(), repr(found))
