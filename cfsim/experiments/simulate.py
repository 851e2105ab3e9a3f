"""`simulate`: play many games, and keep their sums in memory or every game on disk."""

import time
from typing import Unpack

from cfsim.experiments.driver import Driver, Table
from cfsim.experiments.options import Options, takes
from cfsim.files.values import whole_number
from cfsim.game.game import MOST_GAMES
from cfsim.progress import passing_notice
from cfsim.results.result import Result
from cfsim.results.sources import Source
from cfsim.runs.tally import Tally
from cfsim.runs.traces import Trace
from cfsim.storage import upgrades
from cfsim.storage.keepers import RunFolder
from cfsim.storage.store import Store
from cfsim.strategies.lookup.finder import Strategies, find_strategies

DEFAULT_GAMES = 100_000


@takes(Options)
def simulate(
    strategies: Strategies,
    games: int | float | str | None = None,
    *,
    keep_order: bool = False,
    **options: Unpack[Options],
) -> Result:
    """Play many games, with one strategy in each seat.

    Each deal is played once for each rotation of the table, so that every strategy gets every
    hand. After Ctrl-C, the result holds the games finished so far.

    Parameters
    ----------
    strategies : list, dict or str
        Who plays, from 2 to 12 seats. Each is a name such as ``"greedy"``, a function, a
        `Strategy` or a file; see `find_strategy`. ``"greedy*3"`` fills three seats. A dict, such
        as ``{"amy": mine, "ben": "greedy"}``, gives them your own names.
    games : int, default 100,000
        How many games to play. It is rounded up to whole deals.
    keep_order : bool, default False
        Seat three or more as listed. By default the order is random for each deal.
    **options
        seed, rules, threads, progress, client, out, resume and python; see `Options`.

    Returns
    -------
    Result
        Win rates with intervals, a verdict, frames of games and rounds, and a plot.

    See Also
    --------
    compare : Play until it is clear which of two is better.
    sweep : Repeat a run under several rules or parameters.

    Examples
    --------
    >>> result = cfsim.simulate(["greedy", "doubles-first"], games=10_000, seed=1)
    >>> result.summary()["win_rate"].round(2).to_dict()
    {'greedy': 0.37, 'doubles-first': 0.63}
    """
    driver = Driver(options, RunFolder, keep_order=keep_order)
    if games is None:
        games = (driver.keeper and driver.keeper.stored_games) or DEFAULT_GAMES
    count = whole_number(games, "games", 1, MOST_GAMES)
    table = driver.seat(find_strategies(strategies))
    deals = table.setup.deals_for(count)
    players = table.setup.players
    if deals * players != count:
        passing_notice(f"Playing {deals * players:,} games, so that every player gets every hand.")
    with driver.working():
        table.keep_games_of_programs()
        started = time.perf_counter()
        if table.store:
            trace = Trace(tally=_play_to_disk(driver, table, table.store, deals))
        else:
            trace = _play_in_memory(driver, table, deals)
    seconds = time.perf_counter() - started
    assert trace.tally is not None
    source = Source(table.setup, table.backend, table.store, options.get("threads"), trace)
    return Result(source, trace.tally, seconds, interrupted=trace.tally.deals < deals)


def _play_to_disk(driver: Driver[RunFolder], table: Table, store: Store, deals: int) -> Tally:
    missing = sum(len(gap) for gap in store.gaps(deals))
    with driver.until_stopped(missing * table.setup.players, store.deals_held):
        table.fill_store(deals)
    tally, _seconds = store.totals(allow_gaps=True)
    return upgrades.tally(tally, table.setup, lambda: table.backend)


def _play_in_memory(driver: Driver[RunFolder], table: Table, deals: int) -> Trace:
    trace = Trace.start(table.backend)
    with driver.until_stopped(deals * table.setup.players, lambda: trace.tally):
        for batch in table.play(range(deals), trace.detail_for(range(deals))):
            trace = trace.plus(batch)
    return trace
