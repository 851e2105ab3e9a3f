"""The jobs of a contest. Only a supervised worker runs them, since they run the entrants' code."""

import os
import pickle
import re
import threading
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

from cfsim.engine.games import game_code
from cfsim.errors import CfsimError, StrategyError
from cfsim.experiments.contests.entrants import TRIAL_OPPONENT, Entrant, Field, Table
from cfsim.files.documents import checksum
from cfsim.game.record import Record
from cfsim.game.rules import Rules
from cfsim.runs import readable
from cfsim.runs.backends import Backend, EngineBackend, ReadableBackend
from cfsim.runs.batches import Batch, Detail, play_batch
from cfsim.runs.choosing import backend_for
from cfsim.runs.match import Match
from cfsim.runs.measures import tally_code
from cfsim.runs.repeating import first_to_differ, why_unrepeatable
from cfsim.runs.supervised.jobs import CHECKING, FailedError, Failure
from cfsim.runs.supervised.monitor import Account, current_monitor
from cfsim.runs.supervised.shared_state import Settings
from cfsim.simd.target import is_jit_disabled
from cfsim.storage.manifest import Manifest
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.fields import repeated
from cfsim.strategies.interface.stored import StoredStrategy
from cfsim.strategies.interface.ways import Way
from cfsim.strategies.lookup.finder import find_strategies, find_strategy
from cfsim.strategies.users_code.observing import WaitsForAPerson, observing

_SECONDS_TO_TIME = 0.3
_FEWEST_TIMED = 5
_TRIAL_GAMES = 4
_GAMES_A_CALL = 100  # about how many games share one call to a batch model
_SECONDS_OF_TRIAL = 3.0
_FEWEST_DEALS_ON_ENGINE = 16  # if it stops for Python, fewer are quicker without it
_LINE_AND_CAUSE = re.compile(r"(.+?, line \d+): (.*)", re.DOTALL)


class Loaded(NamedTuple):
    strategy: BaseStrategy
    account: Account


# A worker serves one contest, so it keeps these for as long as it lives.
_loaded: dict[str, Loaded] = {}
_ways: dict[str, Way] = {}
_backends: dict[tuple[tuple[str, ...], bool], tuple[Backend, Manifest]] = {}
_jobs_played: Counter[str] = Counter()


def loaded(entrant: Entrant) -> Loaded:
    if entrant.name in _loaded:
        return _loaded[entrant.name]
    if entrant.file and not Path(entrant.file).exists():
        raise CfsimError(
            f"{entrant.file} is not there. On a cluster, every worker needs the folder at that path"
        )
    monitor = current_monitor()
    settings = Settings.now()
    if entrant.file:  # as when its author runs it
        settings = settings._replace(folder=str(Path(entrant.file).parent))
    account = Account(entrant.name, settings)
    try:
        with monitor.loading(account):
            strategy = _checked(entrant)
    except CfsimError as error:
        raise FailedError(_load_failure(entrant, error)) from None
    monitor.enrol(strategy, account)
    return _loaded.setdefault(entrant.name, Loaded(strategy, account))


def _checked(entrant: Entrant) -> BaseStrategy:
    wanted = Path(entrant.file) if entrant.file else entrant.address
    strategy = find_strategy(wanted).named(entrant.name)
    if strategy.sees_all:
        raise CfsimError("it sees every hand, which no entrant may do")
    strategy.check()
    if strategy.program:
        strategy.program.lift_time_limit()  # the contest's applies instead
    if strategy.is_users_code:
        strategy.first_contents()
    return strategy


def _load_failure(entrant: Entrant, error: CfsimError) -> Failure:
    failure = current_monitor().blamed_for(error)
    assert failure is not None
    if entrant.file:
        failure.cause = failure.cause.replace(entrant.file, Path(entrant.file).name)
    if parts := _LINE_AND_CAUSE.fullmatch(failure.cause):
        failure.line, failure.cause = parts.groups()
    failure.cause = failure.cause.removesuffix(" Fix the file and run again.")
    return failure


@cache
def opponents(field: Field | None) -> list[BaseStrategy]:
    if field is None:
        return []
    found = find_strategies(pickle.loads(field.packed))
    return repeated(found, field.players) if field.players else found


def _match(table: Table) -> Match:
    strategies = [loaded(entrant).strategy for entrant in table.seats]
    match = Match.seat(
        [*strategies, *opponents(table.field)],
        table.rules,
        table.seed,
        apart=1 if table.field else 0,
    )
    current_monitor().expect_progress()
    return match


def _way(entrant: Entrant, rules: Rules, players: int) -> Way:
    if entrant.name not in _ways:
        strategy, account = loaded(entrant)
        with current_monitor().compiling(account):
            _ways[entrant.name] = strategy.way(rules, players)
    return _ways[entrant.name]


# Before the contest


def described(field: Field, rules: Rules) -> tuple[Field, list[StoredStrategy]] | CfsimError:
    """Look the field up. A mistake in it is the caller's, and is returned as it is."""
    try:
        strategies = opponents(field)
        match = Match.seat([find_strategy(TRIAL_OPPONENT), *strategies], rules, 0, apart=1)
        backend = backend_for(match)
    except CfsimError as error:
        return (StrategyError if isinstance(error, StrategyError) else CfsimError)(*error.args)
    found = field._replace(
        labels=tuple(each.label for each in strategies),
        addresses=tuple(each.named_address for each in strategies),
        is_quick=backend.is_quick,
        needs_whole_games=_needs_whole_games(backend),
    )
    return found, [each.stored() for each in strategies]


class _Countdown(threading.Event):
    """Counts a game's moves, and stops it once enough choices have been timed."""

    def __init__(self, durations: Sequence[float] = ()) -> None:
        self._durations = durations
        self.moves = 0

    def is_set(self) -> bool:
        self.moves += 1
        later = self._durations[1:]  # the first may include an import, or a program's start
        return len(later) >= _FEWEST_TIMED and sum(later) > _SECONDS_TO_TIME


def measured(trial: Table) -> Entrant:
    """Load the entrant of a trial table, and find how it plays and how fast."""
    (entrant,) = trial.seats
    loaded(entrant)
    if not (entrant.needs_whole_games or is_jit_disabled()):
        game_code(trial.rules.set)  # before any time limit applies, since it may be compiled
    match = _match(trial)
    entrant = replace(entrant, seconds_a_game=_seconds_a_game(match, loaded(entrant)))
    if entrant.needs_whole_games or is_jit_disabled():
        return replace(entrant, needs_whole_games=True)
    way = _way(entrant, trial.rules, match.setup.players)
    is_compiled = way.name == "vector"
    entrant = replace(
        entrant,
        way=way.name,
        obstacle=str(way.obstacle or ""),
        is_quick=is_compiled and not way.is_costly,
        needs_whole_games=way.policy is None,
    )
    return _at_speed(entrant, entrant.seconds_a_game)


def _at_speed(entrant: Entrant, seconds_in_python: float) -> Entrant:
    """Estimate its seconds a game, from those of a game that was played by itself."""
    seconds = 0.0 if entrant.way == "vector" else seconds_in_python
    if entrant.way == "batch" and not entrant.obstacle:
        seconds /= _GAMES_A_CALL
    return replace(entrant, seconds_a_game=seconds)


def _seconds_a_game(match: Match, entrant: Loaded) -> float:
    """Time the entrant's choices in the first moves of a game, and scale that to a whole game."""
    stand_ins = (find_strategy(TRIAL_OPPONENT),) * len(match.entrants)
    whole_game = _Countdown()
    readable.play_game(Match(match.setup, stand_ins), 0, whole_game)
    with entrant.account.timed() as durations, suppress(readable.StoppedError):
        start = _Countdown(durations)
        readable.play_game(match, 0, start)
    # A median, since some choices include a wait for a core.
    seconds = median(durations or [0.0]) * len(durations) * whole_game.moves / start.moves
    return seconds / 2 if entrant.strategy.program else seconds  # at first it is asked twice


def tried(trial: Table) -> tuple[Entrant, StoredStrategy]:
    """Play trial games, to see that the entrant repeats itself and what it depends on."""
    (entrant,) = trial.seats
    strategy, _ = loaded(entrant)
    match = _match(trial)
    records, seconds = _trial_games(match, loaded(entrant))
    entrant = _at_speed(entrant, seconds)
    if strategy.program:
        return entrant, strategy.stored()
    entrant = replace(entrant, trial=_checksum(records))
    if not strategy.is_users_code:
        return entrant, strategy.stored()
    try:
        with observing() as seen:
            _require_repeated(match, records)
    except WaitsForAPerson:
        raise _unrepeatable(strategy) from None
    strategy.cache.files_read |= seen.files_read
    if entrant.is_slow and entrant.way == "python":  # the engine would save no time
        entrant = replace(entrant, needs_whole_games=True)
    elif not entrant.needs_whole_games:
        _way(entrant, trial.rules, match.setup.players)
        entrant = replace(entrant, needs_whole_games=_needs_whole_games(backend_for(match)))
    strategy.cache.files_read.discard(f"/proc/{os.getpid()}/statm")  # the monitor reads that one
    return entrant, strategy.stored()


def _needs_whole_games(backend: Backend) -> bool:
    behaviour = backend.behaviour
    return behaviour.needs_whole_games or bool(behaviour.changing)


def _trial_games(match: Match, entrant: Loaded) -> tuple[dict[int, Record], float]:
    """Play a few games, or one if it is slow. Also return its seconds in the quickest of them."""
    records = {}
    seconds: list[float] = []
    for game in range(_TRIAL_GAMES):
        with entrant.account.timed() as durations:
            records[game] = readable.replay(match, game)
        seconds.append(sum(durations))
        if sum(seconds) > _SECONDS_OF_TRIAL:
            break
    if entrant.strategy.program:
        seconds[0] /= 2  # at first it is asked twice
    return records, min(seconds)


def _checksum(records: dict[int, Record]) -> str:
    """Cover only the first game, since the number of trial games depends on the clock."""
    return checksum([str(each.events) for each in records[0].rounds])


def _require_repeated(match: Match, records: dict[int, Record]) -> None:
    for game, record in reversed(records.items()):
        again = readable.replay(match, game)
        if again != record:
            label = first_to_differ(record, again)
            strategy = match.entrants[match.setup.labels.index(label)]
            if not strategy.program:
                raise _unrepeatable(strategy, game)


def _unrepeatable(strategy: BaseStrategy, game: int | None = None) -> FailedError:
    name = next((name for name, each in _loaded.items() if each.strategy is strategy), "")
    cause = f"it played the same game differently the second time. {why_unrepeatable([strategy])}"
    line = _loaded[name].account.first_line if name else ""
    return FailedError(Failure(name, cause, CHECKING, line, game))


# The contest


def played(table: Table, deals: range, trial: Table) -> tuple[Batch, Manifest]:
    """Play some deals. `trial` is the trial table, with its first seat empty."""
    tally_code()
    if current_monitor().scrutiny:
        return _played_twice(table, deals)
    is_compiled = all(entrant.way == "vector" for entrant in table.seats)
    uses_engine = is_compiled or len(deals) >= _FEWEST_DEALS_ON_ENGINE
    if (table.names, uses_engine) not in _backends:
        backend = _backend(table) if uses_engine else ReadableBackend(_match(table))
        _backends[table.names, uses_engine] = backend, Manifest.of(backend)
    backend, manifest = _backends[table.names, uses_engine]
    current_monitor().expect_progress()
    try:
        batch = play_batch(backend, deals, Detail.STORED)
    except StrategyError as error:
        if not current_monitor().blamed_for(error):
            for entrant in table.seats:
                _require_as_in_trial(entrant, trial)
        raise
    for entrant in table.seats:
        _jobs_played[entrant.name] += 1
        has_doubled = _jobs_played[entrant.name].bit_count() == 1
        if has_doubled and not (entrant.is_quick or entrant.is_slow):
            _require_as_in_trial(entrant, trial)
    return batch, manifest


def _backend(table: Table) -> Backend:
    match = _match(table)
    if any(each and each.needs_whole_games for each in (*table.seats, table.field)):
        return ReadableBackend(match)
    players = match.setup.players
    entrants = {entrant.name: entrant for entrant in table.seats}.values()
    ways = [_way(entrant, table.rules, players) for entrant in entrants]
    ways += [each.way(table.rules, players) for each in match.entrants[len(ways) :]]
    if any(way.policy is None for way in ways):
        return ReadableBackend(match)
    return EngineBackend(match, ways)


def _require_as_in_trial(entrant: Entrant, trial: Table) -> None:
    """Catch an entrant whose play drifts as it remembers more and more games."""
    strategy, _ = loaded(entrant)
    if strategy.is_users_code and entrant.trial:
        try:
            record = readable.replay(_match(trial._replace(seats=(entrant,))), 0)
        except StrategyError:  # it did not fail in this game before
            raise _unrepeatable(strategy) from None
        if _checksum({0: record}) != entrant.trial:
            raise _unrepeatable(strategy)


def _played_twice(table: Table, deals: range) -> tuple[Batch, Manifest]:
    """Play one choice at a time in Python, where any failure belongs to one entrant."""
    match = _match(table)
    players = match.setup.players
    for game in range(deals.start * players, deals.stop * players):
        _require_repeated(match, {game: readable.replay(match, game)})
    backend = ReadableBackend(match)
    backend.recheck.stop()
    return play_batch(backend, deals, Detail.STORED), Manifest.of(backend)


def replayed(table: Table, game: int) -> dict[str, object]:
    return readable.replay(_match(table), game).to_dict()
