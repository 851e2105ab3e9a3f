"""What a sweep varies, and the table that each setting stands for."""

import math
from collections.abc import Iterable, Mapping
from itertools import cycle, islice

import numpy as np

from cfsim.errors import Argument, CfsimError, suggestion
from cfsim.files.values import plain_name, typed_value, whole_number
from cfsim.game.rules import MOST_PLAYERS, SETTINGS, Rules, refuse_other_games
from cfsim.notation.tiles import refuse_thousands
from cfsim.strategies.interface.base import BaseStrategy

MOST_POINTS = 1000

Setting = Mapping[str, object]
"""One value for each thing that is swept."""


def axes_of(over: Mapping[str, Iterable[object]]) -> dict[str, list[object]]:
    if not isinstance(over, Mapping) or not over:
        raise CfsimError("Say what to sweep, as in ", Argument("over", {"toes": [2, 3]}), ".")
    axes = {}
    for key, values in over.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            refuse_thousands(str(values), f"the values of {key}")
            values = [value for value in str(values).split(",") if value.strip()]
        axes[key.strip()] = [_plain(value) for value in islice(values, MOST_POINTS + 1)]
    if not 1 <= math.prod(map(len, axes.values())) <= MOST_POINTS:
        raise CfsimError(
            f"A sweep needs from 1 to {MOST_POINTS:,} combinations of values. Change the lists."
        )
    return axes


def _plain(value: object) -> object:
    if isinstance(value, np.generic):
        value = value.item()
    return value.strip() if isinstance(value, str) else value


def setting_title(setting: Setting) -> str:
    return ", ".join(f"{key}={value}" for key, value in setting.items())


def table_at(
    setting: Setting, seated: list[BaseStrategy], fixed: int, rules: Rules
) -> tuple[list[BaseStrategy], Rules]:
    """Seat one setting. The first `fixed` strategies have one seat each, and the rest repeat."""
    players = len(seated)
    changes = {}
    for key, given in setting.items():
        value = typed_value(given)
        if plain_name(key) == "players":
            players = whole_number(value, "players", max(len(seated), 2), MOST_PLAYERS)
        elif plain_name(key, "_") in SETTINGS:
            changes[key] = value
        else:
            seated = _with_parameter(seated, key, value)
    table = [*seated[:fixed], *islice(cycle(seated[fixed:]), players - fixed)]
    return table, rules.replace(**changes)


def is_parameter(key: str) -> bool:
    return plain_name(key) != "players" and plain_name(key, "_") not in SETTINGS


def _with_parameter(seated: list[BaseStrategy], key: str, value: object) -> list[BaseStrategy]:
    owner = seated[owner_of(seated, key)].entrant_key
    change = {key.rpartition(":")[2]: value}
    return [each.with_params(**change) if each.entrant_key == owner else each for each in seated]


def owner_of(seated: list[BaseStrategy], key: str) -> int:
    """Find the first strategy with a parameter. A copy with different values is not swept."""
    owner, _, name = key.rpartition(":")
    owners = [
        each
        for each in seated
        if plain_name(name) in map(plain_name, each.params)
        and plain_name(owner) in ("", plain_name(each.name), plain_name(each.given_name))
    ]
    if not owners and plain_name(key) == "rules":
        raise CfsimError(
            "A sweep cannot vary presets. Vary their settings, as in ",
            Argument("over", {"toes": [2, 3]}),
            ".",
        )
    if not owners:
        refuse_other_games(name)
        known = ["players", *SETTINGS, *(name for each in seated for name in each.params)]
        raise CfsimError(f"There is no rule or parameter '{key}'. {suggestion(name, known)}")
    names = [each.given_name or each.name for each in owners]
    if len(set(names)) > 1:
        raise CfsimError(
            f"Several strategies have the parameter '{name}'. Say which, as in {names[0]}:{name}."
        )
    return seated.index(owners[0])
