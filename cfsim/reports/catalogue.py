"""The lists that people look things up in: strategies and features."""

from cfsim.features import FEATURES
from cfsim.strategies.base import BaseStrategy
from cfsim.strategies.builtin.catalogue import ALIASES


def strategy_line(strategy: BaseStrategy) -> str:
    first_line, _, _ = strategy.description.partition("\n")
    also = "".join(f" Also {alias}." for alias in _aliases(strategy))
    return f"{strategy.name:<19} {first_line}{also}"


def strategy_text(strategy: BaseStrategy) -> str:
    lines = [strategy.name, strategy.description]
    if strategy.params:
        lines.append("Parameters:")
        lines += [f"  {name} = {value}" for name, value in strategy.params.items()]
    return "\n".join(lines)


def strategy_json(strategy: BaseStrategy) -> dict[str, object]:
    parameters = {
        name: value if isinstance(value, int | float | None) else str(value)
        for name, value in strategy.params.items()
    }
    return {
        "name": strategy.name,
        "aliases": _aliases(strategy),
        "description": strategy.description,
        "parameters": parameters,
        "cheat": strategy.sees_all,
    }


def _aliases(strategy: BaseStrategy) -> list[str]:
    return [alias for alias, target in ALIASES.items() if target == strategy.name]


def feature_meanings() -> dict[str, str | None]:
    return {name: feature.__doc__ for name, feature in FEATURES.items()}


def features_text() -> str:
    return "\n".join(f"{name:<23} {meaning}" for name, meaning in feature_meanings().items())
