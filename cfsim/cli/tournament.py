from typing import Annotated, Any

import typer

import cfsim
from cfsim.cli.options import GameFlags, Output, option, shared
from cfsim.cli.output import FAILED, present


def tournament(
    how: GameFlags,
    output: Output,
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[STRATEGIES | FOLDER]",
            help="The strategies to rate, or a folder of them. By default, the quick built-ins.",
        ),
    ] = None,
    players: Annotated[str, shared("--players")] = "2",
    field: Annotated[
        str | None, shared("--field", "Each strategy then plays only against them.")
    ] = None,
    games: Annotated[
        str | None,
        shared("--games", "Each strategy plays this many.", "100,000; 10,000 for a folder"),
    ] = None,
    anchor: Annotated[
        str | None, option("--anchor", "NAME", "Fix this strategy's rating at 0.")
    ] = None,
    time_limit: Annotated[
        str | None,
        option("--time-limit", "SECONDS", "For one choice by a folder's entrant.  [default: 10]"),
    ] = None,
    memory_limit: Annotated[
        str | None,
        option("--memory-limit", "MB", "For each entrant of a folder.  [default: 2,000]"),
    ] = None,
) -> None:
    """Rate many strategies, all against all.

    A folder is run as a contest: an entrant that fails is withdrawn, and the exit status is then 1.

    \b
    For example: cfsim tournament greedy doubles-first expert
    """
    entrants = names or ["all"]
    options: dict[str, Any] = how.keywords() | {"players": players, "anchor": anchor}
    options |= {"field": field, "time_limit": time_limit, "memory_limit": memory_limit}
    found = present(lambda: cfsim.tournament(entrants, games, **options), output)
    if found.to_dict().get("withdrawn"):
        raise typer.Exit(FAILED)
