from typing import Annotated, Any

import typer

import cfsim
from cfsim.cli.options import GameFlags, Output, option
from cfsim.cli.output import present


def tournament(
    how: GameFlags,
    output: Output,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[STRATEGIES]", help="Or all.")
    ] = None,
    players: Annotated[str, option("--players", "N", "Seats at each table.")] = "2",
    field: Annotated[
        str | None, option("--field", "LIST", "Each plays these, on the same deals.")
    ] = None,
    games: Annotated[str, option("--games", "N", "For each strategy.")] = "100,000",
    anchor: Annotated[str | None, option("--anchor", "NAME", "Rate this strategy as 0.")] = None,
) -> None:
    """Rate many strategies, all against all."""
    entrants = names or ["all"]
    options: dict[str, Any] = how.keywords() | {"players": players, "anchor": anchor}
    present(lambda: cfsim.tournament(entrants, games, field=field, **options), output)
