"""What a sweep varies: its axes, read from lists, ranges and text."""

import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from cfsim.errors import Argument, CfsimError, described
from cfsim.files.values import plain_name, plain_punctuation, typed_value
from cfsim.game.rules import SETTINGS
from cfsim.notation.rule_files import rules_as_word, rules_from_word, value_as_word
from cfsim.notation.tiles import refuse_thousands
from cfsim.strategies.interface.parameters import parameter_text
from cfsim.strategies.lookup.finder import Finder
from cfsim.strategies.lookup.names import LONGEST_NAME, numbered

MOST_SETTINGS = 1000
PLAYERS = "players"
RULES = "rules"
FIELD = "field"

_NUMBER = r"\s*([+-]?\d{1,30}(?:\.\d{1,30})?)\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?:(?::|\.\.){_NUMBER})?")
_NAME = r"\w[\w -]*"
_NAME_AND_RULES = re.compile(rf"({_NAME})=(.+)")
_PLUS_BETWEEN_STRATEGIES = re.compile(r"\+(?!\d)")  # and not the one in 1e+20


class Value(NamedTuple):
    """One value on an axis."""

    value: Any
    """A `Rules` on the axis of rules, a list of strategies on that of the field, or as given."""
    name: str
    """What results call it."""
    typed: str
    """How the command line gives it."""


class _NamedRules(NamedTuple):
    name: str
    given: Any


Axes = Mapping[str, list[Value]]
Setting = Mapping[str, Value]
"""One value for each thing that is swept."""


def axes_of(over: Mapping[str, Iterable[object]], finder: Finder) -> Axes:
    if not isinstance(over, Mapping) or not over:
        raise CfsimError("Say what to sweep, as in ", Argument("over", {"toes": [2, 3]}), ".")
    listed: dict[str, list[Any]] = {}
    for given, values in over.items():
        key = _key(given)
        if plain_name(key) in map(plain_name, listed):
            raise CfsimError(f"The sweep varies {key} twice. List all its values in one place.")
        if key == FIELD and isinstance(values, Mapping):
            raise CfsimError(f"Give the values of {key} as a list, not as a dict.")
        if key == RULES and isinstance(values, Mapping):
            values = [_named_rules(name, rules) for name, rules in values.items()]
        listed[key] = list(islice(_expanded(key, values), MOST_SETTINGS + 1))
        if not listed[key]:
            raise CfsimError(f"There are no values for {key}. List at least one.")
    if math.prod(map(len, listed.values())) > MOST_SETTINGS:
        raise CfsimError(
            f"A sweep can have at most {MOST_SETTINGS:,} combinations of values. "
            "List fewer, or give a range a larger step."
        )
    return {key: _values(key, values, finder) for key, values in listed.items()}


def _key(given: object) -> str:
    return plain_name(given) if plain_name(given) in (PLAYERS, RULES, FIELD) else str(given).strip()


def is_rule(key: str) -> bool:
    return plain_name(key, "_") in SETTINGS


def is_parameter(key: str) -> bool:
    return plain_name(key) not in (PLAYERS, RULES, FIELD) and not is_rule(key)


def _expanded(key: str, values: object) -> Iterator[object]:
    """Yield the values one by one, since a range may be far too long to list."""
    if isinstance(values, str):
        refuse_thousands(values, f"the values of {key}")
        values = [text for text in values.split(",") if text.strip()]
    for value in values if isinstance(values, Iterable) else [values]:
        if not isinstance(value, str):
            yield value.item() if isinstance(value, np.generic) else value
        elif found := _RANGE.fullmatch(plain_punctuation(value)):
            yield from _range(*found.groups())
        else:
            yield value.strip()


def _range(first: str, last: str, step: str | None) -> Iterator[int | float]:
    """Count from `first` to `last`, both included. Fractions keep 0.1 + 0.2 from missing 0.3."""
    start = Fraction(first)
    span = Fraction(last) - start
    size = abs(Fraction(step or 1))
    if not size:
        raise CfsimError(f"The range {first}..{last} cannot have a step of 0. Give a larger one.")
    is_whole = start.denominator == size.denominator == 1
    for count in range(abs(span) // size + 1):
        value = start + count * (size if span > 0 else -size)
        yield int(value) if is_whole else float(value)


def _values(key: str, given: list[Any], finder: Finder) -> list[Value]:
    if key == RULES:
        values = list(map(_rule_set, given))
    elif key == FIELD:
        values = [_field(each, finder) for each in given]
    else:
        words = list(map(value_as_word if is_rule(key) else parameter_text, given))
        values = [Value(each, word, word) for each, word in zip(given, words, strict=True)]
        if not any("\n" in word for word in words):
            return values
        # A frame or a model is named by its type, so that a setting's title is one line.
        values = [each._replace(name=described(each.value)) for each in values]
    names = numbered([each.name for each in values])
    return [each._replace(name=name) for each, name in zip(values, names, strict=True)]


def _named_rules(name: object, given: object) -> _NamedRules:
    words = " ".join(str(name).split())
    if is_rule(words):
        raise CfsimError(
            f"{words} is one rule, so it cannot name a set of rules. To vary it, write ",
            Argument("over", {"toes": [2, 3]}),
            " or the like.",
        )
    if not 0 < len(words) <= LONGEST_NAME:
        raise CfsimError(
            f"The name of a set of rules has 1 to {LONGEST_NAME} characters. "
            f"Change {described(words)}."
        )
    return _NamedRules(words, given)


def _rule_set(given: Any) -> Value:
    is_text = isinstance(given, str) and not os.path.exists(given)  # noqa: PTH110, as in _field
    if is_text and (found := _NAME_AND_RULES.fullmatch(given)):
        given = _named_rules(*found.groups())
    if not isinstance(given, _NamedRules):
        return _unnamed_rule_set(given)
    unnamed = _unnamed_rule_set(given.given)
    typed = unnamed.typed
    if given.name != typed and re.fullmatch(_NAME, given.name):
        typed = f"{given.name}={typed}"
    return Value(unnamed.value, given.name, typed)


def _unnamed_rule_set(given: Any) -> Value:
    rules = rules_from_word(given)
    name = os.fspath(given) if isinstance(given, str | os.PathLike) else rules_as_word(rules)
    return Value(rules, name, rules_as_word(rules) if "," in name else name)


def _field(given: Any, finder: Finder) -> Value:
    is_text = isinstance(given, str)
    is_list = is_text and not os.path.exists(given)  # noqa: PTH110, since any text may be typed
    field = finder.many(_PLUS_BETWEEN_STRATEGIES.split(given) if is_list else given)
    if not field:
        raise CfsimError("A field needs at least one strategy. Name one, such as greedy.")
    name = given if is_text else "+".join(each.label for each in field)
    return Value(field, name, "+".join(each.named_address for each in field))


def setting_title(setting: Setting) -> str:
    return ", ".join(f"{key}={value.name}" for key, value in setting.items())


def for_frames(setting: Setting) -> dict[str, Any]:
    """Return a number as a number, and a word such as `all` as it was typed."""
    at = {}
    for key, value in setting.items():
        number = typed_value(value.value)
        at[key] = number if isinstance(number, int | float) else value.name
    return at
