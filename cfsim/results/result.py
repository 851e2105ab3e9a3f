"""The result of a run."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from cfsim.arrays import Array
from cfsim.calls import public_call
from cfsim.errors import CfsimError
from cfsim.files.documents import as_plain
from cfsim.files.values import whole_number
from cfsim.game.record import Record
from cfsim.notation.rule_files import rules_title
from cfsim.results.figures import Figures
from cfsim.results.finding import Finding, Panels, finding_report, frame_of, in_pyplot
from cfsim.results.frames import MOST_ROWS, require_few_rows
from cfsim.results.game_stats import GameStats, game_stats
from cfsim.results.hand_rows import hand_columns
from cfsim.results.luck import Luck, luck_of
from cfsim.results.neighbours import SIDES, BesideNeighbours, Side, by_neighbours
from cfsim.results.play_counts import PlayCounts, play_counts
from cfsim.results.round_rows import round_columns
from cfsim.results.sources import Source
from cfsim.runs.setup import Setup
from cfsim.runs.tally import Tally
from cfsim.storage.game_rows import game_columns
from cfsim.strategies.kinds.batch import ColumnsLike, column_functions
from cfsim.strategies.lookup.finder import Strategies

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Result(Finding):
    """The games played at one table, as `simulate` and `load` return them.

    Printing a result shows its main table and its verdict. A result holds only sums, so its memory
    does not grow with the number of games. A frame is built when you first ask for it, by reading
    the stored games or by playing them again.

    Attributes
    ----------
    games : pandas.DataFrame
        One row for each game and seat. ``help(cfsim.Result.games)`` lists the columns.
    rounds : pandas.DataFrame
        One row for each game, round and seat.
    hands : pandas.DataFrame
        One row for each tile that was dealt.
    deal_count : int
        How many deals were played. Each deal is played once for each seat at the table.
    seconds : float
        How long the games took to play, not counting start-up.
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
    >>> result = cfsim.simulate(["greedy", "doubles-first"], games=1000, seed=1)
    >>> result.game_count, result.deal_count
    (1000, 500)
    >>> result.summary()["margin"].round(1).to_dict()
    {'greedy': -28.3, 'doubles-first': 28.3}
    """

    _reported_in = "run"

    def __init__(
        self, source: Source, tally: Tally, seconds: float, *, interrupted: bool = False
    ) -> None:
        setup = source.setup
        self._source = source
        self._setup = setup
        self._tally = tally
        self._figures = Figures(setup, tally)
        self.seed = setup.seed
        self.rules = setup.rules
        self.deal_count = tally.deals
        self.game_count = tally.deals * setup.players
        self.seconds = seconds
        self.interrupted = interrupted
        self.command = setup.command("run", "--games", self.game_count)
        self.unrepeatable = source.unrepeatable

    @cached_property
    def games(self) -> pd.DataFrame:
        """The final scores, with one row for each game and seat.

        Returns
        -------
        pandas.DataFrame
            It has these columns:

            - ``game``: the game's number, from 0. `replay` takes it.
            - ``deal``: the deal's number. Games of one deal have the same tiles in the same seats.
            - ``seat``: the seat, from 0.
            - ``strategy``: who sat there.
            - ``score``: the seat's total points. The lowest total wins.
            - ``win``: 1 for the winner and 0 for the others. Players who tie share the 1.

        Examples
        --------
        >>> result = cfsim.simulate(["greedy", "doubles-first"], games=10, seed=1)
        >>> result.games.head(2)
           game  deal  seat       strategy  score  win
        0     0     0     0         greedy    377  0.0
        1     0     0     1  doubles-first    180  1.0
        """
        return self._whole(self.game_chunks, 1)

    @cached_property
    def rounds(self) -> pd.DataFrame:
        """What happened in each round, with one row for each game, round and seat.

        Returns
        -------
        pandas.DataFrame
            It has these columns:

            - ``game``: the game's number, from 0. `replay` takes it.
            - ``deal``: the deal's number. Games of one deal have the same tiles in the same seats.
            - ``seat``: the seat, from 0.
            - ``strategy``: who sat there.
            - ``round``: the round's number, from 0.
            - ``score``: the seat's points in the round, which is the sum of the next three.
            - ``pips``: the points for the tiles left in its hand, other than 0-0.
            - ``double_blank``: the penalty for being left with 0-0.
            - ``double_finish``: the penalty for ending the round on a double.
            - ``went_out``: whether the seat played its last tile.
            - ``ending``: ``"out"`` if somebody went out, and ``"blocked"`` if nobody could play.
            - ``opened``: whether the seat played the opening double.
            - ``draws``, ``passes``: how many tiles it drew, and how many times it passed.
            - ``tiles_left``: how many tiles it held at the end.

        Examples
        --------
        >>> result = cfsim.simulate(["greedy", "doubles-first"], games=10, seed=1)
        >>> result.rounds.groupby("strategy", observed=True)["draws"].mean().round(1).to_dict()
        {'greedy': 3.8, 'doubles-first': 3.8}
        """
        return self._whole(self.round_chunks, self.rules.round_count)

    @cached_property
    def hands(self) -> pd.DataFrame:
        """The starting hands, with one row for each tile dealt. Tiles drawn later are not included.

        Returns
        -------
        pandas.DataFrame
            It has these columns:

            - ``game``, ``round``, ``seat``: whose hand the tile was in. Join `rounds` on these.
            - ``high``, ``low``: the tile's larger and smaller number.

        Examples
        --------
        >>> result = cfsim.simulate(["greedy", "doubles-first"], games=10, seed=1)
        >>> result.hands.head(2)
           game  round  seat  high  low
        0     0      0     0     9    8
        1     0      0     0     9    7
        """
        tiles = self.rules.tiles_dealt(self._setup.players)
        return self._whole(self.hand_chunks, self.rules.round_count * tiles)

    def game_chunks(self) -> Iterator[pd.DataFrame]:
        """Iterate over `games` in pieces, for a run that is too large for one frame.

        Yields
        ------
        pandas.DataFrame
            The rows of some whole games, with the columns of `games`.

        Examples
        --------
        >>> result = cfsim.simulate(["greedy", "doubles-first"], games=10, seed=1)
        >>> sum(len(chunk) for chunk in result.game_chunks())
        20
        """
        for deals, scores in self._source.scores(self._tally):
            yield _frame(self._setup, game_columns(self._setup, deals, scores))

    def round_chunks(self) -> Iterator[pd.DataFrame]:
        """Iterate over `rounds` in pieces, for a run that is too large for one frame.

        Yields
        ------
        pandas.DataFrame
            The rows of some whole games, with the columns of `rounds`.

        Examples
        --------
        >>> result = cfsim.simulate(["greedy", "doubles-first"], games=10, seed=1)
        >>> sum(len(chunk) for chunk in result.round_chunks())
        200
        """
        for deals, rounds in self._source.rounds(self._tally):
            yield _frame(self._setup, round_columns(self._setup, deals, rounds))

    def hand_chunks(self) -> Iterator[pd.DataFrame]:
        """Iterate over `hands` in pieces, for a run that is too large for one frame.

        Yields
        ------
        pandas.DataFrame
            The rows of some whole games, with the columns of `hands`.

        Examples
        --------
        >>> result = cfsim.simulate(["greedy", "doubles-first"], games=10, seed=1)
        >>> sum(len(chunk) for chunk in result.hand_chunks())
        4200
        """
        for columns in hand_columns(self._setup, self.deal_count):
            yield _frame(self._setup, columns)

    @public_call
    def moves(self, columns: ColumnsLike = ()) -> pd.DataFrame:
        """List every legal move at each turn that had more than one, in the order of play.

        Parameters
        ----------
        columns : list of str or callable, optional
            Extra columns to compute for each move: names from `cfsim.features`, or any functions
            ``(view, move)``. `batch_strategy` takes the same list.

        Returns
        -------
        pandas.DataFrame
            One row for each legal move, with these columns and then your own:

            - ``game``, ``round``, ``seat``: where the choice arose, each counted from 0.
            - ``choice``: the choice's number within the run. The moves of one turn share it.
            - ``strategy``: who chose.
            - ``high``, ``low``: the tile's larger and smaller number.
            - ``covers``: the number that the tile is played on.
            - ``chosen``: whether this is the move that was played.
            - ``margin``: the other seats' mean score in that round minus this seat's.

        Examples
        --------
        >>> result = cfsim.simulate(["greedy", "doubles-first"], games=10, seed=1)
        >>> result.moves().query("choice == 0")[["high", "low", "covers", "chosen"]]
           high  low  covers  chosen
        0     9    8       9    True
        1     9    7       9   False
        2     9    5       9   False
        3     9    3       9   False
        4     9    1       9   False
        5     9    0       9   False
        """
        import pandas as pd

        most_rows = MOST_ROWS // 2
        chunks = []
        rows = 0
        for chunk in self.move_chunks(columns):
            chunks.append(chunk)
            if chunk.empty:
                continue
            rows += len(chunk)
            games_so_far = chunk["game"].iloc[-1] + 1
            if rows * self.game_count / games_so_far > most_rows:
                raise CfsimError(
                    f"That frame would have over {most_rows:,} rows, which is the limit. "
                    "Loop over result.move_chunks() instead."
                )
        return pd.concat(chunks, ignore_index=True)

    def move_chunks(self, columns: ColumnsLike = ()) -> Iterator[pd.DataFrame]:
        """Iterate over `moves` in pieces, for a run that is too large for one frame.

        Parameters
        ----------
        columns : list of str or callable, optional
            Extra columns to compute for each move: names from `cfsim.features`, or any functions
            ``(view, move)``. `batch_strategy` takes the same list.

        Returns
        -------
        iterator of pandas.DataFrame
            Each has the rows of some whole games, with the columns of `moves`.

        Examples
        --------
        >>> result = cfsim.simulate(["greedy", "doubles-first"], games=10, seed=1)
        >>> sum(len(chunk) for chunk in result.move_chunks())
        24075
        """
        from cfsim.results.move_rows import MOVE_COLUMNS, move_columns

        named = column_functions(columns, MOVE_COLUMNS)
        noted = self._source.moves(self._tally, list(named.values()))
        return (_frame(self._setup, each) for each in move_columns(noted, list(named)))

    def _whole(
        self, chunks: Callable[[], Iterator[pd.DataFrame]], rows_per_seat: int
    ) -> pd.DataFrame:
        import pandas as pd

        count = self.game_count * self._setup.players * rows_per_seat
        require_few_rows(count, chunks.__name__)
        return pd.concat(chunks(), ignore_index=True)

    def summary(self) -> pd.DataFrame:
        """Return each strategy's win rate, margin and mean score.

        Returns
        -------
        pandas.DataFrame
            One row for each ``strategy``. The ``_low`` and ``_high`` columns are the ends of 95%
            confidence intervals.

            - ``win_rate``, ``win_rate_low``, ``win_rate_high``: the share of games won, per seat.
              Players who tie share the win.
            - ``margin``, ``margin_low``, ``margin_high``: the other seats' mean score minus the
              strategy's own, in points per game. Higher is better.
            - ``mean_score``, ``mean_score_low``, ``mean_score_high``: its own points per game.
              Lower is better.

        Examples
        --------
        >>> result = cfsim.simulate(["greedy", "doubles-first"], games=1000, seed=1)
        >>> result.summary().loc["greedy", ["win_rate_low", "win_rate_high"]].round(2).tolist()
        [0.33, 0.39]
        """
        return frame_of(self._figures.summary(), "strategy")

    def breakdown(self) -> pd.DataFrame:
        """Show where each strategy's points came from, and how its rounds ended.

        Returns
        -------
        pandas.DataFrame
            One row for each ``strategy``. The ``_low`` and ``_high`` columns are the ends of 95%
            confidence intervals.

            - ``pips``, ``pips_low``, ``pips_high``: points per game for the tiles left in its hand,
              other than 0-0.
            - ``double_blank``, ``double_blank_low``, ``double_blank_high``: points per game for
              being left with 0-0.
            - ``double_finish``, ``double_finish_low``, ``double_finish_high``: points per game for
              ending a round on a double.
            - ``rounds_won``, ``rounds_won_low``, ``rounds_won_high``: the share of rounds in which
              it alone had the lowest score.
            - ``rounds_out``, ``rounds_out_low``, ``rounds_out_high``: the share of rounds in which
              it went out.
            - ``rounds_blocked``, ``rounds_blocked_low``, ``rounds_blocked_high``: the share of
              rounds that ended because nobody could play.

        Examples
        --------
        >>> result = cfsim.simulate(["greedy", "doubles-first"], games=1000, seed=1)
        >>> result.breakdown()["double_finish"].round().to_dict()
        {'greedy': 57.0, 'doubles-first': 1.0}
        """
        return frame_of(self._figures.breakdown(), "strategy")

    def by_round(self) -> pd.DataFrame:
        """Return each strategy's mean score in each round.

        Returns
        -------
        pandas.DataFrame
            One row for each ``strategy`` and ``round``, from 0.

            - ``mean_score``, ``mean_score_low``, ``mean_score_high``: its mean points in that
              round, and the ends of the 95% confidence interval.

        Examples
        --------
        >>> result = cfsim.simulate(["greedy", "doubles-first"], games=1000, seed=1)
        >>> result.by_round().loc["greedy", "mean_score"].head(3).round().tolist()
        [23.0, 24.0, 25.0]
        """
        return frame_of(self._figures.by_round(), "strategy", "round")

    def by_seat(self) -> pd.DataFrame:
        """Return each strategy's win rate in each seat.

        Returns
        -------
        pandas.DataFrame
            One row for each ``strategy`` and ``seat``, from 0.

            - ``win_rate``, ``win_rate_low``, ``win_rate_high``: the share of games that it won from
              that seat, and the ends of the 95% confidence interval.

        Examples
        --------
        >>> result = cfsim.simulate(["greedy", "doubles-first"], games=1000, seed=1)
        >>> result.by_seat().loc["greedy", "win_rate"].round(2).to_dict()
        {0: 0.36, 1: 0.35}
        """
        return frame_of(self._figures.by_seat(), "strategy", "seat")

    def by_neighbours(self, side: Side | None = None) -> pd.DataFrame:
        """Split each strategy's results by who plays just before it and just after it.

        At most the first million games are used.

        Parameters
        ----------
        side : {"before", "after"}, optional
            Split by that neighbour only. By default, by both.

        Returns
        -------
        pandas.DataFrame
            One row for each ``strategy``, the neighbour ``before`` it and the neighbour ``after``
            it. The ``_low`` and ``_high`` columns are the ends of 95% confidence intervals.

            - ``games``: how many games had that seating.
            - ``win_rate``, ``win_rate_low``, ``win_rate_high``: the share of games won, per seat.
              Players who tie share the win.
            - ``margin``, ``margin_low``, ``margin_high``: the other seats' mean score minus the
              strategy's own, in points per game. Higher is better.

        Examples
        --------
        >>> result = cfsim.simulate("greedy,doubles-first,random", games=900, seed=1)
        >>> result.by_neighbours("before").loc["greedy", "win_rate"].round(2).to_dict()
        {'doubles-first': 0.4, 'random': 0.31}
        """
        if side is not None and side not in SIDES:
            raise CfsimError(f'side must be "before" or "after", not {side!r}.')
        sides = SIDES if side is None else [side]
        return frame_of(self._neighbour_rows(sides), "strategy", *sides)

    def _neighbour_figures(self, sides: Sequence[Side]) -> list[BesideNeighbours]:
        return by_neighbours(self._setup, self._first_scores, sides)

    def _neighbour_rows(self, sides: Sequence[Side]) -> list[dict[str, Any]]:
        rows = as_plain(self._neighbour_figures(sides))
        return [row.pop("neighbours") | row for row in rows]

    def luck(self) -> pd.DataFrame:
        """Estimate how much of a game's outcome is skill, and how many games it takes to show.

        Returns
        -------
        pandas.DataFrame
            One row for each ``strategy``. The ``_low`` and ``_high`` columns are the ends of 95%
            confidence intervals.

            - ``skill_share``, ``skill_share_low``, ``skill_share_high``: the share of the variance
              of a game's margin that is due to the strategy. The rest is luck.
            - ``games_to_lead``, ``games_to_lead_low``, ``games_to_lead_high``: the number of games
              after which the strategy is 95% likely to have the lowest total score. It is infinite
              for all but the best strategy.

        Examples
        --------
        >>> result = cfsim.simulate(["greedy", "doubles-first"], games=1000, seed=1)
        >>> result.luck()["skill_share"].round(2).to_dict()
        {'greedy': 0.13, 'doubles-first': 0.13}
        """
        return frame_of(self._luck_figures, "strategy")

    @cached_property
    def _luck_figures(self) -> list[Luck]:
        return luck_of(self._figures, self._first_scores)

    @cached_property
    def _first_scores(self) -> Array:
        return self._source.first_scores(self._tally)

    def game_stats(self, games: int | None = None) -> pd.DataFrame:
        """Describe the game itself under these rules: how long, how fair and how skilful it is.

        The statistics are of the whole table, and they depend on the strategies too.

        Parameters
        ----------
        games : int, optional
            The most games to count, since they may have to be played again. By default it is
            100,000, or fewer for slow strategies.

        Returns
        -------
        pandas.DataFrame
            One row, whose index names the ``rules``. The ``_low`` and ``_high`` columns are the
            ends of 95% confidence intervals.

            - ``games``: how many games were counted.
            - ``turns``, ``turns_low``, ``turns_high``: a game's length. Every turn after an opening
              double counts once, whether its player lays a tile, draws or passes.
            - ``blocked_share``, ``blocked_share_low``, ``blocked_share_high``: the share of rounds
              that end without anybody going out.
            - ``draws``, ``draws_low``, ``draws_high``: the tiles that one player draws in a game.
            - ``choices``, ``choices_low``, ``choices_high``: the turns in a game at which one
              player has more than one legal move. Keeping a drawn tile is a move, where allowed.
            - ``opener_margin``, ``opener_margin_low``, ``opener_margin_high``: the margin in a
              round, in points, of the player who lays the opening double. If that double is set
              aside, it is the margin of the player who has the first turn.
            - ``comeback_share``, ``comeback_share_low``, ``comeback_share_high``: how often the
              player who is last after half of the rounds, rounded down, wins the game. It is NaN if
              a game has only one round.
            - ``skill_share``, ``skill_share_low``, ``skill_share_high``: the same column of `luck`,
              averaged over the seats.

        Examples
        --------
        >>> result = cfsim.simulate(["greedy", "doubles-first"], games=1000, seed=1)
        >>> result.game_stats()[["turns", "blocked_share"]].round(2).to_dict("records")
        [{'turns': 488.28, 'blocked_share': 0.36}]
        """
        row = {"rules": rules_title(self.rules)} | as_plain(self._game_stats(games))
        return frame_of([row], "rules")

    def _game_stats(self, games: int | None = None) -> GameStats:
        return game_stats([(self._source, self._tally)], self.deal_count, games)

    def variance_shares(self) -> dict[str, float] | None:
        """Split the variance of a game's margin into skill and two kinds of luck.

        Returns
        -------
        dict or None
            Three shares that add up to 1. ``skill`` is due to who played. ``luck_of_the_deal`` is
            what carries over when another strategy gets the same tiles. ``later_luck`` is the rest,
            mostly the draws. It is None if there is only one strategy or only one deal, or if the
            scores never differed.

        Examples
        --------
        >>> result = cfsim.simulate(["greedy", "doubles-first"], games=1000, seed=1)
        >>> {name: round(share, 2) for name, share in result.variance_shares().items()}
        {'skill': 0.13, 'luck_of_the_deal': 0.05, 'later_luck': 0.82}
        """
        return self._figures.variance_shares()

    @public_call
    def replay(self, game: int | str, strategies: Strategies | None = None) -> Record:
        """Play one game of the run again, and return its full record.

        Parameters
        ----------
        game : int
            The game's number, from 0, as in the ``game`` column of `games`.
        strategies : list, dict or str, optional
            Your own Python strategies. They are needed only for a loaded run that did not store
            its choices, and only if you did not pass them to `load`.

        Returns
        -------
        Record
            Every hand and move of the game. `report` writes it as a page, and `review` grades it.

        Examples
        --------
        >>> result = cfsim.simulate(["greedy", "doubles-first"], games=10, seed=1)
        >>> result.replay(0).totals
        (377, 180)
        """
        number = whole_number(game, "The game", 0, self.game_count - 1)
        return self._source.replay(self._tally, number, strategies)

    def _play_counts(self) -> PlayCounts | None:
        """Count the draws, passes and tiles left. Return None if that needs missing code."""
        rounds = self._source.first_rounds(self._tally)
        return None if rounds is None else play_counts(self._setup, rounds)

    def plot_breakdown(self, ax: Panels = None) -> Figure:
        """Draw three panels: points by cause, points by round, and win rate by seat.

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
        >>> result = cfsim.simulate(["greedy", "doubles-first"], games=10, seed=1)
        >>> len(result.plot_breakdown().axes)
        3
        """
        return in_pyplot(finding_report(self).detailed_figure(ax))

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain values, as ``cfsim run --json`` prints it.

        Returns
        -------
        dict
            It has ``games``, ``deals``, ``seed``, ``seconds``, ``interrupted``, ``rules``,
            ``verdict`` and ``variance_shares``. The rows of `summary` are under ``strategies``, and
            those of `breakdown`, `by_round` and `by_seat` are under their own names.

        Examples
        --------
        >>> result = cfsim.simulate(["greedy", "doubles-first"], games=10, seed=1)
        >>> [row["name"] for row in result.to_dict()["strategies"]]
        ['greedy', 'doubles-first']
        """
        strategies = as_plain(self._figures.summary())
        for row, way in zip(strategies, self._source.ways, strict=False):
            row["way"] = way
        return {
            "games": self.game_count,
            "deals": self.deal_count,
            "seed": self.seed,
            "seconds": self.seconds,
            "interrupted": self.interrupted,
            "rules": self.rules.to_dict(),
            "strategies": strategies,
            "verdict": self.verdict,
            "breakdown": as_plain(self._figures.breakdown()),
            "by_round": as_plain(self._figures.by_round()),
            "by_seat": as_plain(self._figures.by_seat()),
            "variance_shares": self.variance_shares(),
            **({"unrepeatable": self.unrepeatable} if self.unrepeatable else {}),
        }


def _frame(setup: Setup, columns: dict[str, Array]) -> pd.DataFrame:
    import pandas as pd

    data: dict[str, Any] = dict(columns)
    for name, categories in ("strategy", setup.labels), ("ending", ("out", "blocked")):
        if name in data:
            data[name] = pd.Categorical.from_codes(data[name], pd.Index(categories))
    return pd.DataFrame(data, copy=False)
