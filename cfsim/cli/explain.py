from typing import Annotated, Any

import typer

import cfsim
from cfsim.cli.options import KeepOrder, Output, StoredFlags, option, switch
from cfsim.cli.output import present

_GAMES = "For each.  [default: 50,000; fewer for slow strategies]"
_SUGGEST = "Look longer for tips, and write B with them, as Python."


def explain(
    how: StoredFlags,
    output: Output,
    a: Annotated[str, typer.Argument(metavar="A")],
    b: Annotated[str, typer.Argument(metavar="B")],
    field: Annotated[
        str | None, option("--field", "LIST", "The other seats.  [default: B]")
    ] = None,
    games: Annotated[str | None, option("--games", "N", _GAMES)] = None,
    tips: Annotated[str, option("--tips", "N", "The most tips for B; 0 is quickest.")] = "5",
    suggest: Annotated[str | None, option("--suggest", "FILE", _SUGGEST)] = None,
    why: Annotated[bool, switch("--why", "Also split it by tile, hand size and round.")] = False,
    keep_order: KeepOrder = False,
) -> None:
    """Say why A beats B: tips for B, and the gap split among their choices."""
    options: dict[str, Any] = how.keywords() | {"keep_order": keep_order}
    options |= {"tips": tips, "suggest": suggest}
    present(
        lambda: cfsim.explain(a, b, field, games, overwrite=output.overwrite, **options),
        output,
        why,
    )
