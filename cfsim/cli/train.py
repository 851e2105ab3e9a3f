from typing import Annotated, Any

import typer

import cfsim
from cfsim.cli.options import Output, RuleFlags, option, switch
from cfsim.cli.output import present

_START = "master, or a network's file. By default it starts from nothing."
_SEED = "Seeds the games. Training is timed, so it does not repeat exactly."


def train(
    house: RuleFlags,
    output: Output,
    start: Annotated[str | None, typer.Argument(help=_START)] = None,
    minutes: Annotated[str, option("--minutes", "N", "How long to train, in all.")] = "5",
    field: Annotated[str | None, option("--field", "LIST", "Play these, and not itself.")] = None,
    players: Annotated[str | None, option("--players", "N", "Seats at the table.")] = None,
    out: Annotated[str, option("--out", "FILE", "The network to write.")] = "trained.npz",
    resume: Annotated[bool, switch("--resume", "Go on from the checkpoint beside --out.")] = False,
    seed: Annotated[str | None, option("--seed", "N", _SEED)] = None,
) -> None:
    """Teach a network to play your table's game."""
    options: dict[str, Any] = {"minutes": minutes, "field": field, "players": players, "out": out}
    options |= {"resume": resume, "seed": seed, "overwrite": output.overwrite, "progress": True}
    present(lambda: cfsim.train(start, rules=house.rules(), **options), output)
