"""`ReviewSeries`: one player's reviews of several games, with totals and a trend."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cfsim.advice.review import Review, frame_of_habits, habit_rows
from cfsim.advice.series import Series
from cfsim.reporting import Reported, report_of
from cfsim.results.finding import frame_of

if TYPE_CHECKING:
    import pandas as pd

_TREND_COLUMNS = "trend", "trend_low", "trend_high"


class ReviewSeries(Reported):
    """How well one player played several games. `review` returns it for a list or a folder.

    Printing it shows the same as ``cfsim review``. A game's name is its path, or "game 3" for the
    third item of a list. Columns that end in ``_low`` and ``_high`` bound a 95% interval.

    Attributes
    ----------
    player : str
        The name of the player who is reviewed.
    verdict : str
        What the choices cost, which levels of play that resembles, and whether it is changing.
    reviews : dict of str to Review
        Each game's own review, by its name, in order.
    games : pandas.DataFrame
        A row for each game, indexed by ``game``. It has the columns of `Review.summary`, and
        ``level_so_far_low`` and ``level_so_far_high``: the range of levels that fits this game and
        the earlier ones together.
    choices : pandas.DataFrame
        The player's rows of every `Review.choices`, indexed by ``game`` and ``move``.
    habits : pandas.DataFrame
        As `Review.habits`, over all the games.
    errors : dict of str to str
        For each game that could not be reviewed, the reason.
    duplicates : dict of str to str
        For each game that was left out because it is a copy or an unfinished copy of another,
        the name of the other.

    Examples
    --------
    >>> game = cfsim.Game(seed=1)
    >>> for _ in range(6):
    ...     game.play(game.moves[-1])
    >>> record = game.record(["Ann", "Ben"])
    >>> series = cfsim.review([record, record, "lost.txt"], seat="Ann", samples=32)
    >>> list(series.reviews), series.duplicates, list(series.errors)
    (['game 1'], {'game 2': 'game 1'}, ['lost.txt'])
    """

    _reported_in = "review_series"

    def __init__(self, series: Series) -> None:
        self._series = series
        self.player = series.name
        self.reviews = {name: Review(each) for name, each in series.reviews.items()}
        self.errors = {name: str(problem) for name, problem in series.problems.items()}
        self.duplicates = dict(series.duplicates)

    @property
    def verdict(self) -> str:
        """What the choices cost, which levels that resembles, and whether it is changing."""
        return report_of(self).verdict()

    @property
    def games(self) -> pd.DataFrame:
        """A row for each game."""
        return frame_of(self._game_rows(), "game")

    @property
    def choices(self) -> pd.DataFrame:
        """A row for each of the player's turns that offered more than one move."""
        import pandas as pd

        frames = {name: each.choices for name, each in self.reviews.items()}
        filled = {name: frame for name, frame in frames.items() if len(frame)}
        return pd.concat(filled or frames, names=["game"])

    @property
    def habits(self) -> pd.DataFrame:
        """The rules of thumb that the player's mistakes broke, costliest first."""
        return frame_of_habits(self._series.totals)

    def summary(self) -> pd.DataFrame:
        """Return the player's figures over all the games.

        Returns
        -------
        pandas.DataFrame
            One row, indexed by ``player``, with the columns of `Review.summary` and these:

            - ``game_count``: how many games were reviewed.
            - ``trend``, with ``_low`` and ``_high``: the change in ``points_lost_a_choice`` from
              one game to the next. Below zero, the player is improving. Only games with the same
              rules and number of players are compared. It is None if there are too few.

        Examples
        --------
        >>> game = cfsim.Game(seed=1)
        >>> for _ in range(6):
        ...     game.play(game.moves[-1])
        >>> series = cfsim.review([game.record(["Ann", "Ben"])], seat="Ann", samples=32)
        >>> int(series.summary().game_count["Ann"])
        1
        """
        return frame_of([self._totals()], "player")

    def to_dict(self) -> dict[str, Any]:
        """Return the reviews as plain data, as ``cfsim review --json`` prints it for several games.

        Returns
        -------
        dict
            "player" and the columns of `summary`; the rows of `habits`; "errors"; "duplicates"; and
            "games", in which each row of `games` is joined with that game's `Review.to_dict`.

        Examples
        --------
        >>> game = cfsim.Game(seed=1)
        >>> for _ in range(6):
        ...     game.play(game.moves[-1])
        >>> series = cfsim.review([game.record(["Ann", "Ben"])], seat="Ann", samples=32)
        >>> len(series.to_dict()["games"][0]["moves"])
        3
        """
        return self._totals() | {
            "habits": habit_rows(self._series.totals),
            "errors": dict(self.errors),
            "duplicates": dict(self.duplicates),
            "games": [row | self.reviews[row["game"]].to_dict() for row in self._game_rows()],
        }

    def _totals(self) -> dict[str, Any]:
        series = self._series
        return {
            "player": self.player,
            "game_count": len(self.reviews),
            **series.split._asdict(),
            **series.totals.named(),
            **dict(zip(_TREND_COLUMNS, series.trend or (None, None, None), strict=True)),
        }

    def _game_rows(self) -> list[dict[str, Any]]:
        series = self._series
        rows = []
        for (name, each), so_far in zip(series.reviews.items(), series.totals_so_far, strict=True):
            lowest, highest = so_far.levels or (None, None)
            levels = {"level_so_far_low": lowest, "level_so_far_high": highest}
            rows.append({"game": name, **each.split._asdict(), **each.totals.named(), **levels})
        return rows


def series_of(result: ReviewSeries) -> Series:
    return result._series
