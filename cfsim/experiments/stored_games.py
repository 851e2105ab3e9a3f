"""The games of a stored experiment's tables, which are opened only when they are asked for."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from cfsim.errors import Argument, CfsimError
from cfsim.experiments.sweep_tables import with_swept_values
from cfsim.results.sources import Source
from cfsim.results.tables import TableGames
from cfsim.runs.tally import Tally
from cfsim.storage.keepers import CountedTable
from cfsim.storage.store import MANIFEST, Store
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.lookup.finder import Strategies, find_strategies


def stored_games(
    tables: Mapping[Path, CountedTable], strategies: Strategies | None
) -> list[TableGames]:
    offered = find_strategies(strategies or [])
    return [
        TableGames(counted, partial(_opened, folder.absolute(), counted, offered))
        for folder, counted in tables.items()
    ]


def _opened(
    folder: Path, counted: CountedTable, offered: list[BaseStrategy]
) -> tuple[Source, Tally]:
    if (folder / MANIFEST).exists():
        store = Store.open(folder)
        source = Source(store.manifest.setup, None, store)
        if not store.gaps(source.setup.deals_for(counted.games)):
            source.offered = with_swept_values(offered, counted.at)
            tally, _seconds = store.totals(allow_gaps=True)
            return source, tally
    raise CfsimError(
        f"Games are missing from {folder}. Repeat the experiment with ",
        Argument("resume", True),
        " to play them again.",
    )
