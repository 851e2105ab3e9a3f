"""What a contest adds to a tournament's result."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import msgspec

from cfsim.experiments.contests.folder import Skipped
from cfsim.files.documents import as_plain
from cfsim.results.finding import ExperimentData
from cfsim.results.tables import ExperimentWithGames, TableGames
from cfsim.stats.intervals import Estimate


class Withdrawn(msgspec.Struct, kw_only=True):
    name: str
    reason: str
    """All of the following but the command, in a sentence or two."""
    cause: str
    line: str | None
    position: str | None
    game: int | None
    against: list[str]
    command: str
    """It reproduces the failure."""


class Tip(msgspec.Struct):
    text: str
    gain: Estimate
    is_tested: bool
    """Whether it was tried in play. If not, it is a part of the gap to a better player."""


class Tips(msgspec.Struct):
    tips: list[Tip]
    unit: str = "game"
    """The gains are in points a game, or a round."""
    command: str = ""
    problem: str = ""
    """Why `explain` could not be run."""


class Cost(msgspec.Struct):
    cause: str
    points: Estimate


class Feedback(msgspec.Struct, kw_only=True):
    """What an entrant's page needs, beyond the standings."""

    name: str
    costs: list[Cost] = []
    tips: Tips | None = None
    obstacle: str = ""
    """Why it was not compiled."""
    game: dict[str, Any] | None = None
    about_game: str = ""


class StandingsData(ExperimentData, kw_only=True):
    withdrawn: list[Withdrawn] | None = None
    """It is None unless the tournament was a contest."""
    skipped: list[Skipped] | None = None


D = TypeVar("D", bound=StandingsData)
FindFeedback = Callable[[], list[Feedback]]


class Competition(ExperimentWithGames[D]):
    """A tournament or a ranking, either of which may have been a contest."""

    def __init__(
        self, data: D, tables: Sequence[TableGames], find_feedback: FindFeedback = list
    ) -> None:
        super().__init__(data, tables)
        self.withdrawn: list[dict[str, Any]] = as_plain(data.withdrawn or [])
        self._find_feedback = find_feedback
