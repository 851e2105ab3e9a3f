from typing import Annotated, Any

import typer

import cfsim
from cfsim.cli.options import Output, Resume, RuleFlags, option, shared
from cfsim.cli.output import present

_START = "The network to start from: master or a .npz file. By default, random weights."


def train(
    house: RuleFlags,
    output: Output,
    start: Annotated[str | None, typer.Argument(metavar="[START]", help=_START)] = None,
    minutes: Annotated[str, option("--minutes", "N", "How long to train, in all.")] = "5",
    field: Annotated[str | None, shared("--field", "Without it, the network plays itself.")] = None,
    players: Annotated[str | None, shared("--players")] = None,
    out: Annotated[str, shared("--out", "It is a .npz network file.")] = "trained.npz",
    resume: Resume = False,
    seed: Annotated[str | None, shared("--seed", "Training is timed, so it still varies.")] = None,
) -> None:
    """Train a network for your rules and table size.

    \b
    For example: cfsim train master --rules family --players 5 --out ours.npz
    """
    options: dict[str, Any] = {"minutes": minutes, "field": field, "players": players, "out": out}
    options |= {"resume": resume, "seed": seed, "overwrite": output.overwrite, "progress": True}
    present(lambda: cfsim.train(start, rules=house.rules(), **options), output)
