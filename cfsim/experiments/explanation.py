"""What `explain` found."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from cfsim.errors import CfsimError
from cfsim.experiments.pairing import PairingData
from cfsim.experiments.suggesting import Suggestion
from cfsim.explaining.examples import Example
from cfsim.explaining.frames import ChoiceSource
from cfsim.explaining.sums import WorthSums
from cfsim.results.finding import Experiment, Panels, Presentation, frame_of
from cfsim.results.grids import INTERVALS, NO_DEAL_DIFFERED, Grid, percent, points, win_rate_grid
from cfsim.runs.backends import backend_for
from cfsim.runs.match import Match
from cfsim.stats.intervals import Estimate
from cfsim.storage.resuming import changed_play
from cfsim.storage.store import Store
from cfsim.strategies.batch import column_functions
from cfsim.strategies.lookup import Strategies

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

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


class ExplanationData(PairingData, kw_only=True):
    gap: Estimate
    unexplained: Estimate
    groups: list[Group]
    by: dict[str, list[Share]]
    seconds: float
    suggestion: Suggestion | None = None


class Explanation(Experiment[ExplanationData]):
    """Made by `cfsim.explain`. A worth is in points a game, of A's margin over B's."""

    def __init__(self, data: ExplanationData, source: ChoiceSource | None = None) -> None:
        super().__init__(data)
        self.gap, self.unexplained, self.seconds = data.gap, data.unexplained, data.seconds
        """`unexplained` is the part of the gap that belongs to no one choice."""
        self._find_source: Callable[[], ChoiceSource | None] = lambda: source

    def summary(self) -> pd.DataFrame:
        """By situation: the `times` that it arises in a game and its `worth`, with intervals."""
        return _shares_frame(self._data.groups, "when").drop(columns="example", errors="ignore")

    @cached_property
    def choices(self) -> pd.DataFrame:
        """A row for each choice on which they differ: game, round, seat, its `worth` in points,
        A's `tile` and `on`, and what could be seen. B's move has columns that start with b_."""
        import pandas as pd

        if (
            count := self.game_count * sum(g.times.value for g in self._data.groups)
        ) > MOST_CHOICES:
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
            own = {"_own": (named := column_functions([column])).get(name := next(iter(named)))}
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

    def plot(self, ax: Panels = None) -> Figure:
        """Worth by situation, by A's tile and by hand size."""
        from cfsim.plots import explanations

        return explanations.worth_figure(self._data, ax)

    @cached_property
    def _source(self) -> ChoiceSource:
        if (source := self._find_source()) is None:
            raise CfsimError("Its choices were not kept. Explain it again.")
        return source

    def _opened_at(self, folder: Path, strategies: Strategies | None) -> None:
        def source() -> ChoiceSource:
            tables = sorted(folder.glob("table-*"))
            if len(tables) != 2:
                raise CfsimError(f"{folder} lacks a table. Repeat the command with --resume.")
            with_a, with_b = (_confirmed_match(Store.open(table), strategies) for table in tables)
            return ChoiceSource(with_a, with_b.entrants[0], self.game_count // with_a.setup.players)

        self._find_source = source

    def _presentation(self) -> Presentation:
        data = self._data
        sides = [
            msgspec.structs.replace(side, name=f"{k}: {side.name}")
            for k, side in zip("AB", data.strategies, strict=True)
        ]
        rows = [
            [f"{k}. {group.when}", points(group.times), _worth_text(group)]
            for k, group in enumerate(data.groups, 1)
        ]
        if any(data.unexplained):
            rows.append([f"unexplained: {self._other_causes}", "", points(data.unexplained, "+")])
        rows.append(["the gap: A's margin less B's", "", points(data.gap, "+")])
        note = f"{INTERVALS} The situations were found on other deals.\nA worth is a hint, not a "
        note += "promise: it is the gain on A's path, with B playing on."
        grids = [
            win_rate_grid(sides, ""),
            Grid(["situation", "times a game", "points a game"], rows, note=note),
        ]
        examples = [f"{k}. {g.example}" for k, g in enumerate(data.groups, 1) if g.example]
        against = f"each against {', '.join(data.field)}"
        return Presentation(
            self._conditions(against), grids, "A typical position of each", examples
        )

    def _details(self) -> list[Grid]:
        return [
            Grid(
                [name.replace("_", " "), "times a game", "points a game"],
                [[str(each.value), points(each.times), _worth_text(each)] for each in shares],
                f"By {words}",
            )
            for name, words in {
                "tile": "A's tile",
                "hand_size": "hand size",
                "round": "round",
            }.items()
            if (shares := self._data.by[name])
        ]

    def _pictures(self) -> list[tuple[str, str]]:
        from cfsim.plots import explanations

        return [
            (
                f"{k}. {group.when[0].upper()}{group.when[1:]}",
                explanations.example_svg(group.example, self.rules),
            )
            for k, group in enumerate(self._data.groups, 1)
            if group.example
        ]

    @property
    def _other_causes(self) -> str:
        keeping = "keeping drawn tiles, " if self.rules.drawn_tile == "optional" else ""
        return f"{keeping}memory, the scores or search"

    def _verdict(self) -> str:
        data = self._data
        (a, b) = (side.name for side in data.strategies)
        gap = data.gap
        if not data.groups and any(data.unexplained):
            text = f"{a} and {b} never chose different tiles or ends. The gap, {points(gap, '+')} "
            text += f"points a game, comes from {self._other_causes}."
        elif not data.groups:
            text = f"{a} and {b} made the same choices in all these games."
        elif gap.sign:
            size = points(gap if gap.sign > 0 else -gap)
            side = "ahead of" if gap.sign > 0 else "behind"
            largest = max(data.groups, key=lambda group: group.worth.value * gap.sign)
            text = f"{a} is {side} {b} by {size} points a game. The largest part, "
            text += f"{abs(largest.worth.value):.1f}, is this: {largest.when}."
        else:
            text = (
                f"The gap between {a} and {b} is within chance: {points(gap, '+')} points a game."
            )
        return text + ("" if data.suggestion is None else f"\n{_suggested(data.suggestion, b)}")


def _worth_text(row: Share | Group) -> str:
    return points(row.worth, "+") if row.differed else NO_DEAL_DIFFERED


def _confirmed_match(store: Store, strategies: Strategies | None) -> Match:
    match = store.manifest.match(strategies)
    if match.users_code and not store.plays_the_same(backend_for(match)):
        raise CfsimError(f"{changed_play(match.entrants)}. Restore it, or explain it again.")
    return match


def _suggested(found: Suggestion, b: str) -> str:
    if not found.rules:
        return f"No simple rule surely helps {b}, so {found.file} plays as it does."
    rules = "".join(f"\n  {number}. {words}" for number, words in enumerate(found.rules, 1))
    return (
        f"{found.file} is {b} with these rules:{rules}\nOn fresh deals it gains "
        f"{points(found.gain, '+')} points a game, and {percent(found.win_rate_gain, '+', '')} "
        "percentage points of wins."
    )


def _shares_frame(rows: list[Any], index: str) -> pd.DataFrame:
    names = [
        index,
        *(f"{name}{end}" for name in ("times", "worth") for end in ("", "_low", "_high")),
    ]
    frame = frame_of(rows or {name: [] for name in names}, index)  # type: ignore[arg-type]
    return frame.drop(columns="differed", errors="ignore")
