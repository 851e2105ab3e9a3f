"""The house rules as a form: a label for each setting, and for each of its values."""

import re

from cfsim.errors import Argument
from cfsim.game.rules import SETS, SETTINGS, Rules
from cfsim.notation.rule_files import rules_title
from cfsim.reports.scenes import Json

LABELS = {
    "set": "Set",
    "hand_size": "Tiles in a hand",
    "rounds": "Rounds",
    "opening": "The opening double",
    "opening_arms": "Arms on the opening double",
    "toes": "Toes on a foot",
    "draw": "If you cannot play",
    "drawn_tile": "A drawn tile that fits",
    "yard_reserve": "Tiles that stay in the yard",
    "round_ends": "A round is blocked",
    "double_blank": "Points for 0-0",
    "blank_half": "Extra points for a blank half",
    "double_finish": "Points for ending on a double",
    "double_finish_on": "Who pays for that double",
}
_VALUES = {
    "down": "Down to 0-0",
    "down-and-up": "Down and back up",
    "draw-in-turn": "Draw for it in turn",
    "draw-together": "All draw equally often",
    "set-aside": "Set it aside",
    "highest-held": "The highest one held",
    "next-lower": "Or else the next lower",
    "until-fits": "Draw until a tile fits",
    "play": "Must be played",
    "wait": "Waits a turn",
    "optional": "May be kept",
    "blocked": "When nobody can play",
    "first-pass": "At the first pass",
    "dead-table": "As soon as nothing fits",
    "going-out": "Whoever goes out",
    "last-tile-played": "Whoever played last",
    "none": "Nobody",
}
_ONE = {"rounds": "One round", "draw": "Draw one tile"}
_SETTING = re.compile(r"(\w+)=(\S+)")
_NUMERIC = re.compile(r"\b(toes|" + "|".join(name for name in LABELS if "_" in name) + r")\b")


def fields() -> list[Json]:
    """Describe each setting. One without choices is a number."""
    return [
        {"name": name, "label": label, "choices": _choices(name)} for name, label in LABELS.items()
    ]


def title_in_words(rules: Rules) -> str:
    """Name some rules, with the form's words for each setting that is not the preset's."""

    def in_words(setting: re.Match[str]) -> str:
        name, value = setting.groups()
        return f"{LABELS[name]}: {dict(_choices(name)).get(value, value)}".lower()

    return _SETTING.sub(in_words, rules_title(rules).replace(", ", " · "))


def _choices(name: str) -> list[tuple[str, str]]:
    if name == "set":
        return [(str(highest), f"Double-{highest}") for highest in SETS]
    return [(each, _VALUES.get(each) or _ONE[name]) for each in SETTINGS[name].choices]


def with_labels(part: str | Argument) -> str | Argument:
    """Put the form's labels in place of the names of numeric settings, in part of an error."""
    if isinstance(part, Argument):
        return part
    return _NUMERIC.sub(lambda name: f"“{LABELS[name[0]]}”", part)
