"""`sweep`: one comparison across table sizes, house rules or parameters, on common deals."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any, Unpack

import msgspec

from cfsim.experiments.best_values import BestValue, GroupedWins, best_values
from cfsim.experiments.driver import Driver
from cfsim.experiments.options import Options, takes
from cfsim.experiments.sweep_axes import (
    Setting,
    axes_of,
    is_parameter,
    owner_of,
    setting_title,
    table_at,
)
from cfsim.files.documents import as_plain
from cfsim.files.values import typed_value, whole_number
from cfsim.game.game import MOST_GAMES
from cfsim.results.figures import Figures, ScoredStanding
from cfsim.results.finding import Experiment, ExperimentData, frame_of
from cfsim.storage.keepers import ExperimentFolder
from cfsim.strategies.lookup.finder import Finder, Strategies
from cfsim.strategies.lookup.names import addresses, distinct_labels

if TYPE_CHECKING:
    import pandas as pd


class AtSetting(msgspec.Struct):
    at: dict[str, Any]
    title: str
    games: int
    strategies: list[ScoredStanding]
    best: str | None
    seats: dict[str, int] | None = None
    """How many each strategy has, if that is known."""
    differed: bool = True
    """Whether the strategies' points differed on any deal."""


class SweepData(ExperimentData, kw_only=True):
    over: list[str]
    points: list[AtSetting]
    best_values: list[BestValue] | None = None


class Sweep(Experiment[SweepData]):
    """Made by `cfsim.sweep`."""

    _reported_in = "sweep"

    def summary(self) -> pd.DataFrame:
        """Give win_rate, margin and mean_score for each setting and strategy, with intervals."""
        rows = [point.at | as_plain(row) for point in self._data.points for row in point.strategies]
        return frame_of(rows, *self._data.over, "strategy")


@takes(Options)
def sweep(
    strategies: Strategies,
    over: Mapping[str, Iterable[object]],
    games: int | float | str = 100_000,
    *,
    field: Strategies | None = None,
    keep_order: bool = False,
    **options: Unpack[Options],
) -> Sweep:
    """Play `games` games at every combination of the values in `over`.

    A key is a rule, "players" or a strategy's parameter: "keep", or "block-with-chickie:keep"
    where several have one of that name. To fill a table of "players" the `field` repeats, or
    without one the `strategies` do. `keep_order` and `options` are as in `simulate`.
    """
    count = whole_number(games, "games", 1, MOST_GAMES)
    finder = Finder()
    own = finder.many(strategies)
    others = finder.many(field or [])
    axes = axes_of(over)
    keeper_at = partial(ExperimentFolder, "sweep")
    driver = Driver(options, keeper_at, keep_order=keep_order)
    seated = own + others
    grid = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    fixed = len(own) if others else 0
    tables = [driver.seat(*table_at(point, seated, fixed, driver.rules)) for point in grid]
    distinct = {each.entrant_key: each for each in seated}
    label_of = dict(zip(distinct, distinct_labels(list(distinct.values())), strict=True))
    names = [label_of[each.entrant_key] for each in seated]
    wins = [GroupedWins(table.setup) for table in tables]
    found: list[AtSetting] = []
    with driver.working():
        with driver.until_stopped(count * len(grid), lambda: found):
            for point, table, its_wins in zip(grid, tables, wins, strict=True):
                tally = table.tally(table.setup.deals_for(count), its_wins.add)
                found.append(_at_setting(point, Figures(table.setup, tally), names, len(grid)))
        words = ["sweep", "--strategies", addresses(own), "--games", count]
        if others:
            words += ["--field", addresses(others)]
        for key, values in axes.items():
            words += ["--over", f"{key}={','.join(map(str, values))}"]
        place_of = {key: owner_of(seated, key) for key in axes if is_parameter(key)}
        data = SweepData(
            **driver.facts(sum(point.games for point in found), *words),
            over=list(axes),
            points=found,
            best_values=best_values(grid[: len(found)], wins, place_of, names),
        )
        return driver.kept(Sweep(data))


def _at_setting(setting: Setting, figures: Figures, names: list[str], settings: int) -> AtSetting:
    setup = figures.setup
    rows = figures.summary()
    for entrant, row in enumerate(rows):
        row.name = names[setup.table.index(entrant)]
    others = range(1, len(rows))
    has_winner = bool(others) and figures.closest_rival(comparisons=settings) is None
    return AtSetting(
        at={key: _for_frames(value) for key, value in setting.items()},
        title=setting_title(setting),
        games=figures.tally.deals * setup.players,
        strategies=rows,
        best=rows[figures.by_win_rate()[0]].name if has_winner else None,
        seats={row.name: setup.seats_of(entrant) for entrant, row in enumerate(rows)},
        differed=not others or any(figures.differed(0, other) for other in others),
    )


def _for_frames(given: object) -> object:
    """Give a number as a number, and a word such as `all` as it was typed."""
    value = typed_value(given)
    return value if isinstance(value, int | float) else str(given)
