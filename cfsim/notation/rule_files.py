"""Rules as a file to edit, and as settings on the command line."""

import re
from collections.abc import Iterable
from typing import Any

from cfsim.errors import CfsimError
from cfsim.files.formats import RULES
from cfsim.files.values import plain_name
from cfsim.game.rules import SETTINGS, Rules, refuse_other_games


def override(rules: Rules, overrides: Iterable[str]) -> Rules:
    """Apply settings typed as `toes=2` or `hand_size=2:21,3:14`. A later one wins."""
    changes: dict[str, Any] = {}
    for text in overrides:
        name, equals, value = text.partition("=")
        if not equals:
            refuse_other_games(name)
            raise CfsimError(f"A rule is written name=value, as in toes=2, not '{text}'.")
        name = plain_name(name, "_")
        value = value.strip().strip("\"'{}")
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


def as_toml(rules: Rules) -> str:
    """A rules file that lists every setting, ready to edit."""
    import tomlkit

    document = tomlkit.document().add(
        tomlkit.comment("House rules for cfsim. Use them with --rules FILE.")
    )
    document["version"] = RULES.version
    for name, value in rules.to_dict().items():
        if isinstance(sizes := value, dict):
            (value := tomlkit.inline_table()).update(
                {str(players): n for players, n in sizes.items()}
            )
        document[name] = tomlkit.item("standard" if value is None else value).comment(
            SETTINGS[name].hint
        )
    return document.as_string()
