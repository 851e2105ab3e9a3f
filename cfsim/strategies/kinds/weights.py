"""A strategy with no code: a weighted sum of features, kept in a TOML file."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cfsim.errors import CfsimError, described, suggestion
from cfsim.features import FEATURES
from cfsim.files.text import FilePath
from cfsim.files.values import plain_keys, plain_punctuation
from cfsim.game.rules import Rules
from cfsim.strategies.interface.parameters import LARGEST_WEIGHT
from cfsim.strategies.interface.spaces import LARGEST_QUICK_WEIGHT, Space, WeightSpace
from cfsim.strategies.interface.stored import StoredStrategy
from cfsim.strategies.interface.toml_files import strategy_toml
from cfsim.strategies.kinds.functions import FunctionStrategy
from cfsim.strategies.kinds.generated import defined_by

if TYPE_CHECKING:
    from cfsim.engine.state import Policy


class WeightsStrategy(FunctionStrategy):
    """A weighted sum of features, whose parameters are its weights."""

    kind = "weights"

    def __init__(self, name: str, weights: Mapping[str, object], description: str = "") -> None:
        checked = {feature: _weight(feature, value) for feature, value in weights.items()}
        # Spelt out, so that it compiles like any function when another strategy calls it.
        parameters = "".join(f", {feature}={weight!r}" for feature, weight in checked.items())
        terms = "".join(f" + {feature} * _{feature}(view, move)" for feature in checked)
        names = {"__name__": __name__} | {f"_{feature}": FEATURES[feature] for feature in checked}
        text = f"made = lambda view, move{parameters}: 0{terms}\n"
        super().__init__(defined_by(text, names)["made"])
        self.name = name
        self.description = description
        self.home = name

    def _checked(self, name: str, value: object) -> float:
        return _weight(name, value)

    def _own_parts(self) -> dict[str, object]:
        return {"features": list(self.params)}

    @classmethod
    def restored(cls, stored: StoredStrategy) -> WeightsStrategy:
        return cls(stored.name, stored.parameters)

    def as_file(self, path: Path) -> str:
        return strategy_toml(self.params)

    def space(self, names: Sequence[str] | None, rules: Rules, players: int) -> Space:
        if names:
            return super().space(names, rules, players)
        return WeightSpace(self.params, rules, players)

    def as_tuned(self, path: Path | None) -> WeightsStrategy:
        tuned = WeightsStrategy(path.stem if path else "tuned", self.params)
        tuned.home = str(path or tuned.name)
        return tuned

    def _origin(self) -> tuple[str, ...]:
        return tuple(self.params)

    def policy(self, rules: Rules, players: int) -> Policy:
        from cfsim.compiler import policies

        request = policies.Request(self.definition, 2, self._params, rules.set, players, None)
        if all(map(_is_quick, self._params.values())):
            return policies.whole_weights_policy(request, LARGEST_QUICK_WEIGHT)
        return policies.built_in_policy("weights", request)


def _is_quick(weight: float) -> bool:
    return weight.is_integer() and abs(weight) <= LARGEST_QUICK_WEIGHT


def _weight(feature: str, value: Any) -> float:
    if feature not in FEATURES:
        raise CfsimError(f"There is no feature '{feature}'. {suggestion(feature, FEATURES)}")
    try:
        weight = float(plain_punctuation(value) if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        weight = math.nan
    if isinstance(value, bool) or not abs(weight) <= LARGEST_WEIGHT:
        raise CfsimError(
            f"The weight of {feature} must be a number like 2.5, not {described(value)}."
        )
    return weight


def weights_from_table(table: dict[str, object], path: FilePath) -> WeightsStrategy:
    """Read weights, bare or under `[weights]`, and an optional `name` and `description`."""
    name = " ".join(str(table.pop("name", "")).split()) or Path(path).stem
    description = str(table.pop("description", ""))
    nested = table.pop("weights", {})
    try:
        if not isinstance(nested, Mapping) or not (table or nested):
            raise CfsimError("It lists no weights. Write one feature a line, as in cost = 1.")
        weights = plain_keys([*table.items(), *nested.items()], "It")
        return WeightsStrategy(name, weights, description)
    except CfsimError as error:
        raise CfsimError(f"{path}: ", error) from None
