"""The command line that reproduces a result."""

import re
from collections.abc import Sequence

from cfsim.game.rules import Rules
from cfsim.notation.rule_files import as_overrides


def command_line(
    words: Sequence[object], seed: int | None, rules: Rules, keep_order: bool = False
) -> str:
    """Write a command from its own words and the options that all commands share."""
    line = ["cfsim", *words]
    if seed is not None:
        line += ["--seed", seed]
    if keep_order:
        line.append("--keep-order")
    for rule in as_overrides(rules):
        line += ["--rule", rule]
    return " ".join(quoted(str(word)) for word in line)


def quoted(word: str) -> str:
    """Quote a word if a shell needs that. Double quotes suit every shell, so they come first."""
    if re.fullmatch(r"[\w.,:=/+\-]+", word):
        return word
    if not re.search('[$`"!]', word):
        return f'"{word}"'
    escaped = word.replace("'", "'\\''")
    return f"'{escaped}'"
