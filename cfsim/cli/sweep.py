from typing import Annotated, Any

import typer

import cfsim
from cfsim.cli.options import GameFlags, KeepOrder, Output, Strategies, option, shared
from cfsim.cli.output import present
from cfsim.cli.run import NO_STRATEGIES
from cfsim.errors import CfsimError

_AXES = "What to vary: a rule, a parameter or players, as in toes=2,3. Repeatable."


def sweep(
    how: GameFlags,
    output: Output,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[STRATEGIES]", help="Who plays each seat.")
    ] = None,
    strategies: Strategies = None,
    over: Annotated[list[str] | None, option("--over", "NAME=VALUES", _AXES)] = None,
    field: Annotated[str | None, shared("--field")] = None,
    games: Annotated[str, shared("--games", "Each setting gets this many.")] = "100,000",
    keep_order: KeepOrder = False,
) -> None:
    """Repeat a run for each value of a rule or a parameter.

    \b
    For example: cfsim sweep greedy,doubles-first --over toes=2,3
    """
    seated = [*(names or []), *filter(None, [strategies])]
    if not seated:
        raise CfsimError(NO_STRATEGIES)
    axes = {key: values for key, _, values in (text.partition("=") for text in over or [])}
    if len(axes) < len(over or []) or not all(axes.values()):
        raise CfsimError("Give each --over once, with all its values, as in --over toes=2,3.")
    options: dict[str, Any] = how.keywords() | {"field": field, "keep_order": keep_order}
    present(lambda: cfsim.sweep(seated, axes, games, **options), output)
