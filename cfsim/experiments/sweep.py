"""`sweep`: one comparison across table sizes, house rules or parameters, on common deals."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any

import msgspec

from cfsim.experiments.best_values import Contest, GroupedWins, best_values
from cfsim.experiments.driver import Driver, with_options
from cfsim.experiments.sweep_axes import axes_of, is_parameter, owner_of, table_at
from cfsim.files.documents import as_plain
from cfsim.files.values import typed_value, whole_number
from cfsim.game.game import MOST_GAMES
from cfsim.results.figures import Figures, ScoredStanding
from cfsim.results.finding import Experiment, ExperimentData, Panels, Presentation, frame_of
from cfsim.results.grids import INTERVALS, MARGIN, win_rate_grid
from cfsim.results.run_text import clear_best
from cfsim.runs.match import addresses, distinct_labels
from cfsim.storage.keepers import ExperimentFolder
from cfsim.strategies.lookup import Finder, Strategies

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Point(msgspec.Struct):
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
    points: list[Point]
    best_values: list[Contest] | None = None


class Sweep(Experiment[SweepData]):
    """Made by `cfsim.sweep`."""

    def summary(self) -> pd.DataFrame:
        """By each thing swept and by strategy: win_rate, margin and mean_score, with intervals."""
        rows = [point.at | as_plain(row) for point in self._data.points for row in point.strategies]
        return frame_of(rows, *self._data.over, "strategy")

    def plot(self, ax: Panels = None) -> Figure:
        """Win rates and margins across the sweep."""
        from cfsim.plots import experiments

        return experiments.sweep_figure(self._data, ax)

    def _presentation(self) -> Presentation:
        rows = [(point, row) for point in self._data.points for row in point.strategies]
        seats = [str(point.seats[row.name]) if point.seats else "1" for point, row in rows]
        grid = win_rate_grid(
            [row for _, row in rows],
            f"{INTERVALS} Figures are per seat.\n{MARGIN}",
            [
                "setting",
                "strategy",
                *(["seats"] if set(seats) != {"1"} else []),
                "win rate",
                "margin",
            ],
            setting=[point.title if row is point.strategies[0] else "" for point, row in rows],
            seats=seats,
        )
        return Presentation(
            self._conditions(of_games=" in all", of_rules=" but for each setting"), [grid]
        )

    def _verdict(self) -> str:
        found = self._data.points
        sentences = []
        for outcome in dict.fromkeys(map(_outcome_at, found)):
            titles = [point.title for point in found if _outcome_at(point) == outcome]
            where = "at every setting" if len(titles) == len(found) else f"at {'; '.join(titles)}"
            sentences.append(f"{outcome} {where}.")
        return "\n".join([" ".join(sentences), *map(str, self._data.best_values or [])])


def _outcome_at(point: Point) -> str:
    if not point.differed:
        return "No deal differed"
    return "Too close to call" if point.best is None else f"{point.best} is best"


@with_options()
def sweep(
    strategies: Strategies,
    over: Mapping[str, Iterable[Any]],
    games: int | float | str = 100_000,
    *,
    field: Strategies | None = None,
    **options: Any,
) -> Sweep:
    """Play `games` games at every combination of the values in `over`.

    A key is a rule, "players" or a strategy's parameter: "keep", or "block-with-chickie:keep"
    where several have one of that name. To fill a table of "players" the `field` repeats, or
    without one the `strategies` do.
    """
    count = whole_number(games, "games", 1, MOST_GAMES)
    finder = Finder()
    own = finder.many(strategies)
    others = finder.many(field or [])
    axes = axes_of(over)
    driver = Driver(partial(ExperimentFolder, "sweep"), **options)
    seated = own + others
    grid = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    fixed = len(own) if others else 0
    tables = [driver.seat(*table_at(point, seated, fixed, driver.rules)) for point in grid]
    distinct = {each.identity: each for each in seated}
    label_of = dict(zip(distinct, distinct_labels(list(distinct.values())), strict=True))
    names = [label_of[each.identity] for each in seated]
    wins = [GroupedWins(table.setup) for table in tables]
    found = list[Point]()
    with driver.working():
        with driver.until_stopped(count * len(grid), lambda: found):
            for point, table, its_wins in zip(grid, tables, wins, strict=True):
                tally = table.tally(table.setup.deals_for(count), its_wins.add)
                found.append(_point(point, Figures(table.setup, tally), names, len(grid)))
        words = ["sweep", "--strategies", addresses(own), "--games", count]
        words += ["--field", addresses(others)] if others else []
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


def _point(point: dict[str, Any], figures: Figures, names: list[str], points: int) -> Point:
    setup = figures.setup
    rows = figures.summary()
    for entrant, row in enumerate(rows):
        row.name = names[setup.table.index(entrant)]
    best, rival = clear_best(figures, comparisons=points)
    return Point(
        {key: _for_frames(value) for key, value in point.items()},
        ", ".join(f"{key}={value}" for key, value in point.items()),
        figures.tally.deals * setup.players,
        rows,
        rows[best].name if rival is None and len(rows) > 1 else None,
        {row.name: setup.seats_of(entrant) for entrant, row in enumerate(rows)},
        len(rows) == 1 or any(figures.differed(0, other) for other in range(1, len(rows))),
    )


def _for_frames(given: object) -> object:
    """Give a number as a number, and a word such as `all` as it was typed."""
    value = typed_value(given)
    return value if isinstance(value, int | float) else str(given)
