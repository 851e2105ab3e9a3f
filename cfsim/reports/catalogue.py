"""The lists that people look things up in: strategies and features."""

from collections.abc import Sequence

from cfsim.cards.standard import standard_card
from cfsim.features import FEATURES
from cfsim.strategies.builtin.cards import StandardCard
from cfsim.strategies.builtin.catalogue import ALIASES, Group
from cfsim.strategies.interface.base import BaseStrategy


def groups_text(groups: Sequence[Group], *, lists_all: bool) -> str:
    shown = [group for group in groups if group.strategies and (lists_all or group.is_main)]
    parts = ["\n".join([f"{group.title}:", *map(_line, group.strategies)]) for group in shown]
    hidden = sum(len(group.strategies) for group in groups if group not in shown)
    if hidden:
        parts.append(f"--all lists {hidden} more: players' tips, and superseded players.")
    return "\n\n".join(parts)


def _line(strategy: BaseStrategy) -> str:
    first_line, _, _ = strategy.description.partition("\n")
    also = "".join(f" Also called {alias}." for alias in _aliases(strategy))
    return f"  {strategy.name:<19} {first_line}{also}"


def strategy_text(strategy: BaseStrategy) -> str:
    lines = [strategy.name, strategy.description]
    if isinstance(strategy, StandardCard):
        for players, title in (2, "With two players:"), (4, "With three or more:"):
            sentences = standard_card(strategy.series, players).sentences
            lines += ["", title, *(f"{n:>3}. {line}" for n, line in enumerate(sentences, 1))]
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


def feature_meanings() -> dict[str, str]:
    return {name: (each.__doc__ or "").partition("\n")[0] for name, each in FEATURES.items()}


def features_text() -> str:
    return "\n".join(f"{name:<23} {meaning}" for name, meaning in feature_meanings().items())
