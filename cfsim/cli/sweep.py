from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Any

import typer

import cfsim
from cfsim.cli.options import GameFlags, KeepOrder, Output, Strategies, option, shared, switch
from cfsim.cli.output import present
from cfsim.cli.run import NO_STRATEGIES
from cfsim.errors import CfsimError

_AXES = (
    "What to vary: a rule, a parameter, players, rules or field, as in toes=2,3, players=2..6, "
    "double_finish=0..50:10 or rules=standard,ours.toml. Repeatable."
)
_WHY = "Also show where the result comes from. That is each setting's length, fairness and luck."


def sweep(
    how: GameFlags,
    output: Output,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[STRATEGIES]", help="Who plays each seat.")
    ] = None,
    strategies: Strategies = None,
    over: Annotated[list[str] | None, option("--over", "NAME=VALUES", _AXES)] = None,
    field: Annotated[
        str | None, shared("--field", "Each strategy then plays only against them.")
    ] = None,
    games: Annotated[str, shared("--games", "Each setting gets this many.")] = "100,000",
    keep_order: KeepOrder = False,
    why: Annotated[bool, switch("--why", _WHY)] = False,
) -> None:
    """Repeat a run under several rules, table sizes, fields or values of a parameter.

    \b
    For example: cfsim sweep greedy,doubles-first --over toes=2,3
    """
    seated = [*(names or []), *filter(None, [strategies])]
    if not seated:
        raise CfsimError(NO_STRATEGIES)
    axes = {key: values for key, _, values in (text.partition("=") for text in over or [])}
    if len(axes) < len(over or []) or not all(axes.values()):
        raise CfsimError("Give each --over once, with all its values, as in --over toes=2,3.")
    options: dict[str, Any] = _keywords(how, axes) | {"field": field, "keep_order": keep_order}
    present(lambda: cfsim.sweep(seated, axes, games, **options), output, why)


def _keywords(how: GameFlags, axes: Iterable[str]) -> dict[str, Any]:
    """In a sweep over sets of rules, --rule and --set stay changes, to be made in every set."""
    from cfsim.files.values import plain_name
    from cfsim.notation.rule_files import typed_changes

    if "rules" not in map(plain_name, axes):
        return how.keywords()
    without_rules = replace(how, highest=None, base=None, rule=None)
    return without_rules.keywords() | {"rules": how.base or typed_changes(how.changes)}
