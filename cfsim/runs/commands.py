"""The command line that gives a result again."""

import re
from collections.abc import Sequence

from cfsim.game.rules import Rules
from cfsim.notation.rule_files import as_overrides


def command_line(
    words: Sequence[object], seed: int | None, rules: Rules, keep_order: bool = False
) -> str:
    words = ["cfsim", *words]
    if seed is not None:
        words += ["--seed", seed]
    if keep_order:
        words += ["--keep-order"]
    words += [word for rule in as_overrides(rules) for word in ("--rule", rule)]
    return " ".join(quoted(str(word)) for word in words)


def quoted(word: str) -> str:
    """Double quotes suit every shell, unless the word has something that they would expand."""
    if re.fullmatch(r"[\w.,:=/+\-]+", word):
        return word
    return "'" + word.replace("'", "'\\''") + "'" if re.search('[$`"!]', word) else f'"{word}"'
