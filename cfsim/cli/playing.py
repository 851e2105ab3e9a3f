"""The command that deals the user in."""

import sys
from contextlib import redirect_stdout
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from cfsim.cli import options as opt
from cfsim.cli.options import option, rules_of
from cfsim.cli.output import emit


def play(
    against: Annotated[
        str,
        typer.Option("--against", "--strategies", metavar="LIST", help='Other seats: "easy*3".'),
    ] = "medium",
    seed: opt.Seed = None,
    highest: opt.Set = None,
    rules: opt.Rules = None,
    rule: opt.Rule = None,
    out: Annotated[
        str | None, option("--out", "FILE", "For the record.  [default: game-N.json]")
    ] = None,
    overwrite: opt.Overwrite = False,
    as_json: opt.Json = False,
) -> None:
    """Play a game yourself, with hints on request."""
    from cfsim.cli.sitting import Sitting
    from cfsim.writing import writable

    unused = (name for number in count(1) if not Path(name := f"game-{number}.json").exists())
    path = writable(out or next(unused), overwrite=overwrite)
    sitting = Sitting(against, seed, rules_of(rules, highest, rule))
    try:
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            sitting.play()
    finally:
        path = path if out else Path(next(unused)) if path.exists() else path
        sitting.record().save(path, overwrite=overwrite)
    text = f"Saved as {path}. To see what each move cost: cfsim replay {path} --review"
    emit(as_json, sitting.record().to_dict() | {"record": str(path)}, text)
