from typing import Annotated, Any

import typer

import cfsim
from cfsim.cli.options import GameFlags, Output, option, shared
from cfsim.cli.output import present


def tournament(
    how: GameFlags,
    output: Output,
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[STRATEGIES]",
            help="The strategies to rate. By default, all the quick built-ins.",
        ),
    ] = None,
    players: Annotated[str, shared("--players")] = "2",
    field: Annotated[
        str | None, shared("--field", "Each strategy then plays only against them.")
    ] = None,
    games: Annotated[str, shared("--games", "Each strategy plays this many.")] = "100,000",
    anchor: Annotated[
        str | None, option("--anchor", "NAME", "Fix this strategy's rating at 0.")
    ] = None,
) -> None:
    """Rate many strategies, all against all.

    \b
    For example: cfsim tournament greedy doubles-first expert
    """
    entrants = names or ["all"]
    options: dict[str, Any] = how.keywords() | {"players": players, "anchor": anchor}
    present(lambda: cfsim.tournament(entrants, games, field=field, **options), output)
