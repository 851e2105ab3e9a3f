"""`sweep`: one comparison across rules, table sizes, fields or parameters, on common deals."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import islice, product
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import msgspec

from cfsim.errors import CfsimError
from cfsim.experiments.best_values import BestValue, best_values
from cfsim.experiments.driver import Driver, start_traces
from cfsim.experiments.options import Options, takes
from cfsim.experiments.sweep_axes import RULES, Setting, axes_of, for_frames, setting_title
from cfsim.experiments.sweep_sums import SettingSums
from cfsim.experiments.sweep_tables import Lineup, changes_to_rule_sets, rules_at
from cfsim.files.documents import as_plain
from cfsim.files.values import whole_number
from cfsim.game.game import MOST_GAMES
from cfsim.notation.rule_files import rules_title, value_as_word
from cfsim.results.figures import ScoredStanding
from cfsim.results.finding import ExperimentData, Panels, finding_report, frame_of, in_pyplot
from cfsim.results.game_stats import GameStats, game_stats
from cfsim.results.tables import ExperimentWithGames, TableGames
from cfsim.storage import upgrades
from cfsim.storage.keepers import ExperimentFolder
from cfsim.strategies.lookup.finder import Finder, Strategies
from cfsim.strategies.lookup.names import addresses

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

MOST_TABLES = 10_000


class AtSetting(msgspec.Struct):
    at: dict[str, Any]
    title: str
    games: int
    strategies: list[ScoredStanding]
    best: str | None
    seats: dict[str, int] | None = None
    """How many seats each strategy has at all the setting's tables, if that is known."""
    differed: bool = True
    """Whether the strategies' points differed on any deal."""
    players: int | None = None
    """How many sit at each table, if that is known."""
    tables: int = 1
    versus_even_share: int | None = None
    """For a lone candidate: 1 or -1 if it wins significantly more or less than that, or else 0."""


class SweepData(ExperimentData, kw_only=True):
    over: list[str]
    points: list[AtSetting]
    best_values: list[BestValue] | None = None
    field: list[str] | None = None
    """The field that each strategy met alone. It is empty if the field was swept."""
    rule_sets: dict[str, str] | None = None
    """What each swept set of rules was, since its file may change."""
    rule_changes: list[str] | None = None
    """The changes that were made to every swept set of rules."""


class Sweep(ExperimentWithGames[SweepData]):
    """The results at each setting of the rules, the table or a parameter, as `sweep` returns them.

    `summary` returns them as a frame, and `plot` draws them. `game_stats` and `plot_game_stats`
    show what each setting does to the game itself. ``rules`` holds the rules before the swept
    settings are applied, and ``game_count`` is the total over all settings.

    Attributes
    ----------
    games : pandas.DataFrame
        One row for each game and seat, with a column for each thing that was swept.
    rounds : pandas.DataFrame
        The same for each game, round and seat.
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
    unrepeatable : list of str
        The programs that were seen not to repeat themselves. If there are any, the seed fixes the
        deals but not the games.

    Examples
    --------
    >>> swept = cfsim.sweep("greedy,doubles-first", {"double_finish": [0, 50]}, 1000, seed=1)
    >>> swept.summary()["win_rate"].unstack().idxmax(axis=1).to_dict()
    {0: 'greedy', 50: 'doubles-first'}
    """

    _reported_in = "sweep"

    def __init__(self, data: SweepData, tables: Sequence[TableGames]) -> None:
        super().__init__(data, tables)
        self._stats_by_limit: dict[int | None, list[GameStats]] = {}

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

    def game_stats(self, games: int | None = None) -> pd.DataFrame:
        """Describe the game itself at each setting: how long, how fair and how skilful it is.

        Parameters
        ----------
        games : int, optional
            The most games to count at each setting, since they may have to be played again. By
            default it is 100,000, or fewer for slow strategies.

        Returns
        -------
        pandas.DataFrame
            One row for each setting, over all its tables. `Result.game_stats` defines the columns.
            The ``_low`` and ``_high`` columns are the ends of 95% confidence intervals.

            - ``games``: how many games were counted.
            - ``turns``, ``turns_low``, ``turns_high``: a game's length.
            - ``blocked_share``, ``blocked_share_low``, ``blocked_share_high``: the share of rounds
              that end without anybody going out.
            - ``draws``, ``draws_low``, ``draws_high``: the tiles that one player draws in a game.
            - ``choices``, ``choices_low``, ``choices_high``: one player's real choices in a game.
            - ``opener_margin``, ``opener_margin_low``, ``opener_margin_high``: what opening a round
              is worth, in points.
            - ``comeback_share``, ``comeback_share_low``, ``comeback_share_high``: how often the
              player who is last at half time wins.
            - ``skill_share``, ``skill_share_low``, ``skill_share_high``: the same column of `luck`,
              averaged over the seats.

        Examples
        --------
        >>> swept = cfsim.sweep("greedy,random", {"rounds": ["down", "one"]}, 100, seed=1)
        >>> swept.game_stats()["turns"].idxmin()
        'one'
        """
        return frame_of(self._game_stat_rows(games), *self._data.over)

    def plot_game_stats(self, ax: Panels = None) -> Figure:
        """Draw three panels: each setting's length, the opener's advantage, and skill's share.

        Parameters
        ----------
        ax : matplotlib.axes.Axes or sequence of Axes, optional
            Where to draw. A single Axes gets the first panel, and a sequence gets one panel each.
            By default, a new figure is made.

        Returns
        -------
        matplotlib.figure.Figure
            The figure. A new one becomes pyplot's current figure, as with `plot`.

        Examples
        --------
        >>> swept = cfsim.sweep("greedy,random", {"rules": ["standard", "family"]}, 20, seed=1)
        >>> len(swept.plot_game_stats().axes)
        3
        """
        return in_pyplot(finding_report(self).detailed_figure(ax))

    def _game_stat_rows(self, games: int | None = None) -> list[dict[str, Any]]:
        pairs = zip(self._data.points, self._game_stats(games), strict=True)
        return [point.at | as_plain(stats) for point, stats in pairs]

    def _game_stats(self, games: int | None = None) -> list[GameStats]:
        if games not in self._stats_by_limit:
            tables = iter(self._tables)
            found = []
            for point in self._data.points:
                opened = [table.open() for table in islice(tables, point.tables)]
                deals = opened[0][0].setup.deals_for(point.games // point.tables)
                found.append(game_stats(opened, deals, games))
            self._stats_by_limit[games] = found
        return self._stats_by_limit[games]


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
    """Repeat a run under several rules, table sizes, fields or values of a parameter.

    Every setting is played on the same deals, which makes the settings easier to compare.

    Parameters
    ----------
    strategies : list, dict or str
        Who plays, given as for `simulate`. They share a table, unless there is a field.
    over : dict
        What to vary, with a list or a range of values for each key. Text such as ``"2..6"`` or
        ``"0..1:0.25"`` is a range that includes both ends. With several keys, every combination is
        played, up to 1,000 in all. A key is one of these:

        - A field of `Rules`, as in ``{"toes": [2, 3]}``. The other rules come from `rules`.
        - ``"rules"``, for whole sets of rules, as in ``{"rules": ["family", "ours.toml"]}``. Each
          is anything that `find_rules` takes. A dict names them, as in
          ``{"rules": {"usual": "standard", "ours": Rules(toes=2)}}``. The keyword `rules` may then
          only hold changes to make in every set, such as ``{"toes": 2}``.
        - ``"players"``, as in ``{"players": range(2, 7)}``. The field is repeated to fill the
          table. Without a field, the strategies get equally many seats, at several tables if the
          seats of one do not divide among them.
        - ``"field"``, as in ``{"field": ["greedy", "expert*3"]}``.
        - A strategy's parameter, as in ``{"keep": [1, 2]}``. If several strategies have a parameter
          of that name, write ``"block-with-chickie:keep"``.
    games : int, default 100,000
        How many games to play at each setting. With a field, each strategy plays this many.
    field : list or str, optional
        The opponents in the other seats. Then the strategies never meet: each plays the same seat
        and the same deals against the field.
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
    axes = axes_of(over, finder)
    changes = changes_to_rule_sets(options.pop("rules", None)) if RULES in axes else {}
    driver = Driver(options, partial(ExperimentFolder, "sweep"), keep_order=keep_order)
    one_table = driver.keeper is not None and driver.keeper.one_table_a_setting
    lineup = Lineup(own, others, axes, one_table=one_table)
    grid = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    settings = _seated(driver, lineup, grid, changes)
    deals = [_deals_for(count, sums, lineup) for sums in settings]
    total = sum(each * sums.games_a_deal for each, sums in zip(deals, settings, strict=True))
    words: list[object] = ["sweep", "--strategies", addresses(own), "--games", count]
    if others:
        words += ["--field", addresses(others)]
    for key, values in axes.items():
        words += ["--over", f"{key}={','.join(value.typed for value in values)}"]
    rule_changes = [f"{name}={value_as_word(value)}" for name, value in changes.items()]
    for change in rule_changes:
        words += ["--rule", change]
    points: list[AtSetting] = []
    with driver.working():
        start_traces([table for sums in settings for table in sums.tables])
        with driver.until_stopped(total, lambda: points):
            for setting, sums, its_deals in zip(grid, settings, deals, strict=True):
                sums.play(its_deals)
                points.append(_at_setting(setting, sums, its_deals, len(grid)))
        played = list(zip(grid, settings, strict=True))[: len(points)]
        rule_sets = {each.name: rules_title(each.value) for each in axes.get(RULES, [])}
        data = SweepData(
            **driver.facts(sum(point.games for point in points), *words),
            over=list(axes),
            points=points,
            best_values=best_values(played, lineup),
            field=[each.label for each in others] if lineup.has_field and not one_table else None,
            rule_sets=rule_sets or None,
            rule_changes=rule_changes or None,
        )
        tables = [
            table.games(its_deals, names, point.at)
            for point, sums, its_deals in zip(points, settings, deals, strict=False)
            for table, names in zip(sums.tables, sums.names_at, strict=True)
        ]
        found = driver.kept(Sweep(data, tables), tables)
    out = options.get("out")
    if out is not None:
        found.command = upgrades.command(found.to_dict(), Path(out), one_table)
    return found


def _seated(
    driver: Driver[Any], lineup: Lineup, grid: Sequence[Setting], changes: Mapping[str, object]
) -> list[SettingSums]:
    """Seat every setting, so that one that cannot be played is refused before any game."""
    seatings = []
    for setting in grid:
        seatings.append(lineup.tables_at(setting))
        if sum(map(len, seatings)) > MOST_TABLES:
            raise CfsimError(
                f"This sweep needs more than {MOST_TABLES:,} tables, which is the limit. "
                "List fewer strategies or values."
            )
    settings = []
    for setting, its_seatings in zip(grid, seatings, strict=True):
        try:
            rules = rules_at(setting, driver.rules, changes)
            tables = [
                driver.seat(each.strategies, rules, apart=each.apart) for each in its_seatings
            ]
        except CfsimError as error:
            raise CfsimError(f"At {setting_title(setting)}: ", error) from None
        settings.append(SettingSums(tables, its_seatings))
    return settings


def _deals_for(games: int, sums: SettingSums, lineup: Lineup) -> int:
    """Each candidate plays all the games against a field. Otherwise the tables share them."""
    return math.ceil(games / (sums.setup.players if lineup.has_field else sums.games_a_deal))


def _at_setting(setting: Setting, sums: SettingSums, deals: int, settings: int) -> AtSetting:
    is_lone_candidate = sums.seats.total() == 1
    return AtSetting(
        at=for_frames(setting),
        title=setting_title(setting),
        games=deals * sums.games_a_deal,
        strategies=list(map(sums.standing, sums.names)),
        best=sums.best(settings),
        seats=dict(sums.seats),
        differed=sums.differed(),
        players=sums.setup.players,
        tables=len(sums.tables),
        versus_even_share=sums.versus_even_share(settings) if is_lone_candidate else None,
    )
