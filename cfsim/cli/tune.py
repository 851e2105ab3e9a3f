from typing import Annotated, Any

import typer

import cfsim
from cfsim.cli.options import Output, WorkFlags, option, shared, switch
from cfsim.cli.output import present

_START = "Where to start. By default, every feature at weight 0."


def tune(
    how: WorkFlags,
    output: Output,
    strategy: Annotated[str | None, typer.Argument(metavar="[STRATEGY]", help=_START)] = None,
    field: Annotated[str | None, shared("--field", default="doubles-first")] = None,
    self_play: Annotated[bool, switch("--self-play", "Train against its own latest self.")] = False,
    players: Annotated[str | None, shared("--players", "The field repeats to fill it.")] = None,
    params: Annotated[str | None, option("--params", "LIST", "Fit only these parameters.")] = None,
    objective: Annotated[
        str, option("--objective", "NAME", "The aim: margin, wins or score.")
    ] = "margin",
    generations: Annotated[
        str, option("--generations", "N", "How many times to improve it.")
    ] = "100",
    games: Annotated[str, shared("--games", "That is, for each candidate.")] = "4000",
    out: Annotated[str, shared("--out", "It is a strategy's file.")] = "tuned.toml",
) -> None:
    """Find the best values for a strategy's numbers.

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
