"""Errors for a program that sent a request, which has keys where a person has options."""

import re

from cfsim.notation.positions import FIELDS

_OPTION = re.compile(rf"""--({"|".join([*FIELDS, "set"])})\b(?: ("[^"]*"|\d(?:[-:,]?\d)*))?""")
_RULE = re.compile(r"--rule (\w+)=([\w-]+)")


def in_keys(message: str) -> str:
    """Put a message on one line, and turn `--foot 6` in it into `"foot": 6`."""
    message = _RULE.sub(_as_rules, " ".join(message.split()))
    return _OPTION.sub(_as_key, message)


def _as_rules(found: re.Match[str]) -> str:
    return f'"rules": {{"{found[1]}": {_as_value(found[2])}}}'


def _as_key(found: re.Match[str]) -> str:
    return f'"{found[1]}"' if found[2] is None else f'"{found[1]}": {_as_value(found[2])}'


def _as_value(text: str) -> str:
    return text if text.isdigit() or text.startswith('"') else f'"{text}"'
