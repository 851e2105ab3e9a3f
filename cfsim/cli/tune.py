from typing import Annotated, Any

import typer

import cfsim
from cfsim.cli.options import Output, WorkFlags, option, shared, switch
from cfsim.cli.output import present

_START = "The strategy to tune. By default, a weighted sum of all features, starting at 0."


def tune(
    how: WorkFlags,
    output: Output,
    strategy: Annotated[str | None, typer.Argument(metavar="[STRATEGY]", help=_START)] = None,
    field: Annotated[str | None, shared("--field", default="doubles-first")] = None,
    self_play: Annotated[
        bool, switch("--self-play", "Play against its own latest version.")
    ] = False,
    players: Annotated[
        str | None, shared("--players", "The field is repeated to fill the seats.")
    ] = None,
    params: Annotated[str | None, option("--params", "LIST", "Fit only these parameters.")] = None,
    objective: Annotated[
        str, option("--objective", "NAME", "What to optimise: margin, wins or score.")
    ] = "margin",
    generations: Annotated[
        str, option("--generations", "N", "How many optimiser steps to run.")
    ] = "100",
    games: Annotated[str, shared("--games", "Each candidate plays this many.")] = "4000",
    out: Annotated[str, shared("--out", "It is a .toml strategy file.")] = "tuned.toml",
) -> None:
    """Find the best values for a strategy's parameters.

    \b
    For example: cfsim tune show-scarce --out scarce.toml
    """
    options: dict[str, Any] = how.keywords() | {
        "field": field,
        "self_play": self_play,
        "players": players,
    }
    options |= {"params": [name.strip() for name in params.split(",")] if params else None}
    options |= {"objective": objective, "generations": generations, "games": games, "out": out}
    present(lambda: cfsim.tune(strategy, overwrite=output.overwrite, **options), output)
