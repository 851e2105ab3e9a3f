"""`simulate`: play many games, and keep them in sums or on disk."""

import time
from contextlib import suppress
from functools import reduce
from operator import add
from pathlib import Path
from typing import Any

from cfsim.errors import CfsimError, notice
from cfsim.game.chance import checked_seed
from cfsim.game.game import MOST_GAMES
from cfsim.game.presets import RulesLike, find_rules
from cfsim.game.rules import finish_penalty
from cfsim.reading import FilePath, whole_number
from cfsim.runs.batches import Detail
from cfsim.runs.match import Match
from cfsim.runs.progress import Progress
from cfsim.runs.result import Result
from cfsim.runs.setup import Setup
from cfsim.runs.sources import Source
from cfsim.runs.tally import FINISH_POINTS, Tally
from cfsim.runs.workers import Workers, open_workers
from cfsim.strategies.finding import Strategies, find_strategies

DEFAULT_GAMES = 100_000
_MOST_PLAYED_AGAIN = 5_000_000  # games, to mend a stored run's figures while it loads


def simulate(
    strategies: Strategies,
    games: int | float | str | None = None,
    *,
    seed: int | str | None = None,
    rules: RulesLike = None,
    keep_order: bool = False,
    threads: int | str | None = None,
    python: bool = False,
    out: FilePath | None = None,
    resume: bool = False,
    client: Any = None,
    progress: bool = False,
) -> Result:
    """Play `games` games (100,000 by default) with one of `strategies` in each seat.

    Each deal is played once for each rotation of the table, so `games` is rounded up to whole
    deals. After Ctrl-C the result holds the games finished so far, and `interrupted` is true.

    keep_order: seat three or more as listed, and not in an order drawn for each deal.
    threads: how many to play on; all cores by default. The games are the same on any number.
    python: compile nothing, so that a debugger can step through a strategy.
    out: a folder to stream every game to. `resume` goes on with the run that is there.
    client: a Dask client, or a scheduler's address, to play on in place of threads.
    """
    if resume and out is None:
        raise CfsimError("There is nothing to resume without --out. Give the run's folder.")
    folder = None if out is None else Path(out).expanduser()
    if resume and folder is not None:
        seed, games = _as_stored(folder, seed, games)
    count = whole_number(DEFAULT_GAMES if games is None else games, "games", 1, MOST_GAMES)
    seated, rules, seed = find_strategies(strategies), find_rules(rules), checked_seed(seed)
    match = Match.seat(seated, rules, seed, keep_order=keep_order, python=python)
    deals = match.setup.deals_for(count)
    if deals * len(seated) != count:
        notice(
            f"Playing {deals * len(seated):,} games, so that each deal goes once round the table."
        )
    with open_workers(threads, client) as workers:
        if folder is None:
            return _play_in_memory(match, deals, workers, progress)
        return _play_to_disk(match, deals, workers, progress, folder, resume)


def _as_stored(folder: Path, seed: Any, games: Any) -> tuple[Any, Any]:
    from cfsim.runs.store import MANIFEST, Store

    if not (folder / MANIFEST).exists():
        return seed, games
    stored = Store.open(folder).manifest
    wanted = stored.deals_wanted * stored.setup.players
    return stored.setup.seed if seed is None else seed, wanted if games is None else games


def _play_in_memory(match: Match, deals: int, workers: Workers, progress: bool = False) -> Result:
    source = Source(match.setup, match, texts=[entrant._source() for entrant in match.entrants])
    workers.prepare(match)
    is_slow = match.policies is None
    tally, started = None, time.perf_counter()
    try:
        with Progress(deals * match.setup.players, shown=progress) as bar:
            for batch in workers.play(
                match, range(deals), Detail.ROUNDS if is_slow else Detail.SUMS
            ):
                source.kept += [batch] * is_slow
                tally = batch.tally if tally is None else tally + batch.tally
                bar.advance(len(batch.deals) * match.setup.players)
    except KeyboardInterrupt:
        if tally is None:
            raise
        source.kept = [batch for batch in source.kept if batch.deals.stop <= tally.deals]
    assert tally is not None
    return Result(source, tally, time.perf_counter() - started, interrupted=tally.deals < deals)


def _play_to_disk(
    match: Match, deals: int, workers: Workers, progress: bool, folder: Path, resume: bool
) -> Result:
    from cfsim.runs.store import Store, claimed

    players = match.setup.players
    with claimed(folder):
        store = Store.for_writing(folder, match, deals, resume=resume)
        if (held := store.deals_held()) > deals:
            raise CfsimError(f"{folder} holds {held * players:,} games already. Ask for no fewer.")
        workers.prepare(match)
        started = time.perf_counter()
        try:
            with Progress(sum(map(len, store.gaps(deals))) * players, shown=progress) as bar:
                store.fill(match, deals, workers, bar)
        except KeyboardInterrupt:
            if not store.parts():
                raise
        seconds = time.perf_counter() - started
        tally = _split_rightly(store.totals(allow_gaps=True)[0], match.setup, match)
    source = Source(match.setup, match, store)
    return Result(source, tally, seconds, interrupted=tally.deals < deals)


def load_run(folder: Path, strategies: Strategies | None = None) -> Result:
    from cfsim.runs.store import Store

    store = Store.open(folder)
    at_hand = match = None if strategies is None else store.manifest.match(strategies)
    if match is None:
        with suppress(CfsimError):  # its strategies are code
            at_hand = store.manifest.match(None)
    store.check(at_hand)
    tally, seconds = store.totals()
    tally = _split_rightly(tally, store.manifest.setup, at_hand)
    source = Source(store.manifest.setup, match, store)
    return Result(source, tally, seconds, interrupted=tally.deals < store.manifest.deals_wanted)


def _split_rightly(tally: Tally, setup: Setup, match: Match | None) -> Tally:
    """Release 1 counted points for ending on a double even where the rules charge none."""
    if finish_penalty(setup.rules) or not tally.sums[:, FINISH_POINTS].any():
        return tally
    if match and tally.deals * setup.players <= _MOST_PLAYED_AGAIN and match.policies:
        with Workers() as workers:
            again = reduce(add, (batch.tally for batch in workers.play(match, range(tally.deals))))
        if again.has_games_of(tally):
            return again
    return tally.with_finishes_as_pips()
