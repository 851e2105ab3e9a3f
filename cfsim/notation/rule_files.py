"""Rules as a file to edit, and as settings on the command line."""

import re
from collections.abc import Iterable, Mapping

from cfsim.errors import CfsimError
from cfsim.files.formats import RULES
from cfsim.files.values import plain_name
from cfsim.game.presets import PRESETS, RulesLike, find_rules
from cfsim.game.rules import SETTINGS, Rules, refuse_other_games


def override(rules: Rules, overrides: Iterable[str]) -> Rules:
    """Apply settings typed as `toes=2` or `hand_size=2:21,3:14`. A later one wins."""
    return rules.replace(**typed_changes(overrides))


def typed_changes(overrides: Iterable[str]) -> dict[str, str | dict[str, str]]:
    changes: dict[str, str | dict[str, str]] = {}
    for text in overrides:
        name, equals, value = text.partition("=")
        if not equals:
            refuse_other_games(name)
            raise CfsimError(f"A rule is written name=value, as in toes=2, not '{text}'.")
        name = plain_name(name, "_")
        value = value.strip().strip("\"'{}")
        if name == "hand_size" and re.search("[:=]", value):
            changes[name] = _hand_sizes(value)
        else:
            changes[name] = value
    return changes


def _hand_sizes(text: str) -> dict[str, str]:
    """Split "2:21,3:14" or "2:21/3:14" into hand sizes by table size, which `Rules` then checks."""
    sizes = {}
    for entry in re.split("[,/]", text):
        players, *size = re.split("[:=]", entry, maxsplit=1)
        sizes[players] = "".join(size)
    return sizes


def as_overrides(rules: Rules) -> list[str]:
    """List the settings with which `override` turns the standard rules into these."""
    changes = rules.changes()
    sizes = changes.get("hand_size")
    if isinstance(sizes, dict):
        changes["hand_size"] = ",".join(f"{players}:{size}" for players, size in sizes.items())
    return [f"{name}={value}" for name, value in changes.items()]


def value_as_word(value: object) -> str:
    """Write a rule's value without a comma, so that it can stand in a list."""
    if isinstance(value, Mapping):
        return "/".join(f"{players}:{size}" for players, size in value.items())
    return str(value)


def rules_as_word(rules: Rules) -> str:
    """Write rules as the nearest preset and their changes to it, such as `family+toes=2`."""

    def starting_from(preset: str) -> list[str]:
        start = PRESETS[preset].to_dict()
        changes = {name: value for name, value in rules.to_dict().items() if value != start[name]}
        return [preset, *(f"{name}={value_as_word(value)}" for name, value in changes.items())]

    nearest = min(PRESETS, key=lambda preset: len(starting_from(preset)))
    return "+".join(starting_from(nearest))


def rules_from_word(given: RulesLike) -> Rules:
    """Find rules as `find_rules` does, and also read text such as `ours.toml+toes=2`."""
    if not isinstance(given, str):
        return find_rules(given)
    start, *changes = re.split(r"\+(?=[\w\s-]+=)", given)
    return override(find_rules(start.strip()), changes)


def as_toml(rules: Rules) -> str:
    """Write a rules file that lists every setting, ready to edit."""
    import tomlkit

    document = tomlkit.document()
    document.add(tomlkit.comment("House rules for cfsim. Use them with --rules FILE."))
    document["version"] = RULES.version
    for name, value in rules.to_dict().items():
        if isinstance(value, dict):
            sizes = tomlkit.inline_table()
            sizes.update({str(players): size for players, size in value.items()})
            value = sizes
        elif value is None:
            value = "standard"
        document[name] = tomlkit.item(value).comment(SETTINGS[name].hint)
    return document.as_string()


def rules_title(rules: Rules) -> str:
    """Name some rules in a few words. A preset's name replaces its settings, if it has several."""
    for name, preset in PRESETS.items():
        if len(_settings(preset)) > 1 and set(as_overrides(preset)) <= set(as_overrides(rules)):
            others = ", ".join(text for text in _settings(rules) if text not in _settings(preset))
            return f"double-{rules.set}, {name} rules" + (f" with {others}" if others else "")
    return settings_title(rules)


def settings_title(rules: Rules) -> str:
    """Name the set, and list every setting that is not standard."""
    return f"double-{rules.set}, {', '.join(_settings(rules)) or 'standard rules'}"


def _settings(rules: Rules) -> list[str]:
    return [text for text in as_overrides(rules) if not text.startswith("set=")]


def house_rules(rules: Rules) -> list[str]:
    """Give a line that names the rules, unless they are the standard ones."""
    return [f"Rules: {rules_title(rules)}."] if rules.changes() else []
