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
    """How many seats each strategy has, if that is known."""
    differed: bool = True
    """Whether the strategies' points differed on any deal."""


class SweepData(ExperimentData, kw_only=True):
    over: list[str]
    points: list[AtSetting]
    best_values: list[BestValue] | None = None


class Sweep(Experiment[SweepData]):
    """The results at each setting of a rule, a parameter or the table size, as `sweep` returns
    them.

    `summary` returns them as a frame, and `plot` draws the win rates and margins across the
    settings. ``rules`` holds the rules before the swept settings are applied, and ``game_count`` is
    the total over all settings.

    Attributes
    ----------
    verdict : str
        The answer, in a sentence or two.
    rules : Rules
        The rules that the games were played under.
    seed : int
        The seed that was given or drawn. The same seed gives the same games.
    game_count : int
        How many games the statistics are based on.
    interrupted : bool
        Whether Ctrl-C stopped the work early. The result then covers what had finished.
    command : str
        The shell command that repeats the work.

    Examples
    --------
    >>> swept = cfsim.sweep("greedy,doubles-first", {"double_finish": [0, 50]}, 1000, seed=1)
    >>> swept.summary()["win_rate"].unstack().idxmax(axis=1).to_dict()
    {0: 'greedy', 50: 'doubles-first'}
    """

    _reported_in = "sweep"

    def summary(self) -> pd.DataFrame:
        """Return each strategy's results at each setting.

        Returns
        -------
        pandas.DataFrame
            The index has one level for each key of `over`, and then ``strategy``. The ``_low`` and
            ``_high`` columns are the ends of 95% confidence intervals.

            - ``win_rate``, ``win_rate_low``, ``win_rate_high``: the share of games won, per seat.
              Players who tie share the win.
            - ``margin``, ``margin_low``, ``margin_high``: the other seats' mean score minus the
              strategy's own, in points per game. Higher is better.
            - ``mean_score``, ``mean_score_low``, ``mean_score_high``: its own points per game.
              Lower is better.

        Examples
        --------
        >>> swept = cfsim.sweep("greedy,doubles-first", {"double_finish": [0, 50]}, 1000, seed=1)
        >>> swept.summary().xs("greedy", level="strategy")["margin"].round().to_dict()
        {0: 28.0, 50: -28.0}
        """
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
    """Repeat a run for several values of a rule, a strategy's parameter or the table size.

    Every setting is played on the same deals, which makes the settings easier to compare.

    Parameters
    ----------
    strategies : list, dict or str
        Who plays, with one strategy for each seat, such as ``["greedy", "doubles-first"]``. They
        are given as for `simulate`.
    over : dict
        What to vary, with a list of values for each key. With several keys, every combination is
        played, up to 1,000 in all. A key is one of these:

        - A field of `Rules`, as in ``{"toes": [2, 3]}``. The other rules come from `rules`.
        - ``"players"``, as in ``{"players": range(2, 7)}``. The `field` is repeated to fill the
          table. Without a field, the `strategies` are.
        - A strategy's parameter, as in ``{"keep": [1, 2]}``. If several strategies have a parameter
          of that name, write ``"block-with-chickie:keep"``.
    games : int, default 100,000
        How many games to play at each setting.
    field : list or str, optional
        The opponents in the other seats.
    keep_order : bool, default False
        Seat three or more players in the order listed. By default each deal gets a random order.
    **options
        seed, rules, threads, progress, client, out, resume and python; see `Options`.

    Returns
    -------
    Sweep
        Win rates and margins at each setting, a verdict, and a plot.

    See Also
    --------
    Rules : The rules that can be varied.

    Examples
    --------
    Does the penalty for ending on a double change who wins, where a foot has two toes?

    >>> swept = cfsim.sweep(
    ...     ["greedy", "doubles-first"],
    ...     over={"double_finish": [0, 25, 50]},
    ...     rules={"toes": 2},
    ...     games=1000,
    ...     seed=1,
    ... )
    >>> swept.summary().xs("greedy", level="strategy")["win_rate"].round(2).to_dict()
    {0: 0.62, 25: 0.34, 50: 0.23}
    >>> figure = swept.plot()  # a notebook shows it, and figure.savefig("sweep.png") saves it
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
    """Return a number as a number, and a word such as `all` as it was typed."""
    value = typed_value(given)
    return value if isinstance(value, int | float) else str(given)
