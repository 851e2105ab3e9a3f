from typing import Annotated, Any

import typer

import cfsim
from cfsim.cli.options import KeepOrder, Output, StoredFlags, Why, option, shared
from cfsim.cli.output import present

_SUGGEST = "Look longer for tips, and write B with them, as Python."


def explain(
    how: StoredFlags,
    output: Output,
    a: Annotated[str, typer.Argument(metavar="A", help="A strategy.")],
    b: Annotated[str, typer.Argument(metavar="B", help="Another.")],
    field: Annotated[str | None, shared("--field", default="B")] = None,
    games: Annotated[
        str | None, shared("--games", default="50,000; fewer for slow strategies")
    ] = None,
    tips: Annotated[str, option("--tips", "N", "The most tips for B; 0 is quickest.")] = "5",
    suggest: Annotated[str | None, option("--suggest", "FILE", _SUGGEST)] = None,
    why: Why = False,
    keep_order: KeepOrder = False,
) -> None:
    """Say why A beats B, with tips for B.

    \b
    For example: cfsim explain doubles-first greedy
    """
    options: dict[str, Any] = how.keywords() | {"keep_order": keep_order}
    options |= {"tips": tips, "suggest": suggest}
    present(
        lambda: cfsim.explain(a, b, field, games, overwrite=output.overwrite, **options),
        output,
        why,
    )
