"""What results call their entrants, and how a command lists them."""

from collections.abc import Sequence
from pathlib import Path

from cfsim.errors import CfsimError, described
from cfsim.strategies.interface.base import BaseStrategy

LONGEST_NAME = 100


def checked_name(given: object) -> str:
    name = " ".join(str(given).split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise CfsimError(
            f"A strategy's name has 1 to {LONGEST_NAME} characters, as in amy=bot.py. "
            f"Change {described(name)}."
        )
    return name


def distinct_labels(strategies: Sequence[BaseStrategy]) -> tuple[str, ...]:
    """Label each strategy. Where files share a name, use the files' or their folders' names."""
    return numbered([each.label_as(_telling_name(each, strategies)) for each in strategies])


def own_labels(strategies: Sequence[BaseStrategy]) -> tuple[str, ...]:
    """Label each strategy by its own name, whatever file or alias it came by."""
    return numbered([each.label_as(each.name) for each in strategies])


def addresses(strategies: Sequence[BaseStrategy]) -> str:
    """List strategies as the command line would."""
    return ",".join(strategy.named_address for strategy in strategies)


def _telling_name(strategy: BaseStrategy, strategies: Sequence[BaseStrategy]) -> str:
    file = _file_of(strategy)
    rivals = [
        _file_of(other)
        for other in strategies
        if other.name == strategy.name and not other.given_name and _file_of(other) != file
    ]
    if file is None or not rivals:
        return strategy.alias or strategy.name
    files = list(filter(None, rivals))
    if all(other.stem != file.stem for other in files):
        return file.stem
    if all(other.parent.name != file.parent.name for other in files):
        return file.parent.name or file.stem
    return str(strategy.file)


def _file_of(strategy: BaseStrategy) -> Path | None:
    return strategy.file.expanduser().resolve() if strategy.file else None


def numbered(wanted: Sequence[str]) -> tuple[str, ...]:
    """Make names distinct, by adding #2, #3 and so on to repeats."""
    labels: list[str] = []
    for first_choice in wanted:
        label = first_choice
        copies = 1
        while label in labels:
            copies += 1
            label = f"{first_choice} #{copies}"
        labels.append(label)
    return tuple(labels)
