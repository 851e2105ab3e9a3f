from typing import Annotated, Any

import typer

import cfsim
from cfsim.cli.options import GameOptions, Output, option, switch
from cfsim.cli.output import present


def tournament(
    how: GameOptions,
    output: Output,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[STRATEGIES]", help="Or all.")
    ] = None,
    strategies: Annotated[
        str | None, option("--strategies", "LIST", "The same, as an option.")
    ] = None,
    players: Annotated[str, option("--players", "N", "Seats at each table.")] = "2",
    field: Annotated[
        str | None, option("--field", "LIST", "Each plays these, on the same deals.")
    ] = None,
    games: Annotated[str, option("--games", "N", "For each strategy.")] = "100,000",
    same_deals: Annotated[bool, switch("--same-deals", "For all tables, as in cfsim 1.")] = False,
) -> None:
    """Rate many strategies, all against all."""
    entrants = [*(names or []), *filter(None, [strategies])] or ["all"]
    options: dict[str, Any] = how.keywords() | {"players": players, "same_deals": same_deals}
    present(lambda: cfsim.tournament(entrants, games, field=field, **options), output)
