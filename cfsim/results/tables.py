"""The games behind an experiment. Each of its tables is a run."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

from cfsim.files.documents import as_plain
from cfsim.results.figures import Figures
from cfsim.results.finding import D, Experiment, frame_of
from cfsim.results.frames import require_few_rows
from cfsim.results.luck import Luck, luck_of
from cfsim.results.result import Result
from cfsim.results.sources import Source
from cfsim.runs.setup import Setup
from cfsim.runs.tally import Tally
from cfsim.storage.keepers import CountedTable
from cfsim.strategies.lookup.names import numbered

if TYPE_CHECKING:
    import pandas as pd

TABLE = "table"


@dataclass(frozen=True)
class TableGames:
    counted: CountedTable
    open: Callable[[], tuple[Source, Tally]]
    """After Ctrl-C, the tally may cover more deals than the experiment counts."""


class _Described(NamedTuple):
    table: TableGames
    setup: Setup
    names: Sequence[str]
    """What the experiment calls each entrant."""
    columns: dict[str, Any]
    """The values that distinguish its rows from those of the other tables."""


class ExperimentWithGames(Experiment[D]):
    """An experiment whose games can be read back from disk, or played again."""

    def __init__(self, data: D, tables: Sequence[TableGames]) -> None:
        super().__init__(data)
        self._tables = tables

    @cached_property
    def games(self) -> pd.DataFrame:
        """The final scores at every table, with one row for each game and seat.

        Returns
        -------
        pandas.DataFrame
            The first columns say where the game was played:

            - A sweep has a column for each thing that it varies, such as ``toes``.
            - ``table``: who sat at the table, as in ``"greedy,random*3"``. A sweep has this column
              only if a setting has several tables.

            The rest are those of `Result.games`: ``game``, ``deal``, ``seat``, ``strategy``,
            ``score`` and ``win``. Games and deals are numbered from 0 at each table.

        Examples
        --------
        >>> swept = cfsim.sweep("greedy,doubles-first", {"toes": [2, 3]}, games=10, seed=1)
        >>> swept.games.query("toes == 3").head(2)
            toes  game  deal  seat       strategy  score  win
        20     3     0     0     0         greedy    377  0.0
        21     3     0     0     1  doubles-first    180  1.0
        """
        return self._whole(self.game_chunks, lambda setup: 1)

    @cached_property
    def rounds(self) -> pd.DataFrame:
        """What happened in each round at every table, with one row for each game, round and seat.

        Returns
        -------
        pandas.DataFrame
            As in `games`, the first columns are the swept settings, such as ``toes``, or the
            ``table``. The rest are those of `Result.rounds`: ``game``, ``deal``, ``seat``,
            ``strategy``, ``round``, ``score``, ``pips``, ``double_blank``, ``double_finish``,
            ``went_out``, ``ending``, ``opened``, ``draws``, ``passes`` and ``tiles_left``. A swept
            setting that has one of those names gets a suffix, as in ``double_finish_setting``.

        Examples
        --------
        >>> swept = cfsim.sweep("greedy,doubles-first", {"toes": [2, 3]}, games=10, seed=1)
        >>> swept.rounds.groupby("toes").size().to_dict()
        {2: 200, 3: 200}
        """
        return self._whole(self.round_chunks, lambda setup: setup.rules.round_count)

    def game_chunks(self) -> Iterator[pd.DataFrame]:
        """Iterate over `games` in pieces, for an experiment that is too large for one frame.

        Returns
        -------
        iterator of pandas.DataFrame
            Each has the rows of some whole games of one table, with the columns of `games`.

        Examples
        --------
        >>> found = cfsim.tournament("random,greedy", games=10, seed=1)
        >>> sum(len(chunk) for chunk in found.game_chunks())
        20
        """
        return self._chunks(Result.game_chunks)

    def round_chunks(self) -> Iterator[pd.DataFrame]:
        """Iterate over `rounds` in pieces, for an experiment that is too large for one frame.

        Returns
        -------
        iterator of pandas.DataFrame
            Each has the rows of some whole games of one table, with the columns of `rounds`.

        Examples
        --------
        >>> found = cfsim.tournament("random,greedy", games=10, seed=1)
        >>> sum(len(chunk) for chunk in found.round_chunks())
        200
        """
        return self._chunks(Result.round_chunks)

    def luck(self) -> pd.DataFrame:
        """Estimate how much of a game's outcome is skill at each table, as `Result.luck` does.

        Returns
        -------
        pandas.DataFrame
            The index has the swept settings or the ``table``, as in `games`, and then the
            ``strategy``. The ``_low`` and ``_high`` columns are the ends of 95% confidence
            intervals, which do not allow for a comparison's having stopped early.

            - ``skill_share``, ``skill_share_low``, ``skill_share_high``: the share of the variance
              of a game's margin that is due to the strategy. The rest is luck.
            - ``games_to_lead``, ``games_to_lead_low``, ``games_to_lead_high``: the number of games
              after which the strategy is 95% likely to have the lowest total score. It is infinite
              for all but the table's best strategy.

        Examples
        --------
        >>> swept = cfsim.sweep("greedy,doubles-first", {"toes": [3]}, games=1000, seed=1)
        >>> swept.luck()["skill_share"].round(2).to_dict()
        {(3, 'greedy'): 0.13, (3, 'doubles-first'): 0.13}
        """
        return frame_of(self._luck_rows, *self._described[0].columns, "strategy")

    @property
    def _luck_rows(self) -> list[dict[str, Any]]:
        return [at | as_plain(row) for at, rows in self._luck_by_table for row in rows]

    @cached_property
    def _luck_by_table(self) -> list[tuple[dict[str, Any], list[Luck]]]:
        """For each table, the columns that identify it, and its entrants' figures."""
        tables = []
        for table, setup, names, columns in self._described:
            source, tally = table.open()
            found = luck_of(Figures(setup, tally), source.first_scores(tally))
            rows = [replace(row, name=name) for name, row in zip(names, found, strict=True)]
            tables.append((columns, rows))
        return tables

    @cached_property
    def _described(self) -> list[_Described]:
        described = []
        by_setting = defaultdict(list)
        for table in self._tables:
            source, _ = table.open()
            names = table.counted.names or source.setup.labels
            described.append(_Described(table, source.setup, names, dict(table.counted.at)))
            by_setting[tuple(table.counted.at.values())].append(described[-1])
        is_sweep = bool(self._tables[0].counted.at)
        if not is_sweep or len(by_setting) < len(described):
            for tables in by_setting.values():
                titles = numbered([_table_title(each.setup, each.names) for each in tables])
                for each, title in zip(tables, titles, strict=True):
                    each.columns[TABLE] = title
        return described

    def _whole(
        self, chunks: Callable[[], Iterator[pd.DataFrame]], rows_per_seat: Callable[[Setup], int]
    ) -> pd.DataFrame:
        import pandas as pd

        count = sum(
            each.table.counted.games * each.setup.players * rows_per_seat(each.setup)
            for each in self._described
        )
        require_few_rows(count, chunks.__name__)
        return pd.concat(chunks(), ignore_index=True)

    def _chunks(self, of_run: Callable[[Result], Iterator[pd.DataFrame]]) -> Iterator[pd.DataFrame]:
        import pandas as pd

        described = self._described
        everybody = list(dict.fromkeys(name for each in described for name in each.names))
        types = {
            key: _column_type([each.columns[key] for each in described])
            for key in described[0].columns
        }
        for table, _, names, columns in described:
            for chunk in of_run(Result(*table.open(), seconds=0)):
                rows = chunk.head(int(chunk["game"].searchsorted(table.counted.games)))
                if rows.empty:
                    continue
                strategy = rows["strategy"].cat.rename_categories(list(names))
                frame = rows.assign(strategy=strategy.cat.set_categories(everybody))
                for place, (key, value) in enumerate(columns.items()):
                    name = f"{key}_setting" if key in frame else key
                    frame.insert(place, name, pd.Series(value, frame.index, types[key]))
                yield frame


def _table_title(setup: Setup, names: Sequence[str]) -> str:
    seats = Counter(names[entrant] for entrant in setup.table)
    return ",".join(name if count == 1 else f"{name}*{count}" for name, count in seats.items())


def _column_type(values: Sequence[Any]) -> Any:
    """Keep numbers as numbers. Words become categories, in the order in which they were given."""
    import pandas as pd

    distinct = pd.Index(list(dict.fromkeys(values)))
    return distinct.dtype if distinct.dtype.kind in "iufb" else pd.CategoricalDtype(distinct)
