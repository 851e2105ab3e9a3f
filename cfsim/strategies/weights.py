"""A strategy with no code: a weighted sum of features, kept in a TOML file."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cfsim.errors import CfsimError, suggestion
from cfsim.features import FEATURES
from cfsim.reading import FilePath, check_version, plain_keys, plain_punctuation, read_toml
from cfsim.strategies.kinds import FunctionStrategy

if TYPE_CHECKING:
    from cfsim.engine.table import Policy

FORMAT_VERSION = 1
LARGEST_WEIGHT = 1e100  # so that no sum overflows
LARGEST_QUICK_WEIGHT = 4095  # whole weights up to this are summed as ints, at twice the speed


class WeightsStrategy(FunctionStrategy):
    """Its parameters are its weights."""

    def __init__(self, name: str, weights: Mapping[str, Any], description: str = "") -> None:
        checked = {feature: _weight(feature, value) for feature, value in weights.items()}
        # Spelt out, so that it compiles like any function when another strategy calls it.
        parameters = "".join(f", {feature}={weight!r}" for feature, weight in checked.items())
        terms = "".join(f" + {feature} * _{feature}(view, move)" for feature in checked)
        names = {"__name__": __name__} | {f"_{feature}": FEATURES[feature] for feature in checked}
        super().__init__(eval(f"lambda view, move{parameters}: 0{terms}", names))
        self.name, self.description, self._address = name, description, name

    def _checked(self, name: str, value: Any) -> float:
        return _weight(name, value)

    def _source(self) -> str:
        return as_toml(self.params)

    def _fingerprint(self) -> str:
        return self._source()

    def _check(self) -> None:
        pass

    def _policy(self, highest: int, players: int) -> Policy:
        from cfsim.strategies import compiler

        return compiler.weights_policy(self, highest, players)


def _weight(feature: str, value: Any) -> float:
    if feature not in FEATURES:
        raise CfsimError(f"There is no feature '{feature}'. {suggestion(feature, FEATURES)}")
    try:
        weight = float(plain_punctuation(value) if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        weight = math.nan
    if isinstance(value, bool) or not abs(weight) <= LARGEST_WEIGHT:
        raise CfsimError(f"The weight of {feature} must be a number like 2.5, not {value!r:.40}.")
    return weight


def weights_from_table(table: dict[str, Any], path: FilePath) -> WeightsStrategy:
    """Weights stand bare or under `[weights]`, beside an optional `name` and `description`."""
    name = " ".join(str(table.pop("name", "")).split()) or Path(path).stem
    description, nested = str(table.pop("description", "")), table.pop("weights", {})
    try:
        if not isinstance(nested, Mapping) or not (table or nested):
            raise CfsimError("It lists no weights. Write one feature a line, as in cost = 1.")
        weights = plain_keys([*table.items(), *nested.items()], "It")
        return WeightsStrategy(name, weights, description)
    except CfsimError as error:
        raise CfsimError(f"{path}: {error}") from None


def read_strategy_table(path: FilePath) -> dict[str, Any]:
    table = read_toml(path)
    check_version(table.pop("version", FORMAT_VERSION), FORMAT_VERSION, path)
    return table


def as_toml(values: Mapping[str, Any], section: str = "weights", **header: str) -> str:
    lines = [f"version = {FORMAT_VERSION}"]
    lines += [f"{key} = {_literal(text)}" for key, text in header.items()]
    lines += ["", f"[{section}]"]
    lines += [f"{name} = {_literal(value)}" for name, value in values.items() if value is not None]
    return "\n".join(lines) + "\n"


def _literal(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return json.dumps(value, ensure_ascii=False)
