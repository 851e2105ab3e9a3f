"""What `explain` found."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from cfsim.errors import Argument, CfsimError
from cfsim.experiments.examples import Example
from cfsim.experiments.explain.frames import ChoiceSource
from cfsim.experiments.explain.suggesting import Suggestion
from cfsim.experiments.explain.sums import WorthSums
from cfsim.experiments.fitting.ablation import Gain, MeasuredLine
from cfsim.experiments.matchup import PairData
from cfsim.results.finding import frame_of
from cfsim.results.tables import ExperimentWithGames, TableGames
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
    """The time that it took to split the gap."""
    tips: list[MeasuredLine] = msgspec.field(default_factory=list)
    with_tips: Gain | None = None
    suggestion: Suggestion | None = None


class Explanation(ExperimentWithGames[ExplanationData]):
    """Why strategy A beats strategy B, as `explain` returns it.

    The *gap* is A's margin minus B's, in the same seat on the same deals. Each choice on which they
    differ has a *worth*: the points of margin that A's move gained over B's. `summary` and `by` add
    the worths up by kind of choice, and `plot` draws them.

    Attributes
    ----------
    gap : tuple of float
        The gap in points per game, with its 95% interval, as a named tuple ``(value, low, high)``.
    unexplained : tuple of float
        The part of the gap that belongs to no single choice, in the same form. It is 0 unless a
        strategy has memory, reads the scores, searches or keeps drawn tiles.
    tips : pandas.DataFrame
        Lines of advice that improve B. ``help(cfsim.Explanation.tips)`` lists the columns.
    choices : pandas.DataFrame
        One row for each choice on which A and B differ.
    seconds : float
        How long it took to split the gap, not counting the search for tips.
    games : pandas.DataFrame
        One row for each game and seat, with a column for the table: A's, or B's.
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
    >>> found = cfsim.explain("doubles-first", "greedy", games=200, tips=0, seed=1)
    >>> round(found.gap.value, 1), found.unexplained.value
    (32.8, 0.0)
    """

    _reported_in = "explain"

    def __init__(
        self,
        data: ExplanationData,
        tables: Sequence[TableGames],
        find_source: Callable[[], ChoiceSource] | None = None,
    ) -> None:
        super().__init__(data, tables)
        self.gap = data.gap
        self.unexplained = data.unexplained
        self.seconds = data.seconds
        self._find_source = find_source

    def summary(self) -> pd.DataFrame:
        """Split the gap into parts, each of which is one kind of choice.

        Returns
        -------
        pandas.DataFrame
            One row for each part. The index, ``when``, is a line of advice that A follows and B
            does not. A choice counts under the first line that fits it. The ``_low`` and ``_high``
            columns are the ends of 95% confidence intervals.

            - ``times``, ``times_low``, ``times_high``: how many such choices arise per game.
            - ``worth``, ``worth_low``, ``worth_high``: their total worth, in points per game.

        Examples
        --------
        >>> found = cfsim.explain("doubles-first", "greedy", games=200, tips=0, seed=1)
        >>> print(round(found.summary()["worth"].sum(), 1), round(found.gap.value, 1))
        32.8 32.8
        """
        return _shares_frame(self._data.groups, "when")

    @property
    def tips(self) -> pd.DataFrame:
        """Lines of advice that improve B, with what each gained on new deals.

        Returns
        -------
        pandas.DataFrame
            One row for each tip, in the order in which B should apply them. The index, ``text``, is
            the tip. The ``_low`` and ``_high`` columns are the ends of 95% confidence intervals.

            - ``gain``, ``gain_low``, ``gain_high``: the margin that is lost by leaving this tip
              out, in points per game.
            - ``win_rate_gain``, ``win_rate_gain_low``, ``win_rate_gain_high``: the same for the win
              rate.

        Examples
        --------
        >>> found = cfsim.explain("doubles-first", "greedy", games=100, tips=1, seed=1)
        >>> (found.tips["gain_low"] > 0).tolist()
        [True]
        """
        return _estimates_frame(self._data.tips, "text", "gain", "win_rate_gain")

    @cached_property
    def choices(self) -> pd.DataFrame:
        """Every choice on which A and B differ, in the order of play.

        Returns
        -------
        pandas.DataFrame
            One row for each choice, with these columns:

            - ``game``, ``round``, ``seat``: where the choice arose, each counted from 0.
            - ``worth``: the points of margin that A's move gained over B's in that round.
            - ``hand_size``: how many tiles the player held.
            - ``shortest_other``: how many tiles the opponent with the fewest held.
            - ``yard_size``: how many tiles were left to draw.
            - ``tile``, ``b_tile``: the tile that A played, and the tile that B would have played.
            - ``on``, ``b_on``: the number that each move covers.
            - ``shows``, ``b_shows``: the number that each move leaves open.
            - ``double``, ``b_double``: whether each tile is a double.
            - ``cost``, ``b_cost``: the points that each tile costs if it is left in the hand.

        Examples
        --------
        >>> found = cfsim.explain("doubles-first", "greedy", games=200, tips=0, seed=1)
        >>> found.choices[["hand_size", "tile", "b_tile", "worth"]].head(2)
           hand_size tile b_tile  worth
        0         19  7-7    8-7    3.0
        1         17  6-6    8-6   40.0
        """
        import pandas as pd

        count = self.game_count * sum(group.times.value for group in self._data.groups)
        if count > MOST_CHOICES:
            raise CfsimError(
                f"That frame would have {count:,.0f} rows, and the limit is {MOST_CHOICES:,}. "
                "Use by(), or explain fewer games."
            )
        return pd.concat((frame for _, frame in self._source.frames({})), ignore_index=True)

    def by(self, column: Any) -> pd.DataFrame:
        """Split the gap by any property of the choices.

        Parameters
        ----------
        column : str or callable
            A column of `choices`, such as ``"tile"``. It may also be a name from `cfsim.features`,
            or any function ``(view, move)``, which is applied to A's move. It may take up to 1,000
            different values.

        Returns
        -------
        pandas.DataFrame
            One row for each value of `column`. The ``_low`` and ``_high`` columns are the ends of
            95% confidence intervals.

            - ``times``, ``times_low``, ``times_high``: how many such choices arise per game.
            - ``worth``, ``worth_low``, ``worth_high``: their total worth, in points per game.

        Examples
        --------
        >>> found = cfsim.explain("doubles-first", "greedy", games=200, tips=0, seed=1)
        >>> found.by("on")["worth"].head(3).round(1).to_dict()
        {1: 27.3, 2: 7.1, 3: 4.4}
        """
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
                raise CfsimError(
                    f"{name} has more than {_MOST_VALUES:,} different values. Round it first."
                )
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
            raise CfsimError(
                f"{changed_play(match.entrants)}. Undo the change, or run explain again."
            )


def _shares_frame(rows: Sequence[Share | Group], index: str) -> pd.DataFrame:
    return _estimates_frame(rows, index, "times", "worth")


def _estimates_frame(rows: Sequence[object], index: str, *estimates: str) -> pd.DataFrame:
    """Make a frame that has the columns of these estimates, even if there are no rows."""
    names = [f"{name}{end}" for name in estimates for end in ("", "_low", "_high")]
    return frame_of(rows, index).reindex(columns=names)
