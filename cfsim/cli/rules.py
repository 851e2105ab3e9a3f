import textwrap
from dataclasses import replace
from typing import Annotated

import typer

import cfsim
from cfsim.cli.options import (
    Json,
    RuleOptions,
    switch,
)
from cfsim.cli.output import emit


def rules(
    house: RuleOptions,
    name: Annotated[str | None, typer.Argument(metavar="[PRESET|FILE]")] = None,
    toml: Annotated[bool, switch("--toml", "Print them as a file to edit.")] = False,
    as_json: Json = False,
) -> None:
    """Print the rules in force, in words or as a file."""
    from cfsim.game.presets import PRESETS
    from cfsim.notation.rule_files import as_toml
    from cfsim.notation.rule_words import in_words, rules_title

    chosen = replace(house, base=house.base or name).rules() or cfsim.Rules()
    words = in_words(chosen)
    lines = [
        textwrap.fill(f"{part:<9}{text}", 88, subsequent_indent=" " * 9)
        for part, text in words.items()
    ]
    lines += ["", "Presets, for --rules:"]
    lines += [f"  {preset:<14} {rules_title(each)}" for preset, each in PRESETS.items()]
    data = {"rules": chosen.to_dict(), "words": words, "presets": list(PRESETS)}
    emit(as_json, data, as_toml(chosen).rstrip() if toml else "\n".join(lines))
