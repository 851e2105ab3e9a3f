"""What plays a match's deals. Every back end gives the same games."""

import bdb
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from cfsim import supervision
from cfsim.arrays import Array
from cfsim.engine.games import game_code
from cfsim.engine.python_views import MissingHistoryError
from cfsim.engine.state import EVERY_PLACE
from cfsim.engine.stepping import AnswerError, Engine, Turn, answer_all
from cfsim.errors import StrategyError, notice_once
from cfsim.runs import readable
from cfsim.runs.choices import ChoiceLog
from cfsim.runs.match import Match
from cfsim.runs.readable import StoppedError
from cfsim.runs.rechecks import Recheck
from cfsim.runs.repeating import Behaviour
from cfsim.simd.memory import LANES
from cfsim.strategies.interface.failures import what_failed
from cfsim.strategies.interface.ways import Way

PartPlayer = Callable[[Array, Array], tuple[Array, object]]
"""Takes deal numbers and their seating. Returns what `Engine.play` does, and any notes."""

_STATES_FOR_A_MODEL = 16  # side by side, so that each call to a model has thousands of rows
_COSTLY_DEALS = LANES // 8
_QUICK_SECONDS = 0.05  # for a batch, so that Ctrl-C and the progress bar answer at once
_COSTLY_SECONDS = 0.3
_PROGRAM_SECONDS = 5.0  # enough to fill the lanes, which share the cost of each turn
_BYTES_FOR_PLAYERS = 2**28  # for the copies of instances that are in play at once


class Backend(ABC):
    is_quick = False
    """Whether playing deals again is cheaper than keeping them."""
    deals_together = 1
    """Batches are quickest when their size is a multiple of this."""
    most_deals = 2**17
    """The most deals in a batch."""
    batch_seconds = 0.5
    spreads_over: Literal["threads", "processes"] | None = None

    def __init__(self, match: Match, ways: Sequence[str]) -> None:
        self.match = match
        self.setup = match.setup
        self.ways = ways
        self.everybody = match.entrants
        """The entrants, and then any strategies that are asked without having a seat."""
        self.behaviour = Behaviour()
        self.recheck = Recheck(match, ways)
        self.packed: bytes | None = None
        """The pickled back end, cached once it has been sent to another process."""

    @abstractmethod
    def part_player(
        self, stop: threading.Event | None, *, counts: bool, log: ChoiceLog | None = None
    ) -> PartPlayer:
        """Make a function that plays deals on one thread. Each call reuses the same arrays.

        After each call, the `log` has the choices of those deals.
        """

    @property
    def stores_choices(self) -> bool:
        """Whether a stored run keeps the choices of its games, and so never plays them again."""
        has_slow_entrant = set(self.ways) != {"vector"}
        return has_slow_entrant or any(each.always_stores_choices for each in self.match.entrants)

    def order(self, entrants_at: Array) -> Array | slice:
        """Choose the order in which to play some deals, for speed."""
        return slice(None)


class ReadableBackend(Backend):
    def __init__(self, match: Match, *, may_spread: bool = False) -> None:
        super().__init__(match, ["python"] * len(match.entrants))
        self.spreads_over = "processes" if may_spread else None

    def part_player(
        self, stop: threading.Event | None, *, counts: bool, log: ChoiceLog | None = None
    ) -> PartPlayer:
        return lambda deals, _entrants_at: (readable.play_deals(self.match, deals, stop, log), None)


class EngineBackend(Backend):
    """Compiled policies choose on the engine, and it stops to ask for any other choice."""

    def __init__(self, match: Match, ways: Sequence[Way]) -> None:
        super().__init__(match, [way.name for way in ways])
        self._ways = ways
        self.spreads_over = "processes"
        if set(self.ways) == {"vector"}:
            self.is_quick = not any(way.is_costly for way in ways)
            self.deals_together = LANES if self.is_quick else _COSTLY_DEALS
            self.spreads_over = "threads"
            self.batch_seconds = _QUICK_SECONDS if self.is_quick else _COSTLY_SECONDS
        elif set(self.ways) <= {"vector", "batch"}:
            self.deals_together = LANES
        elif match.has_program:
            self.batch_seconds = _PROGRAM_SECONDS
        self.most_deals = min(self.most_deals, _deals_that_fit(match, self.ways))
        self._policies = [way.policy for way in ways if way.policy]
        game_code(self.setup.rules.set)

    def part_player(
        self, stop: threading.Event | None, *, counts: bool, log: ChoiceLog | None = None
    ) -> PartPlayer:
        def new_engine() -> Engine:
            breadth = _STATES_FOR_A_MODEL if "batch" in self.ways else 1
            return Engine(
                self.setup.rules,
                self.setup.players,
                self._policies,
                breadth,
                keeps_counts=counts or log is not None,  # which also notes who may keep a tile
                stops_at=EVERY_PLACE if log else 0,
            )

        engine = new_engine()

        def play(deals: Array, entrants_at: Array) -> tuple[Array, None]:
            nonlocal engine
            try:
                return self._played(engine, deals, entrants_at, stop, log), None
            except MissingHistoryError:
                notice_once(
                    "A compiled strategy left a choice to Python, which then read the round's "
                    "history. Such deals are played in plain Python, which is much slower."
                )
                engine = new_engine()
                return readable.play_deals(self.match, deals, stop, log), None

        return play

    def _played(
        self,
        engine: Engine,
        deals: Array,
        entrants_at: Array,
        stop: threading.Event | None,
        log: ChoiceLog | None,
        watch: Callable[[Turn], None] | None = None,
    ) -> Array:
        if log:
            log.start(deals)
        answerers = [
            supervision.monitor.answering(strategy, way.answerer(), deals)
            for strategy, way in zip(self.everybody, self._ways, strict=True)
        ]

        def answer(turns: list[Turn]) -> None:
            if stop is not None and stop.is_set():
                raise StoppedError
            answer_all(turns, answerers)
            if log:
                for turn in turns:
                    log.see_turn(turn)
            if watch:
                watch(*turns)

        try:
            return engine.play(self.setup.deal_keys(deals), entrants_at, answer)
        except AnswerError as error:
            failed = error
        cause = failed.__cause__ or failed
        if isinstance(cause, bdb.BdbQuit):
            raise KeyboardInterrupt
        game = int(deals[failed.deal]) * self.setup.players + failed.rotation
        strategy = self.everybody[failed.policy]
        if strategy.program:  # it need not fail again, and a second wait for it would be long
            raise readable.failure_in(self.match, game, failed.view, strategy, cause) from cause
        # The readable game meets the same failure, and has the record of the game up to it.
        readable.play_game(self.match, game)
        when = f"in or near game {game}"
        what = what_failed(strategy, cause, when, failed.view)
        raise StrategyError(what) from cause

    def order(self, entrants_at: Array) -> Array | slice:
        """Sort deals by their seating, so that neighbouring lanes mostly call the same policy."""
        if self.setup.keep_order or self.setup.players == 2:
            return slice(None)
        return np.lexsort(entrants_at[:0:-1].astype(np.uint8))

    def __reduce__(self) -> tuple[object, ...]:
        return on_engine, (self.match,)  # machine code cannot be pickled


def on_engine(match: Match) -> EngineBackend:
    return EngineBackend(match, match.ways())


def _deals_that_fit(match: Match, ways: Sequence[str]) -> int:
    """Bound the deals in play, since each seat of each game has its own copy of an instance."""
    largest = max(
        (each.bytes_a_player() for each in match.users_code_in(ways, "python")), default=0
    )
    return max(_BYTES_FOR_PLAYERS // (largest * match.setup.players**2 + 1), 1)
