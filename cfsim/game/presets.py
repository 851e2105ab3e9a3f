"""Rules by name, from a file or from the command line, and back again."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from cfsim.errors import CfsimError, suggestion
from cfsim.game.rules import CHOICES, Rules
from cfsim.reading import FilePath, check_version, plain_keys, plain_name, read_toml

RulesLike = Rules | FilePath | None

FORMAT_VERSION = 1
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
    """The rules meant by a `Rules`, a preset's name or a TOML file; the standard ones by None."""
    if rules is None:
        return PRESETS["standard"]
    if isinstance(rules, Rules):
        return rules
    if isinstance(rules, str) and (plain_name(rules) in PRESETS or not _is_path(rules)):
        return _preset(rules)
    if not isinstance(rules, str) and not hasattr(rules, "__fspath__"):
        raise CfsimError(f"rules must be a cfsim.Rules, a preset's name or a file, not {rules!r}.")
    if not (settings := read_toml(rules)):
        raise CfsimError(f"{rules} sets no rule. Write one a line, as in toes = 2.")
    check_version(settings.pop("version", FORMAT_VERSION), FORMAT_VERSION, rules)
    try:
        return rules_from_table(settings)
    except CfsimError as error:
        raise CfsimError(f"{rules}: {error}") from None


def rules_from_table(settings: Mapping[str, Any]) -> Rules:
    """Rules from a file's keys: an optional `preset`, and settings, bare or under `[rules]`."""
    pairs = [pair for pair in settings.items() if pair[0] != "rules"]
    if not isinstance(nested := settings.get("rules", {}), Mapping):
        raise CfsimError('To start from named rules, write preset = "name".')
    changes = plain_keys([*pairs, *nested.items()], "It")
    return _preset(changes.pop("preset", "standard")).replace(**changes)


def _is_path(text: str) -> bool:
    return bool(re.search(r"[./\\]", text)) or (len(text) < 200 and Path(text).is_file())


def _preset(name: object) -> Rules:
    if (plain := plain_name(name)) not in PRESETS:
        raise CfsimError(f"There is no preset or file '{name}'. {suggestion(plain, PRESETS)}")
    return PRESETS[plain]


def override(rules: Rules, overrides: Iterable[str]) -> Rules:
    """Apply settings typed as `toes=2` or `hand_size=2:21,3:14`. A later one wins."""
    changes: dict[str, Any] = {}
    for text in overrides:
        name, equals, value = text.partition("=")
        if not equals:
            raise CfsimError(f"A rule is written name=value, as in toes=2, not '{text}'.")
        name, value = plain_name(name, "_"), value.strip().strip("\"'{}")
        if name == "hand_size" and re.search("[:=]", value):
            entries = (re.split("[:=]", entry, maxsplit=1) for entry in value.split(","))
            changes[name] = {entry[0]: "".join(entry[1:]) for entry in entries}
        else:
            changes[name] = value
    return rules.replace(**changes)


def as_overrides(rules: Rules) -> list[str]:
    """The inverse of `override`, starting from the standard rules."""
    changes = rules.changes()
    if isinstance(sizes := changes.get("hand_size"), dict):
        changes["hand_size"] = ",".join(f"{players}:{size}" for players, size in sizes.items())
    return [f"{name}={value}" for name, value in changes.items()]


def rules_title(rules: Rules) -> str:
    """A few words for a caption."""
    others = [text for text in as_overrides(rules) if not text.startswith("set=")]
    return f"double-{rules.set}, {', '.join(others) or 'standard rules'}"


def as_toml(rules: Rules) -> str:
    """A rules file that lists every setting, ready to edit."""
    lines = ["# House rules for cfsim. Use them with --rules FILE.", f"version = {FORMAT_VERSION}"]
    for name, value in rules.to_dict().items():
        if isinstance(value, dict):
            text = "{ " + ", ".join(f"{players} = {size}" for players, size in value.items()) + " }"
        else:
            text = str(value) if isinstance(value, int) else f'"{value or "standard"}"'
        hint = _HINTS.get(name) or " | ".join(CHOICES[name])
        lines.append(f"{f'{name} = {text}':<32}  # {hint}")
    return "\n".join(lines) + "\n"


_HINTS = {
    "set": "6 | 9 | 12 | 15 | 18",
    "hand_size": "standard, a number, or by table size: { 2 = 21, 3 = 14 }",
    "opening_arms": "tiles laid against the opening double",
    "toes": "tiles laid against any other double",
    "yard_reserve": "tiles that are never drawn",
    "double_blank": "what 0-0 costs",
    "blank_half": "added to a tile with one blank half",
    "double_finish": "the penalty for ending on a double",
}
