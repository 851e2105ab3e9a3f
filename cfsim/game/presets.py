"""Rules by name, or from a file."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from cfsim.errors import CfsimError, described, suggestion
from cfsim.files.formats import RULES
from cfsim.files.settings import read_toml
from cfsim.files.text import FilePath
from cfsim.files.values import plain_keys, plain_name
from cfsim.game.rules import Rules, refuse_other_games

RulesLike = Rules | Mapping[str, object] | FilePath | None

_LONGEST_FILE_NAME = 200  # the system refuses even to look for a much longer one

PRESETS = {
    "standard": Rules(),
    "quick": Rules(set=6),
    "family": Rules(
        hand_size={2: 21, 3: 14, 4: 11, 5: 8, 6: 7, 7: 6, 8: 5},
        opening_arms=6,
        double_finish_on="none",
    ),
    "costly-blanks": Rules(blank_half=25),
    "big-table": Rules(set=15, hand_size=9, opening="set-aside"),
    "marathon": Rules(set=12, rounds="down-and-up", draw="until-fits"),
}


def find_rules(rules: RulesLike) -> Rules:
    """Get house rules from a preset's name, a dict of settings or a file.

    Every ``rules=`` parameter in cfsim takes the same forms.

    Parameters
    ----------
    rules : Rules, str, dict, path or None
        One of these:

        - The name of a preset: "standard"; "quick" (double-six); "family" (six arms, hands for up
          to eight players, no penalty for finishing on a double); "costly-blanks" (25 points for a
          blank half); "big-table" (double-fifteen, for up to 12 players); or "marathon"
          (double-twelve, down and up, drawing until a tile fits).
        - A dict of the parameters of `Rules`. With the key "preset", they change that preset.
        - The path of a TOML file that has the same keys.
        - A `Rules`, which is returned as it is, or None for the standard game.

    Returns
    -------
    Rules
        The rules.

    Examples
    --------
    >>> cfsim.find_rules("quick")
    Rules(set=6)
    >>> cfsim.find_rules({"preset": "quick", "toes": 2})
    Rules(set=6, toes=2)
    """
    if rules is None:
        return PRESETS["standard"]
    if isinstance(rules, Rules):
        return rules
    if isinstance(rules, Mapping):
        return rules_from_table(rules)
    if isinstance(rules, str) and (plain_name(rules) in PRESETS or not _is_path(rules)):
        return preset_named(rules)
    if not isinstance(rules, str) and not hasattr(rules, "__fspath__"):
        raise CfsimError(
            "rules must be a cfsim.Rules, a dict, a preset's name or a file, "
            f"not {described(rules)}."
        )
    settings = read_toml(rules)
    if not settings:
        raise CfsimError(f"{rules} sets no rule. Write one on each line, as in toes = 2.")
    settings = RULES.contents(settings, rules)
    try:
        return rules_from_table(settings)
    except CfsimError as error:
        raise CfsimError(f"{rules}: ", error) from None


def rules_from_table(settings: Mapping[str, object]) -> Rules:
    """Make rules from a file's keys: an optional `preset`, and settings, perhaps in `[rules]`."""
    bare = [(name, value) for name, value in settings.items() if name != "rules"]
    nested = settings.get("rules", {})
    if not isinstance(nested, Mapping):
        raise CfsimError('To start from named rules, write preset = "name".')
    changes = plain_keys([*bare, *nested.items()], "The list of rules")
    return preset_named(changes.pop("preset", "standard")).replace(**changes)


def _is_path(text: str) -> bool:
    if re.search(r"[./\\]", text):
        return True
    return len(text) < _LONGEST_FILE_NAME and Path(text).is_file()


def preset_named(name: object) -> Rules:
    plain = plain_name(name)
    if plain not in PRESETS:
        refuse_other_games(plain)
        raise CfsimError(f"There is no preset or file '{name}'. {suggestion(plain, PRESETS)}")
    return PRESETS[plain]
