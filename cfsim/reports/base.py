"""What the reports of all results share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from cfsim.errors import CfsimError, notice, printable
from cfsim.files.documents import as_json_values
from cfsim.notation.rule_files import rules_title
from cfsim.reports.grids import Grid
from cfsim.reports.luck import luck_by_table_grid
from cfsim.reports.pages import page
from cfsim.results.finding import Experiment, ExperimentData, Finding, Panels
from cfsim.results.tables import ExperimentWithGames
from cfsim.words import listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

R = TypeVar("R")
F = TypeVar("F", bound=Finding)
D = TypeVar("D", bound=ExperimentData)


class Report(ABC, Generic[R]):
    """Puts one result into words. Each module of `reports/` exports its class as `REPORT`."""

    def __init__(self, result: R) -> None:
        self.result = result

    @abstractmethod
    def verdict(self) -> str:
        """Return the answer, in a sentence or two."""

    @abstractmethod
    def text(self) -> str:
        """Return all that a terminal shows."""

    def html(self) -> str:
        """Return what a notebook shows."""
        return page("text.html", text=self.text())


class Listing(NamedTuple):
    """Lines under a title."""

    title: str
    lines: Sequence[str]


class Picture(NamedTuple):
    caption: str
    svg: str


class FigureWords(NamedTuple):
    heading: str
    alt: str


class FindingReport(Report[F]):
    """Reports many games: the conditions, some grids, a verdict and a figure."""

    template: ClassVar[str] = "report.html"
    detailed_figure_words: ClassVar[FigureWords | None] = None
    """How a page introduces `detailed_figure`, if that differs from `figure`."""

    @abstractmethod
    def conditions(self) -> str:
        """State the sample size, the rules and the seed."""

    @abstractmethod
    def grids(self) -> list[Grid]: ...

    @abstractmethod
    def figure(self, on: Panels = None) -> Figure: ...

    def details(self) -> list[Grid]:
        """Return what `--why` adds."""
        return []

    def details_dict(self) -> dict[str, Any]:
        """Return what `--why` adds to `--json`."""
        return {}

    def detailed_figure(self, on: Panels = None) -> Figure:
        """Draw what `--why --plot` does."""
        return self.figure(on)

    def for_page(self) -> FindingReport[Any]:
        """Return the report that `cfsim.report` writes as a page."""
        return self

    def rules_heading(self) -> str:
        """Return what a page calls its description of the result's `rules`."""
        return "Rules"

    def listing(self) -> Listing:
        """Return numbered lines. A page draws the `pictures` in their place."""
        return Listing("", [])

    def notes(self) -> list[Listing]:
        """Return lists that follow the grids, in a terminal and on a page alike."""
        return []

    def pictures(self) -> list[Picture]:
        return []

    def text(self, *, with_details: bool = False) -> str:
        parts = [self.conditions(), *map(str, self.grids())]
        if with_details:
            parts += map(str, self.details())
        title, lines = self.listing()
        if lines:
            parts.append("\n".join([title, *lines]))
        for title, lines in self.notes():
            items = ["- " + line.replace("\n", "\n  ") for line in lines]
            parts.append("\n".join([f"{title}:", *items]))
        return printable("\n\n".join([*parts, self.result.verdict]))

    def html(self) -> str:
        return page("summary.html", report=self)

    def usual_conditions(self, *facts: str, of_games: str = "", of_rules: str = "") -> str:
        """State the games, these facts, the rules and the seed."""
        found = self.result
        games = f"{self.if_interrupted}{found.game_count:,} games{of_games}"
        return ", ".join([games, *facts, rules_title(found.rules) + of_rules, self.seed_words])

    @property
    def seed_words(self) -> str:
        """State the seed, and say so if it does not fix the games."""
        words = f"seed {self.result.seed}"
        if programs := self.result.unrepeatable:
            repeat = "does not repeat itself" if len(programs) == 1 else "do not repeat themselves"
            words += f" (the seed does not fix these games, because {listed(programs)} {repeat})"
        return words

    @property
    def if_interrupted(self) -> str:
        return "Interrupted after " if self.result.interrupted else ""


class ExperimentReport(FindingReport[Any], Generic[D]):
    def __init__(self, result: Experiment[D]) -> None:
        super().__init__(result)
        self.data = result._data

    def details(self) -> list[Grid]:
        if not isinstance(self.result, ExperimentWithGames):
            return []
        return [luck_by_table_grid(self.result)]

    def details_dict(self) -> dict[str, Any]:
        if not isinstance(self.result, ExperimentWithGames):
            return {}
        try:
            return dict(as_json_values({"luck": self.result._luck_rows}))
        except CfsimError as error:
            notice(f"There are no figures for luck. {error}")
            return {"luck": None}

    @property
    def caption(self) -> str:
        """The line under its plot."""
        return f"{self.data.games:,} games, {rules_title(self.result.rules)}, seed {self.data.seed}"
