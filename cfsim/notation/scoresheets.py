"""The lines of a scoresheet, as people type them: comments, titles and headings."""

import difflib
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from cfsim.errors import CfsimError, suggestion
from cfsim.files.values import plain_name, plain_punctuation
from cfsim.game.presets import PRESETS
from cfsim.game.rules import SETTINGS, refuse_other_games
from cfsim.game.tiles import Tile
from cfsim.notation.sheet_players import seats_named

LONGEST_LINE = 5000
_HEADINGS = "players", "hand", "my hand", "rules", "rule", "scores", "opening"
_HEADING = re.compile(rf"({'|'.join(_HEADINGS)})\b(?!-)\s*([:=]?)\s*(.*)", re.IGNORECASE)
# These need their colon, since a title may start in the same way.
_OTHER_HEADINGS = {
    "rule": re.compile(r"(?:house|our|game|table)[ -]rules?\s*[:=]\s*(.*)", re.IGNORECASE),
    "scores": re.compile(
        r"(?:scores?|totals?)(?: so far| (?:after|before) (?:the )?round(?: \w+)?)?\s*[:=]\s*(.*)",
        re.IGNORECASE,
    ),
}
_SETTING_NAME = "|".join(name.replace("_", "[ _-]") for name in SETTINGS)
_SPEAKS_OF_RULES = re.compile(
    rf"""\b(?:{_SETTING_NAME})\s*=
    | \b(?:rules?|{"|".join(name.replace("_", "[ _-]") for name in SETTINGS if "_" in name)})\s*:
    | \b(?:{"|".join(name for name in PRESETS if name != "standard")})\ rules\b
    | \b(?:\d+|one|two|four|five|six)\ (?:toes?|arms?)\b
    | \b(?:toes|double[ _-]blank|0-0)(?:\ (?:is|costs?|counts?|scores?|worth))*[ :]+\d+(?![\d-])""",
    re.IGNORECASE | re.VERBOSE,
)
_SPEAKS_OF_SCORES = re.compile(
    r"\b(?:after|scores?|totals?|points)\b[^:]*+:\D*+\d++[, ]\D*+\d", re.IGNORECASE
)
_SETTING_START = re.compile(rf"(?<![\w-])(?:{_SETTING_NAME}|[^\W\d][\w-]*+) ?=", re.IGNORECASE)
_BETWEEN_SETTINGS = re.compile(r"(?:[,;. ]|\band\b|\bwith\b){1,9}$", re.IGNORECASE)
_IS_SHEET = re.compile(r"^[^\w\n]*+players\b(?!\W{0,9}=\s*+[\d\[])", re.IGNORECASE | re.MULTILINE)
_SETTING = re.compile(r"(\w[\w \-]*+)[:=]")
_ROUND_WORD = re.compile(r"\b(?:round|game|deal)\b", re.IGNORECASE)
_ROUND_PREFIX = re.compile(r"\W*+round ?\w++\W*+", re.IGNORECASE)
_DOUBLE = re.compile(r"(?<![\d-])(\d\d?) ?[-|] ?\1(?![\d-])")
_NUMBERED_NAME = r"(?<=[^\W\d_]) ?#\d++(?= ?(?:[,;#]|and\b|$))"  # as in Player #1
_NUMBERING = re.compile(r"^(?:\d+[.)]|[-*•])\s+")


def is_scoresheet(text: str) -> bool:
    return not text.lstrip().startswith("{") and bool(_IS_SHEET.search(text))


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, with their numbers."""
    for number, line in enumerate(text.split("\n"), 1):
        plain = " ".join(plain_punctuation(line).split())
        if plain:
            yield number, plain


def without_comment(line: str, names: Sequence[str]) -> str:
    """Remove a line's numbering and its comment. The # in a name such as Player #1 stays."""
    line = _NUMBERING.sub("", line.partition("//")[0].strip())
    kept = [re.escape(name) for name in names if "#" in name]
    if _IS_SHEET.match(line):
        kept.append(_NUMBERED_NAME)
    found = re.match(rf"(?:{'|'.join([*kept, '[^#]'])})*+", line, re.IGNORECASE)
    plain = found[0].strip() if found else ""
    if len(plain) > LONGEST_LINE:
        raise CfsimError(f"The line is over the limit of {LONGEST_LINE:,} characters. Split it.")
    return plain


def heading_of(line: str, *, may_be_title: bool = False) -> tuple[str, str] | None:
    """Split a line such as `hand: 9-4 6-6` into its kind and the rest."""
    for kind, heading in _OTHER_HEADINGS.items():
        if other := heading.fullmatch(line):
            return kind, other[1]
    found = _HEADING.fullmatch(line)
    if not found:
        return None
    kind = found[1].lower().removeprefix("my ").replace("rules", "rule")
    is_rule = kind == "rule" and ("=" in found[3] or " " not in found[3])
    if may_be_title and not found[2] and not is_rule:
        return None
    return kind, found[3]


def has_players_heading(text: str) -> bool:
    return bool(re.search(r"players[ \t]*+[:=]", text, re.IGNORECASE))


def rules_in(text: str) -> tuple[str, list[str]]:
    """Split `family, toes=2 double_blank=0` into a name, which may be empty, and settings."""
    starts = [found.start() for found in _SETTING_START.finditer(text)]
    parts = [text[start:end] for start, end in pairwise([0, *starts, len(text)])]
    name, *settings = (_BETWEEN_SETTINGS.sub("", part) for part in parts)
    for setting in settings:
        key = plain_name(setting.partition("=")[0], "_")
        if key not in SETTINGS:
            refuse_other_games(key)
            raise CfsimError(f"There is no rule '{key}'. {suggestion(key, SETTINGS)}")
    return name, settings


def _refuse_rules_in(skipped: str) -> None:
    """Refuse a title or a heading that states a rule, which would otherwise be ignored."""
    if _SPEAKS_OF_RULES.search(skipped):
        raise CfsimError(
            "This looks like a house rule. Write it before the first hand, as in rule: toes=2 or "
            "rules: family. If it is only a remark, put # before it."
        )


def check_title(line: str) -> None:
    """Refuse a line above the first hand that looks like a setting, since a title is skipped."""
    found = _SETTING.match(line)
    key = plain_name(found[1], "_") if found else ""
    if key in SETTINGS:
        raise CfsimError(f"A house rule must start with 'rule:'. Write rule: {key}=...")
    nearest = difflib.get_close_matches(key, _HEADINGS, n=1, cutoff=0.75)
    if nearest:
        raise CfsimError(f"There is no heading '{key}'. Did you mean '{nearest[0]}'?")
    _refuse_rules_in(line)


def without_round_heading(line: str, names: Sequence[str]) -> str:
    """Remove a heading such as `Round 1` or `== The 9-9 round ==`, or a ruled line."""
    if seats_named(line.casefold(), names) or heading_of(line):
        return line
    prefix = _ROUND_PREFIX.match(line)
    rest = line[prefix.end() :] if prefix else ""
    if rest and (seats_named(rest.casefold(), names) or heading_of(rest)):
        return rest
    if re.search(r"\w", line) and not _ROUND_WORD.search(line):
        return line
    _refuse_rules_in(line)
    if _SPEAKS_OF_SCORES.search(line):
        raise CfsimError(
            "This looks like scores. Write the totals as scores: 10, 25, or put # before it."
        )
    return ""


def double_in_round_heading(line: str, names: Sequence[str]) -> Tile | None:
    """Give the double that a heading such as `The 5-5 round` names."""
    found = _DOUBLE.search(line)
    if not found or "round" not in line.lower() or without_round_heading(line, names):
        return None
    return Tile(int(found[1]), int(found[1]))
