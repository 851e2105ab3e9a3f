from typing import Annotated, Any

import typer

import cfsim
from cfsim.cli.options import KeepOrder, Output, StoredFlags, Why, option, shared
from cfsim.cli.output import present

_SUGGEST = "Search longer for tips, and write B plus the tips to this .py file."


def explain(
    how: StoredFlags,
    output: Output,
    a: Annotated[str, typer.Argument(metavar="A", help="The stronger strategy.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The strategy to find tips for.")],
    field: Annotated[str | None, shared("--field", default="B")] = None,
    games: Annotated[
        str | None, shared("--games", default="50,000; fewer for slow strategies")
    ] = None,
    tips: Annotated[str, option("--tips", "N", "The most tips to look for. 0 is quickest.")] = "5",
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
