from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from cfsim.cli.options import (
    Json,
    Overwrite,
    RuleOptions,
    Seed,
    option,
)
from cfsim.cli.output import emit, quietly


def play(
    house: RuleOptions,
    against: Annotated[
        str,
        typer.Option("--against", "--strategies", metavar="LIST", help='Other seats: "easy*3".'),
    ] = "medium",
    seed: Seed = None,
    out: Annotated[
        str | None, option("--out", "FILE", "For the record.  [default: game-N.json]")
    ] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Play a game yourself, with hints on request."""
    from cfsim.cli.terminal_game import TerminalGame
    from cfsim.files.writing import writable

    unused = (name for number in count(1) if not Path(name := f"game-{number}.json").exists())
    path = writable(out or next(unused), overwrite=overwrite)
    terminal = TerminalGame(against, seed, house.rules())
    try:
        with quietly(as_json):
            terminal.play()
    finally:
        path = path if out else Path(next(unused)) if path.exists() else path
        terminal.record().save(path, overwrite=overwrite)
    text = f"Saved as {path}. To see what each move cost: cfsim replay {path} --review"
    emit(as_json, terminal.record().to_dict() | {"record": str(path)}, text)
