"""What plays a match's deals. Every back end gives the same games."""

import bdb
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.games import game_code
from cfsim.engine.python_views import MissingHistoryError
from cfsim.engine.stepping import AnswerError, Engine, Turn, answer_all
from cfsim.errors import StrategyError, notice_once
from cfsim.runs import readable
from cfsim.runs.match import Match
from cfsim.runs.readable import StoppedError
from cfsim.runs.repeating import Conduct, Recheck, conduct_of
from cfsim.simd.memory import LANES
from cfsim.simd.target import is_jit_disabled
from cfsim.strategies.base import BaseStrategy
from cfsim.strategies.batch import BatchStrategy
from cfsim.strategies.failures import what_failed
from cfsim.strategies.ways import Way
from cfsim.words import listed

PartPlayer = Callable[[Array, Array], tuple[Array, Any]]
"""From deals, and their entrants by place, to what `Engine.play` gives and to any notes."""

_STATES_FOR_A_MODEL = 16  # side by side, so that each call to a model has thousands of rows
_BYTES_FOR_PLAYERS = 2**28  # for the copies of instances that are in play at once


class Backend(ABC):
    is_quick = False
    """Whether playing deals again is cheaper than keeping them."""
    deals_together = 1
    """It plays multiples of this many deals best."""
    most_deals = 2**17
    """In a batch."""
    batch_seconds = 0.5
    spreads_over: Literal["threads", "processes"] | None = None

    def __init__(self, match: Match, ways: Sequence[str]) -> None:
        self.match = match
        self.setup = match.setup
        self.ways = ways
        self.conduct = Conduct()
        self.recheck = Recheck(match, _in_python(match.entrants, ways))
        self.first_scores: Array | None = None
        """Those of its first deals, once another process has had to be held to them."""

    @abstractmethod
    def part_player(self, stop: threading.Event | None, *, counts: bool) -> PartPlayer:
        """For one thread's use. Its arrays last until its next call."""

    def order(self, entrants_at: Array) -> Array | slice:
        """The order in which it plays some deals best."""
        return slice(None)


class ReadableBackend(Backend):
    def __init__(self, match: Match, *, may_spread: bool = False) -> None:
        super().__init__(match, ["python"] * len(match.entrants))
        self.spreads_over = "processes" if may_spread else None

    def part_player(self, stop: threading.Event | None, *, counts: bool) -> PartPlayer:
        return lambda deals, _entrants_at: (readable.play_deals(self.match, deals, stop), None)


class EngineBackend(Backend):
    """Compiled policies choose on the engine, and it stops to ask for any other choice."""

    def __init__(self, match: Match, ways: Sequence[Way]) -> None:
        super().__init__(match, [way.name for way in ways])
        self._ways = ways
        self.spreads_over = "processes"
        if set(self.ways) == {"vector"}:
            self.is_quick = not any(way.is_costly for way in ways)
            self.deals_together = LANES if self.is_quick else LANES // 8
            self.spreads_over, self.batch_seconds = "threads", 0.05 if self.is_quick else 0.3
        elif set(self.ways) <= {"vector", "batch"}:
            self.deals_together = LANES
        self._entrants = match.entrants
        self.most_deals = min(self.most_deals, _deals_that_fit(match, self.ways))
        self._policies = [way.policy for way in ways if way.policy]
        game_code(self.setup.rules.set)

    def part_player(self, stop: threading.Event | None, *, counts: bool) -> PartPlayer:
        setup = self.setup
        breadth = _STATES_FOR_A_MODEL if "batch" in self.ways else 1
        table = setup.rules, setup.players, self._policies
        engine = Engine(*table, breadth, keeps_counts=counts)

        def play(deals: Array, entrants_at: Array) -> tuple[Array, None]:
            nonlocal engine
            try:
                return self._played(engine, deals, entrants_at, stop), None
            except MissingHistoryError:
                engine = Engine(*table, breadth, keeps_counts=counts)
                return readable.play_deals(self.match, deals, stop), None

        return play

    def _played(
        self,
        engine: Engine,
        deals: Array,
        entrants_at: Array,
        stop: threading.Event | None,
        watch: Callable[[Turn], None] | None = None,
    ) -> Array:
        answerers = [way.answerer() for way in self._ways]

        def answer(turns: list[Turn]) -> None:
            if stop is not None and stop.is_set():
                raise StoppedError
            answer_all(turns, answerers)
            if watch:
                watch(*turns)

        try:
            return engine.play(self.setup.deal_keys(deals), entrants_at, answer)
        except AnswerError as error:
            failed = error
        # The readable game meets the same failure, and has the record of the game up to it.
        if isinstance(cause := failed.__cause__ or failed, bdb.BdbQuit):
            raise KeyboardInterrupt
        readable.play_game(
            self.match, game := int(deals[failed.deal]) * self.setup.players + failed.rotation
        )
        what = what_failed(self._entrants[failed.policy], cause, f"in or near game {game}")
        raise StrategyError(what) from cause

    def order(self, entrants_at: Array) -> Array | slice:
        """Neighbouring lanes then mostly call the same policy."""
        if self.setup.keep_order or self.setup.players == 2:
            return slice(None)
        return np.lexsort(entrants_at[:0:-1].astype(np.uint8))

    def __reduce__(self) -> tuple[Any, ...]:
        return _on_engine, (self.match,)  # machine code does not travel


def _on_engine(match: Match) -> EngineBackend:
    return EngineBackend(match, _ways_of(match))


def _ways_of(match: Match) -> list[Way]:
    return [entrant.way(match.setup.rules, match.setup.players) for entrant in match.entrants]


def slowness_of(entrant: BaseStrategy, way: Way) -> str:
    name = entrant.name
    what = f"A column of {name} is worked out in" if way.name == "batch" else f"{name} plays as"
    return f"{what} Python, which is slower, because of {way.obstacle}"


def backend_for(
    match: Match, *, python: bool = False, tell: Callable[[str], None] = notice_once
) -> Backend:
    """Choose the quickest back end that plays the match right; with `python`, the readable game."""
    if is_jit_disabled() and not python:
        notice_once("NUMBA_DISABLE_JIT is set, so the games are played in plain Python.")
    if python or is_jit_disabled():
        backend: Backend = ReadableBackend(match)
    else:
        backend = _quickest(match, tell)
    suspects = suspects_among(match.entrants, backend.ways)
    if not suspects:
        return backend
    conduct = conduct_of(
        match, suspects, side_by_side if isinstance(backend, EngineBackend) else None
    )
    if conduct.needs_whole_games and "python" not in backend.ways:
        (model, *_) = (each for each in suspects if isinstance(each, BatchStrategy))
        raise model.rows_depend_on_each_other()
    keeps_notes = conduct.changing or conduct.needs_whole_games
    talks = conduct.prints or conduct.waits_for_a_person
    if backend.spreads_over and "python" in backend.ways and (keeps_notes or talks):
        backend = ReadableBackend(match)
        if keeps_notes:
            tell(
                f"{listed([each.name for each in suspects], 'or')} changes a value outside itself, "
                "so its games are played one at a time. Keep memory in a class, and cached answers "
                "in functools.cache."
            )
    backend.conduct = conduct
    return backend


def _quickest(match: Match, tell: Callable[[str], None]) -> Backend:
    ways = _ways_of(match)
    for entrant, way in zip(match.entrants, ways, strict=True):
        if way.obstacle:
            tell(slowness_of(entrant, way))
    if any(way.policy is None for way in ways):
        return ReadableBackend(match, may_spread=True)
    return EngineBackend(match, ways)


def suspects_among(entrants: Sequence[BaseStrategy], ways: Sequence[str]) -> list[BaseStrategy]:
    """Pick out users' code that is not compiled. Compiled code has no memory, and no chance."""
    pairs = zip(entrants, ways, strict=False)
    return [entrant for entrant, way in pairs if entrant.is_users_code and way != "vector"]


def _in_python(entrants: Sequence[BaseStrategy], ways: Sequence[str]) -> list[BaseStrategy]:
    pairs = zip(entrants, ways, strict=False)
    return [entrant for entrant, way in pairs if entrant.is_users_code and way == "python"]


def side_by_side(match: Match, deals: Array) -> Array:
    """Play some deals at once on the engine, and give their scores by rotation, seat and deal."""
    play = _on_engine(match).part_player(None, counts=False)
    outcomes, _ = play(deals, match.setup.entrants_at(deals))
    return np.asarray(outcomes[0].sum(axis=0))


def _deals_that_fit(match: Match, ways: Sequence[str]) -> int:
    """Each seat of each game in play has its own copy of an instance, which may hold a model."""
    largest = max((each.bytes_a_player() for each in _in_python(match.entrants, ways)), default=0)
    return max(_BYTES_FOR_PLAYERS // (largest * match.setup.players**2 + 1), 1)
