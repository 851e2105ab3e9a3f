"""What a contest adds to a tournament's report: who was withdrawn, and a page for each entrant."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from statistics import median
from typing import TYPE_CHECKING, Any, TypeVar

from cfsim.experiments.contests.outcome import Feedback, StandingsData, Tips
from cfsim.notation.record_files import record_from
from cfsim.reports import style
from cfsim.reports.base import ExperimentReport, Listing
from cfsim.reports.grids import Grid, points
from cfsim.reports.pages import page
from cfsim.reports.run import cause_words
from cfsim.results.finding import Panels
from cfsim.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure

D = TypeVar("D", bound=StandingsData)

_LONGEST_FILE_NAME = 40


class StandingsReport(ExperimentReport[D]):
    """The report of a tournament or a ranking, either of which may have been a contest."""

    @property
    def is_contest(self) -> bool:
        return self.data.withdrawn is not None

    @abstractmethod
    def standing_of(self, name: str) -> str:
        """Say in a sentence or two how an entrant did."""

    @abstractmethod
    def record_of(self, name: str) -> Grid:
        """Compare an entrant with each rival."""

    def details(self) -> list[Grid]:
        return [] if self.is_contest else super().details()  # its tables are too many to list

    def notes(self) -> list[Listing]:
        withdrawn = [
            f"{each.name}: {each.reason}\nto reproduce: {each.command}"
            for each in self.data.withdrawn or []
        ]
        skipped = [f"{each.name}: {each.reason}" for each in self.data.skipped or []]
        listings = Listing("Withdrawn", withdrawn), Listing("Skipped", skipped)
        return [each for each in listings if each.lines]


class NoRankingReport(StandingsReport[Any]):
    """A contest in which fewer than two entrants were left."""

    def conditions(self) -> str:
        return self.usual_conditions()

    def verdict(self) -> str:
        return "There is no ranking, because fewer than two entrants are left."

    def grids(self) -> list[Grid]:
        return []

    def figure(self, on: Panels = None) -> Figure:
        figure, (ax,) = style.stacked(1.0, caption=self.caption, on=on)
        style.title(ax, "No ranking")
        ax.set_axis_off()
        return figure

    def standing_of(self, name: str) -> str:
        return self.verdict()

    def record_of(self, name: str) -> Grid:
        return Grid([], [])


class EntrantPages:
    """The pages of a contest's entrants, by the names of their files."""

    def __init__(self, report: StandingsReport[D]) -> None:
        self._report = report
        self._feedback: list[Feedback] = report.result._find_feedback()
        self._withdrawn = {each.name: each for each in report.data.withdrawn or []}
        stems = _file_stems([each.name for each in self._feedback])
        self.files = {
            each.name: f"{stem}.html" for each, stem in zip(self._feedback, stems, strict=True)
        }
        self.game_files = {
            each.name: f"{stem}.game.html"
            for each, stem in zip(self._feedback, stems, strict=True)
            if each.game
        }

    def pages(self, standings_link: str) -> Iterator[tuple[str, str]]:
        from cfsim.reports.replay import replay_page

        for feedback in self._feedback:
            yield self.files[feedback.name], self._page(feedback, standings_link)
            if feedback.game:
                record = record_from(feedback.game, None, f"The game of {feedback.name}")
                seat = record.seats.index(feedback.name)
                yield self.game_files[feedback.name], replay_page(record, nearest=seat)

    def _page(self, feedback: Feedback, standings_link: str) -> str:
        name = feedback.name
        shared = {
            "report": self._report,
            "feedback": feedback,
            "standings_link": standings_link,
            "game_link": self.game_files.get(name),
            "version": __version__,
        }
        if name in self._withdrawn:
            return page("withdrawn.html", withdrawn=self._withdrawn[name], **shared)
        tips = feedback.tips or Tips([], problem="the contest was interrupted")
        return page(
            "entrant.html",
            costs=self._costs(feedback),
            tips=tips,
            tips_grid=_tips_grid(tips),
            **shared,
        )

    def _costs(self, feedback: Feedback) -> Grid:
        ranked = [each for each in self._feedback if each.costs]
        words = cause_words(self._report.result.rules)
        rows = [
            [
                words[cost.cause],
                points(cost.points),
                f"{ranked[0].costs[place].points.value:.1f}",
                f"{median(each.costs[place].points.value for each in ranked):.1f}",
            ]
            for place, cost in enumerate(feedback.costs)
        ]
        note = (
            "Points a game, counted from the tiles left in your hand when each round ends. "
            "Fewer is better, but a strategy can also win by making its rivals score more."
        )
        return Grid(["points from", "you", "first place", "median entrant"], rows, note=note)


def place_words(place: int, best: int, worst: int, entrants: int) -> str:
    doubt = "" if best == worst else f", though chance allows any place from {best} to {worst}"
    return f"Your strategy took place {place} of {entrants}{doubt}."


def _tips_grid(tips: Tips) -> Grid:
    rows = [
        [tip.text, points(tip.gain, "+"), "yes" if tip.is_tested else "no"] for tip in tips.tips
    ]
    notes = []
    if any(tip.is_tested for tip in tips.tips):
        notes.append(
            "Apply the tested tips in this order, and let your strategy break any tie. The gain of "
            "each is what was lost in play by leaving it out."
        )
    if not all(tip.is_tested for tip in tips.tips):
        notes.append(
            "An untested tip says how the built-in expert's moves differ from yours, and its gain "
            "is what those moves were worth to expert. By itself, the tip may gain far less, or "
            "even lose, so try it with `cfsim compare`."
        )
    return Grid(["tip", f"points gained a {tips.unit}", "tested"], rows, note=" ".join(notes))


def _file_stems(names: Sequence[str]) -> list[str]:
    """Make names safe and distinct on any file system."""
    stems: list[str] = []
    for name in names:
        wanted = re.sub(r"[^\w-]+", "-", name).strip("-")[:_LONGEST_FILE_NAME] or "entrant"
        if re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", wanted, re.IGNORECASE):  # Windows' devices
            wanted += "-"
        stem = wanted
        while stem.casefold() in map(str.casefold, stems):
            stem = f"{wanted}-{len(stems)}" if stem == wanted else f"{stem}-"
        stems.append(stem)
    return stems
