from typing import Annotated, Any

import typer

import cfsim
from cfsim.cli.options import GameFlags, Output, option, shared
from cfsim.cli.output import present


def tournament(
    how: GameFlags,
    output: Output,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[STRATEGIES]", help="Their names, or all.")
    ] = None,
    players: Annotated[str, shared("--players")] = "2",
    field: Annotated[
        str | None, shared("--field", "With it, each strategy plays these alone.")
    ] = None,
    games: Annotated[str, shared("--games", "That is, for each strategy.")] = "100,000",
    anchor: Annotated[str | None, option("--anchor", "NAME", "Rate this strategy as 0.")] = None,
) -> None:
    """Rate many strategies, all against all.

    \b
    For example: cfsim tournament greedy doubles-first expert
    """
    entrants = names or ["all"]
    options: dict[str, Any] = how.keywords() | {"players": players, "anchor": anchor}
    present(lambda: cfsim.tournament(entrants, games, field=field, **options), output)
