from typing import Annotated, Any

import typer

import cfsim
from cfsim.cli.options import GameFlags, KeepOrder, Output, Strategies, option
from cfsim.cli.output import present
from cfsim.cli.run import NAME_THEM
from cfsim.errors import CfsimError

_AXES = "A rule, a parameter or players: toes=2,3. Repeatable."


def sweep(
    how: GameFlags,
    output: Output,
    names: Annotated[list[str] | None, typer.Argument(metavar="[STRATEGIES]")] = None,
    strategies: Strategies = None,
    over: Annotated[list[str] | None, option("--over", "NAME=VALUES", _AXES)] = None,
    field: Annotated[str | None, option("--field", "LIST", "These fill the other seats.")] = None,
    games: Annotated[str, option("--games", "N", "At each setting.")] = "100,000",
    keep_order: KeepOrder = False,
) -> None:
    """Repeat a comparison across rules, table sizes or a parameter."""
    seated = [*(names or []), *filter(None, [strategies])]
    if not seated:
        raise CfsimError(NAME_THEM)
    axes = {key: values for key, _, values in (text.partition("=") for text in over or [])}
    if len(axes) < len(over or []) or not all(axes.values()):
        raise CfsimError("Give each --over once, with all its values, as in --over toes=2,3.")
    options: dict[str, Any] = how.keywords() | {"field": field, "keep_order": keep_order}
    present(lambda: cfsim.sweep(seated, axes, games, **options), output)
