"""An experiment that stopped before it had a finding: what each of its tables holds so far."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from cfsim.errors import CfsimError
from cfsim.files.documents import as_plain
from cfsim.notation.rule_words import rules_title
from cfsim.results.figures import Figures, ScoredStanding
from cfsim.results.finding import Experiment, ExperimentData, Panels, Presentation, frame_of
from cfsim.results.grids import INTERVALS, MARGIN, win_rate_grid
from cfsim.runs.commands import quoted
from cfsim.storage.keepers import StoredExperiment
from cfsim.storage.store import Store
from cfsim.words import counted

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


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

    def summary(self) -> pd.DataFrame:
        """By table and strategy: games, win_rate, margin and mean_score, with intervals."""
        rows = [
            {"table": table.table, "games": table.games} | as_plain(row)
            for table in self._data.tables
            for row in table.strategies
        ]
        return frame_of(rows, "table", "strategy")

    def plot(self, ax: Panels = None) -> Figure:
        """Win rates at each table that holds games."""
        from cfsim.plots import experiments

        return experiments.unfinished_figure(self._data, ax)

    def _presentation(self) -> Presentation:
        rows = [(table, row) for table in self._data.tables for row in table.strategies]
        has_own_rules = len({table.rules for table in self._data.tables}) > 1
        grid = win_rate_grid(
            [row for _, row in rows],
            f"{INTERVALS} Figures are per seat.\n{MARGIN}",
            [
                "table",
                *(["rules"] if has_own_rules else []),
                "games",
                "strategy",
                "win rate",
                "margin",
            ],
            table=[table.table for table, _ in rows],
            rules=[table.rules for table, _ in rows],
            games=[f"{table.games:,}" for table, _ in rows],
        )
        return Presentation(self._conditions(f"a partial {self._data.kind}"), [grid])

    def _verdict(self) -> str:
        data = self._data
        return (
            f"This {data.kind} is partial, and has no verdict: {len(data.tables)} of its "
            f"{counted(data.tables_wanted, 'table')} got games. Repeat its command with --resume."
        )


def unfinished(folder: Path, stored: StoredExperiment, stores: Sequence[Store]) -> Unfinished:
    played = [store for store in stores if not store.gaps(1)]
    if not played:
        raise CfsimError(f"The {stored.kind} in {folder} holds no games yet. Go on with --resume.")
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
