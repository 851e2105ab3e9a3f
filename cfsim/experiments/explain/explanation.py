"""What `explain` found."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from cfsim.errors import Argument, CfsimError
from cfsim.experiments.contest import PairData
from cfsim.experiments.examples import Example
from cfsim.experiments.explain.frames import ChoiceSource
from cfsim.experiments.explain.suggesting import Suggestion
from cfsim.experiments.explain.sums import WorthSums
from cfsim.experiments.fitting.ablation import Gain, MeasuredLine
from cfsim.results.finding import Experiment, frame_of
from cfsim.runs.choosing import backend_for
from cfsim.runs.match import Match
from cfsim.runs.workers import Workers, played_again
from cfsim.stats.intervals import Estimate
from cfsim.storage.resuming import changed_play
from cfsim.storage.store import Store
from cfsim.strategies.kinds.batch import column_functions
from cfsim.strategies.lookup.finder import Strategies

if TYPE_CHECKING:
    import pandas as pd

MOST_CHOICES = 30_000_000
_MOST_VALUES = 1000


class Share(msgspec.Struct):
    value: int | float | str
    times: Estimate
    """How often it arises in a game."""
    worth: Estimate
    differed: bool = True
    """Whether it changed the outcome of any deal."""


class Group(msgspec.Struct):
    when: str
    times: Estimate
    worth: Estimate
    example: Example | None
    differed: bool = True


class ExplanationData(PairData, kw_only=True):
    gap: Estimate
    unexplained: Estimate
    groups: list[Group]
    by: dict[str, list[Share]]
    seconds: float
    """That it took to split the gap."""
    tips: list[MeasuredLine] = msgspec.field(default_factory=list)
    with_tips: Gain | None = None
    suggestion: Suggestion | None = None


class Explanation(Experiment[ExplanationData]):
    """Made by `cfsim.explain`. A worth is in points a game, of A's margin over B's."""

    _reported_in = "explain"

    def __init__(
        self, data: ExplanationData, find_source: Callable[[], ChoiceSource] | None = None
    ) -> None:
        super().__init__(data)
        self.gap = data.gap
        self.unexplained = data.unexplained
        """The part of the gap that belongs to no one choice."""
        self.seconds = data.seconds
        self._find_source = find_source

    def summary(self) -> pd.DataFrame:
        """By part of the gap: the `times` that it arises in a game, and its `worth`."""
        return _shares_frame(self._data.groups, "when")

    @property
    def tips(self) -> pd.DataFrame:
        """By tip for B: its `gain` in points a game, and its `win_rate_gain`, with intervals."""
        return frame_of(self._data.tips, "text").drop(columns="example", errors="ignore")

    @cached_property
    def choices(self) -> pd.DataFrame:
        """A row for each choice on which they differ: game, round, seat, its `worth` in points,
        A's `tile` and `on`, and what could be seen. B's move has columns that start with b_."""
        import pandas as pd

        count = self.game_count * sum(group.times.value for group in self._data.groups)
        if count > MOST_CHOICES:
            raise CfsimError(
                f"That frame would have {count:,.0f} rows, and the limit is {MOST_CHOICES:,}. "
                "Use by(), or explain fewer games."
            )
        return pd.concat((frame for _, frame in self._source.frames({})), ignore_index=True)

    def by(self, column: Any) -> pd.DataFrame:
        """`times` and `worth` for each value of a column of `choices`; or of a feature, or any
        function `(view, move)`, for A's move."""
        if isinstance(column, str) and column in self._data.by:
            return _shares_frame(self._data.by[column], "value").rename_axis(column)
        own = {}
        name = column
        if not isinstance(column, str) or column not in next(self._source.frames({}))[1]:
            [(name, function)] = column_functions([column]).items()
            own = {"_own": function}
        setup = self._source.match.setup
        numbers = dict[Any, int]()
        sums = WorthSums(setup, _MOST_VALUES)
        for deals, frame in self._source.frames(own):
            codes, values = frame["_own" if own else name].factorize(use_na_sentinel=False)
            known = np.array(
                [numbers.setdefault(each, len(numbers)) for each in values.tolist()], int
            )
            if len(numbers) > _MOST_VALUES:
                raise CfsimError(f"{name} takes over {_MOST_VALUES:,} values. Round it first.")
            worth = np.rint(frame["worth"].to_numpy() * (setup.players - 1))
            sums.add(deals, frame["game"].to_numpy(), known[codes], worth)
        shares = [Share(value, sums.times(k), sums.worth(k)) for value, k in numbers.items()]
        return _shares_frame(shares, "value").rename_axis(name).sort_index()

    @cached_property
    def _source(self) -> ChoiceSource:
        if self._find_source is None:
            raise CfsimError("This explanation's choices were not kept. Run explain again.")
        return self._find_source()


def stored_choices(folder: Path, strategies: Strategies | None, games: int) -> ChoiceSource:
    """Prepare to find a stored explanation's choices by playing its games again."""
    tables = sorted(folder.glob("table-*"))
    if len(tables) != 2:
        raise CfsimError(
            f"{folder} lacks a table. Run it again with ", Argument("resume", True), "."
        )
    stores = list(map(Store.open, tables))
    with_a, with_b = (store.manifest.match(strategies) for store in stores)
    _require_same_play(stores[1], with_b)  # A's games are checked as they are used
    deals = games // with_a.setup.players
    return ChoiceSource(with_a, with_b.entrants[0], deals, first_played=stores[0])


def _require_same_play(store: Store, match: Match) -> None:
    with Workers() as workers:
        if not store.plays_the_same(backend_for(match), partial(played_again, workers)):
            raise CfsimError(f"{changed_play(match.entrants)}. Restore it, or explain it again.")


def _shares_frame(rows: Sequence[Share | Group], index: str) -> pd.DataFrame:
    names = [f"{name}{end}" for name in ("times", "worth") for end in ("", "_low", "_high")]
    return frame_of(rows, index).reindex(columns=names)
