"""The command line that gives a result again."""

import re
from collections.abc import Sequence

from cfsim.game.rules import Rules
from cfsim.notation.rule_files import as_overrides


def command_line(words: Sequence[object], seed: int, rules: Rules, keep_order: bool = False) -> str:
    words = ["cfsim", *words, "--seed", seed, *(["--keep-order"] if keep_order else [])]
    words += [word for rule in as_overrides(rules) for word in ("--rule", rule)]
    return " ".join(_quoted(str(word)) for word in words)


def _quoted(word: str) -> str:
    """Double quotes suit every shell, unless the word has something that they would expand."""
    if re.fullmatch(r"[\w.,:=/+\-]+", word):
        return word
    return "'" + word.replace("'", "'\\''") + "'" if re.search('[$`"!]', word) else f'"{word}"'
