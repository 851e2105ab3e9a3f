from typing import Annotated, Any

import typer

import cfsim
from cfsim.cli.options import KeepOrder, Output, StoredFlags, option, switch
from cfsim.cli.output import present

_GAMES = "For each.  [default: 50,000; fewer for slow strategies]"
_SUGGEST = "Write B with the rules that recover most of the gap, as Python."


def explain(
    how: StoredFlags,
    output: Output,
    a: Annotated[str, typer.Argument(metavar="A")],
    b: Annotated[str, typer.Argument(metavar="B")],
    field: Annotated[
        str | None, option("--field", "LIST", "The other seats.  [default: B]")
    ] = None,
    games: Annotated[str | None, option("--games", "N", _GAMES)] = None,
    suggest: Annotated[str | None, option("--suggest", "FILE", _SUGGEST)] = None,
    why: Annotated[bool, switch("--why", "Also split it by tile, hand size and round.")] = False,
    keep_order: KeepOrder = False,
) -> None:
    """Say why A beats B: the gap, split among their choices."""
    options: dict[str, Any] = how.keywords() | {"suggest": suggest, "keep_order": keep_order}
    present(
        lambda: cfsim.explain(a, b, field, games, overwrite=output.overwrite, **options),
        output,
        why,
    )
