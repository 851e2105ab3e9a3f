"""An experiment that stopped before it had a finding: what each of its tables holds so far."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from cfsim.errors import Argument, CfsimError
from cfsim.files.documents import as_plain
from cfsim.notation.commands import quoted
from cfsim.notation.rule_files import rules_title
from cfsim.results.figures import Figures, ScoredStanding
from cfsim.results.finding import Experiment, ExperimentData, frame_of
from cfsim.storage.keepers import StoredExperiment
from cfsim.storage.store import Store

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


class Unfinished(Experiment[UnfinishedData]):
    """Made by `cfsim.load`, of an experiment that failed or was killed."""

    _reported_in = "unfinished"

    def summary(self) -> pd.DataFrame:
        """Give games, win_rate, margin and mean_score for each table and strategy."""
        rows = [
            {"table": table.table, "games": table.games} | as_plain(row)
            for table in self._data.tables
            for row in table.strategies
        ]
        return frame_of(rows, "table", "strategy")


def unfinished(folder: Path, stored: StoredExperiment, stores: Sequence[Store]) -> Unfinished:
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
        tables_wanted=len(stored.tables),
        tables=tables,
    )
    return Unfinished(data)
