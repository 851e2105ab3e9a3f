"""What every result can say about itself, for the terminal, a notebook or a report."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

import msgspec

from cfsim.errors import printable
from cfsim.files.documents import as_json_values, as_plain
from cfsim.game.rules import Rules
from cfsim.notation.rule_words import rules_title
from cfsim.results.grids import Grid

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Panels: TypeAlias = "Axes | Sequence[Axes] | None"
"""Where to draw: one axes takes a figure's first panel, and several take one each."""


@dataclass(frozen=True)
class Presentation:
    conditions: str
    """The sample size, rules and seed."""
    grids: list[Grid]
    title: str = ""
    lines: Sequence[str] = ()
    """In a terminal, these stand under that title for the pictures."""
    template: str = "report.html"


class Finding(ABC):
    """A result that prints as grids and a verdict."""

    rules: Rules
    seed: int
    game_count: int
    interrupted: bool
    """Whether Ctrl-C cut it short, so that it holds only the first of the games asked for."""
    verdict: str
    """The answer, in a sentence or two."""
    command: str
    """The command that gives this result again."""

    @abstractmethod
    def summary(self) -> pd.DataFrame:
        """The main figures, each with `_low` and `_high`."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""

    @abstractmethod
    def plot(self, ax: Panels = None) -> Figure:
        """The main figure; or its panels, drawn on your own axes."""

    @abstractmethod
    def _presentation(self) -> Presentation: ...

    def _details(self) -> list[Grid]:
        return []

    def _pictures(self) -> list[tuple[str, str]]:
        return []

    def _opened_at(self, folder: Path, strategies: Any) -> None:  # noqa: B027
        """It was loaded from there, and these are its strategies that are code."""

    def _conditions(self, *facts: str, of_games: str = "", of_rules: str = "") -> str:
        games = f"{'Interrupted after ' if self.interrupted else ''}{self.game_count:,} games"
        return ", ".join(
            [games + of_games, *facts, rules_title(self.rules) + of_rules, f"seed {self.seed}"]
        )

    def __repr__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str:
        from cfsim.plots.report import fragment

        return fragment(self)


def presentation_of(finding: Finding) -> Presentation:
    return finding._presentation()


def details_of(finding: Finding) -> list[Grid]:
    """What `--why` adds."""
    return finding._details()


def pictures_of(finding: Finding) -> list[tuple[str, str]]:
    """Each with its caption, as SVG."""
    return finding._pictures()


def opened_at(finding: Finding, folder: Path, strategies: Any) -> Finding:
    finding._opened_at(folder, strategies)
    return finding


def as_text(finding: Finding, *, details: bool = False) -> str:
    shown = presentation_of(finding)
    grids = shown.grids + (details_of(finding) if details else [])
    lines = ["\n".join([shown.title, *shown.lines])] if shown.lines else []
    return printable("\n\n".join([shown.conditions, *map(str, grids), *lines, finding.verdict]))


def frame_of(rows: list[Any], *index: str) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(as_plain(rows)).rename(columns={"name": "strategy"}).set_index(list(index))


class ExperimentData(msgspec.Struct, kw_only=True):
    """What every experiment reports."""

    games: int
    seed: int
    rules: dict[str, Any]
    interrupted: bool
    command: str
    verdict: str = ""


D = TypeVar("D", bound=ExperimentData)


class Experiment(Finding, Generic[D]):
    """A finding that is all data, and so can be stored and loaded whole."""

    def __init__(self, data: D) -> None:
        self._data = data
        self.rules = Rules(**data.rules)
        self.seed = data.seed
        self.game_count = data.games
        self.interrupted = data.interrupted
        self.verdict = data.verdict = data.verdict or self._verdict()
        self.command = data.command

    def to_dict(self) -> dict[str, Any]:
        return dict(as_json_values(as_plain(self._data)))

    @abstractmethod
    def _verdict(self) -> str: ...
