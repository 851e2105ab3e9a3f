from dataclasses import replace
from typing import Annotated

import typer

import cfsim
from cfsim.cli.options import Json, RuleFlags, switch
from cfsim.cli.output import emit


def rules(
    house: RuleFlags,
    name: Annotated[
        str | None, typer.Argument(metavar="[PRESET|FILE]", help="The same as --rules.")
    ] = None,
    toml: Annotated[bool, switch("--toml", "Print the rules as a file to edit.")] = False,
    as_json: Json = False,
) -> None:
    """Print the rules, in words or as a file to edit.

    \b
    For example: cfsim rules family --toml
    """
    from cfsim.game.presets import PRESETS
    from cfsim.notation.rule_files import as_toml
    from cfsim.reports.rule_words import in_words, rules_text

    chosen = replace(house, base=house.base or name).rules() or cfsim.Rules()
    data = {"rules": chosen.to_dict(), "words": in_words(chosen), "presets": list(PRESETS)}
    emit(as_json, data, as_toml(chosen).rstrip() if toml else rules_text(chosen))
