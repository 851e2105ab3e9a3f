"""Playing a match on the engine while an observer records its turns."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from cfsim.arrays import Array
from cfsim.compiler.measures import Measure, MoveMeasures, measures_for
from cfsim.engine.state import EVERY_PLACE
from cfsim.engine.stepping import Engine, Turn
from cfsim.errors import CfsimError, notice_once
from cfsim.game.rules import MOST_PLAYERS
from cfsim.runs.backends import EngineBackend, PartPlayer
from cfsim.runs.choices import ChoiceLog
from cfsim.runs.choosing import tell_slowness
from cfsim.runs.match import Match
from cfsim.runs.setup import Setup
from cfsim.simd.memory import LANES
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.ways import Obstacle, Way

_MOST_TILES_LAID = 300_000  # in a batch, which bounds the memory of its notes


class Observer(ABC):
    """Records the turns of one part of the deals."""

    stops_at = EVERY_PLACE
    only_chosen: ClassVar[bool] = False
    """Whether it needs columns only for the moves that are made."""

    def __init__(
        self,
        setup: Setup,
        columns: MoveMeasures,
        strategies: Sequence[BaseStrategy],
        ways: Sequence[Way],
    ) -> None:
        self.setup = setup
        self.columns = columns
        self.strategies = strategies
        """The entrants, and then any bystanders."""
        self.ways = ways

    @abstractmethod
    def see(self, turn: Turn) -> None:
        """Look at a turn whose moves are chosen, and not yet made."""

    @abstractmethod
    def notes(self, deals: Array, entrants_at: Array, outcomes: Array) -> object: ...


class WatchedBackend(EngineBackend):
    """The engine, pausing at each turn for an observer.

    `bystanders` are strategies without a seat, which the observer can ask. Their ways come last.
    """

    def __init__(
        self,
        match: Match,
        observer: type[Observer],
        functions: Sequence[Measure],
        bystanders: Sequence[BaseStrategy] = (),
    ) -> None:
        self._observer = observer
        self._made_of = match, observer, functions, bystanders
        setup = match.setup
        everybody = (*match.entrants, *bystanders)
        if len(everybody) > MOST_PLAYERS:
            raise CfsimError(f"The limit is {MOST_PLAYERS} different strategies here. Use fewer.")
        super().__init__(match, [s.way_on_engine(setup.rules, setup.players) for s in everybody])
        self.everybody = everybody
        self._columns = measures_for(functions, setup.rules, setup.players, observer.only_chosen)
        self._policies[0] = self._columns.served_by(self._policies[0])
        tell_slowness(everybody, self._ways, notice_once)
        for obstacle in map(Obstacle.of, self._columns.refusals.values()):
            notice_once(f"A column is worked out in Python, which is slower, because of {obstacle}")
        laid = setup.players * setup.rules.round_count * len(setup.rules.tiles)
        self.most_deals = max(min(_MOST_TILES_LAID // laid, LANES, self.most_deals), 1)
        self.deals_together = min(self.deals_together, self.most_deals)
        if self.spreads_over == "threads":  # recording is done in Python, so threads would not help
            self.spreads_over = "processes"

    def part_player(
        self, stop: threading.Event | None, *, counts: bool, log: ChoiceLog | None = None
    ) -> PartPlayer:
        setup = self.setup
        kind = self._observer
        stops_at = EVERY_PLACE if log else kind.stops_at
        engine = Engine(setup.rules, setup.players, self._policies, stops_at=stops_at)

        def play(deals: Array, entrants_at: Array) -> tuple[Array, object]:
            observer = kind(setup, self._columns, self.everybody, self._ways)

            def see(turn: Turn) -> None:
                # To keep a history or a log, the engine waits at other places too.
                if kind.stops_at >> turn.state["place"] & 1:
                    observer.see(turn)

            outcomes = self._played(engine, deals, entrants_at, stop, log, see)
            return outcomes, observer.notes(deals, entrants_at, outcomes)

        return play

    def order(self, entrants_at: Array) -> slice:
        return slice(None)

    def __reduce__(self) -> tuple[object, ...]:
        return WatchedBackend, self._made_of
