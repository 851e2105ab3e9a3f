"""The lists that people look things up in: strategies and features."""

import textwrap
from collections.abc import Sequence

from cfsim.cards.standard import standard_card
from cfsim.errors import printable
from cfsim.features import FEATURES
from cfsim.reports.pages import page
from cfsim.strategies.builtin.cards import StandardCard
from cfsim.strategies.builtin.catalogue import ALIASES, Group
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.parameters import parameter_text

_LONGEST_VALUE = 200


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
    lines = [strategy.label, "\n\n".join(_paragraphs(strategy))]
    if strategy.params:
        lines.append("Parameters:")
        lines += [f"  {name} = {value}" for name, value in _parameters(strategy).items()]
    return printable("\n".join(filter(None, lines)))


def strategy_html(strategy: BaseStrategy) -> str:
    paragraphs = _paragraphs(strategy)
    rows = _parameters(strategy)
    return page("definitions.html", title=strategy.label, paragraphs=paragraphs, rows=rows)


def _paragraphs(strategy: BaseStrategy) -> list[str]:
    paragraphs = [strategy.description] if strategy.description else []
    if isinstance(strategy, StandardCard):
        for players, title in (2, "With two players:"), (4, "With three or more:"):
            sentences = standard_card(strategy.series, players).sentences
            numbered = (f"{n:>3}. {line}" for n, line in enumerate(sentences, 1))
            paragraphs.append("\n".join([title, *numbered]))
    return paragraphs


def _parameters(strategy: BaseStrategy) -> dict[str, str]:
    texts = {name: parameter_text(value) for name, value in strategy.params.items()}
    return {name: textwrap.shorten(text, _LONGEST_VALUE) for name, text in texts.items()}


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
