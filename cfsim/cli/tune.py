from typing import Annotated, Any

import typer

import cfsim
from cfsim.cli.options import Output, WorkFlags, option, switch
from cfsim.cli.output import present

_START = "Where to start. By default, every feature at weight 0."
_FIELD = "The other seats.  [default: doubles-first]"


def tune(
    how: WorkFlags,
    output: Output,
    strategy: Annotated[str | None, typer.Argument(help=_START)] = None,
    field: Annotated[str | None, option("--field", "LIST", _FIELD)] = None,
    self_play: Annotated[bool, switch("--self-play", "Train against its own latest self.")] = False,
    players: Annotated[str | None, option("--players", "N", "The field repeats to fill.")] = None,
    params: Annotated[str | None, option("--params", "LIST", "Fit only these.")] = None,
    objective: Annotated[str, option("--objective", "NAME", "margin, wins or score.")] = "margin",
    generations: Annotated[str, option("--generations", "N", "Steps of CMA-ES.")] = "100",
    games: Annotated[str, option("--games", "N", "For each candidate in each.")] = "4000",
    out: Annotated[str, option("--out", "FILE", "The strategy file to write.")] = "tuned.toml",
) -> None:
    """Train a player: fit weights, or any strategy's parameters."""
    options: dict[str, Any] = how.keywords() | {
        "field": field,
        "self_play": self_play,
        "players": players,
    }
    options |= {"params": [name.strip() for name in params.split(",")] if params else None}
    options |= {"objective": objective, "generations": generations, "games": games, "out": out}
    present(lambda: cfsim.tune(strategy, overwrite=output.overwrite, **options), output)
