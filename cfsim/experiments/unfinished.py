"""An experiment that stopped before it had a finding: what each of its tables holds so far."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from cfsim.errors import Argument, CfsimError
from cfsim.experiments.stored_games import stored_games
from cfsim.files.documents import as_plain
from cfsim.notation.commands import quoted
from cfsim.notation.rule_files import rules_title
from cfsim.results.figures import Figures, ScoredStanding
from cfsim.results.finding import ExperimentData, frame_of
from cfsim.results.tables import ExperimentWithGames
from cfsim.storage.keepers import CountedTable, StoredExperiment
from cfsim.storage.store import Store
from cfsim.strategies.lookup.finder import Strategies

if TYPE_CHECKING:
    import pandas as pd


class PlayedTable(msgspec.Struct):
    table: str
    """The name of its folder."""
    games: int
    rules: str
    strategies: list[ScoredStanding]


class UnfinishedData(ExperimentData, kw_only=True):
    kind: str
    partial: bool
    tables_wanted: int
    tables: list[PlayedTable]


class Unfinished(ExperimentWithGames[UnfinishedData]):
    """The games so far of an experiment that failed or was killed, as `load` returns them.

    Attributes
    ----------
    games : pandas.DataFrame
        One row for each game and seat, with a column for the table.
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
    """

    _reported_in = "unfinished"

    def summary(self) -> pd.DataFrame:
        """Return the results so far at each table.

        Returns
        -------
        pandas.DataFrame
            One row for each ``table`` and ``strategy``. The ``_low`` and ``_high`` columns are the
            ends of 95% confidence intervals.

            - ``games``: how many games the table has.
            - ``win_rate``, ``win_rate_low``, ``win_rate_high``: the share of games won, per seat.
              Players who tie share the win.
            - ``margin``, ``margin_low``, ``margin_high``: the other seats' mean score minus the
              strategy's own, in points per game. Higher is better.
            - ``mean_score``, ``mean_score_low``, ``mean_score_high``: its own points per game.
              Lower is better.
        """
        rows = [
            {"table": table.table, "games": table.games} | as_plain(row)
            for table in self._data.tables
            for row in table.strategies
        ]
        return frame_of(rows, "table", "strategy")


def unfinished(
    folder: Path, stored: StoredExperiment, stores: Sequence[Store], strategies: Strategies | None
) -> Unfinished:
    played = [store for store in stores if not store.gaps(1)]
    if not played:
        raise CfsimError(
            f"The {stored.kind} in {folder} holds no games yet. Continue it with ",
            Argument("resume", True),
            ".",
        )
    tables = []
    for store in played:
        setup = store.manifest.setup
        tally, _ = store.totals(allow_gaps=True)
        games = tally.deals * setup.players
        rows = Figures(setup, tally).summary()
        tables.append(PlayedTable(store.folder.name, games, rules_title(setup.rules), rows))
    data = UnfinishedData(
        games=sum(table.games for table in tables),
        seed=stored.seed,
        rules=played[0].manifest.rules,
        interrupted=True,
        command=f"cfsim show {quoted(str(folder))}",
        kind=stored.kind,
        partial=True,
        unrepeatable=sorted({name for each in played for name in each.manifest.unrepeatable})
        or None,
        tables_wanted=len(stored.tables),
        tables=tables,
    )
    counted = {folder / table.table: CountedTable(table.games) for table in tables}
    return Unfinished(data, stored_games(counted, strategies))
