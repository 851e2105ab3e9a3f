from itertools import count
from pathlib import Path
from typing import Annotated

import typer

import cfsim
from cfsim.cli.options import Json, Overwrite, RuleFlags, Seed, shared, switch
from cfsim.cli.output import emit, quietly
from cfsim.errors import CfsimError


def play(
    house: RuleFlags,
    saved: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="A saved game to continue.")
    ] = None,
    against: Annotated[str | None, shared("--against", 'Such as "easy*3".', "medium")] = None,
    tutor: Annotated[bool, switch("--tutor", "Warn you before a serious mistake.")] = False,
    seed: Seed = None,
    out: Annotated[
        str | None, shared("--out", "The game is saved there after every move.", "game-N.json")
    ] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Play a game yourself, with hints on request.

    \b
    For example: cfsim play --against level:n=5 --tutor
    """
    from cfsim.cli.terminal_game import TerminalGame, new_game, saved_game
    from cfsim.files.writing import writable

    if saved is None:
        record, opponents = new_game(against or "medium", seed, house.rules())
    else:
        loaded = cfsim.load(saved, rules=house.rules())
        if not isinstance(loaded, cfsim.Record):
            raise CfsimError(f"{saved} is not a saved game. Give a file that `cfsim play` wrote.")
        record, opponents = saved_game(loaded, against, seed)
        if out in (None, saved):
            out = saved
            overwrite = True
    names = (f"game-{number}.json" for number in count(1))
    unused = (name for name in names if not Path(name).exists())
    path = writable(out or next(unused), overwrite=overwrite)
    with quietly(as_json):
        terminal = TerminalGame(record, opponents, path, has_tutor=tutor)
        terminal.play()
    text = f"Saved as {path}. To see what each move cost: cfsim review {path}"
    if not terminal.record().rounds[-1].ending:
        text += f"\nTo continue: cfsim play {path}"
    emit(as_json, terminal.record().to_dict() | {"record": str(path)}, text)
