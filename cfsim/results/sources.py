"""Where a result's rows come from: memory, disk, or playing the deals again."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from cfsim.arrays import Array
from cfsim.errors import CfsimError
from cfsim.game.record import Record
from cfsim.notebook_bar import working
from cfsim.progress import Progress
from cfsim.runs import readable
from cfsim.runs.backends import Backend
from cfsim.runs.batches import Batch, Detail
from cfsim.runs.checksums import OtherGamesError
from cfsim.runs.choosing import backend_for, require_side_by_side
from cfsim.runs.machine import ThisMachine
from cfsim.runs.match import Match
from cfsim.runs.repeating import behaviour_of
from cfsim.runs.setup import Setup
from cfsim.runs.tally import Tally
from cfsim.runs.traces import Trace
from cfsim.runs.workers import Workers
from cfsim.storage.resuming import SECONDS_OF_PLAY, for_a_while
from cfsim.storage.store import Store
from cfsim.strategies.lookup.finder import Strategies
from cfsim.strategies.users_code.contents import contents_of
from cfsim.strategies.users_code.observing import observing

# Sample sizes for statistics that need the games again. Slow strategies get smaller ones.
_QUICK_HANDS_FOR_A_MEAN = 100_000  # games times seats
_SLOW_HANDS_FOR_A_MEAN = 200
_QUICK_GAMES_FOR_A_MEAN = 100_000
_SLOW_GAMES_FOR_A_MEAN = 2000
_QUICK_GAMES_AGAIN = 1_000_000
_SLOW_GAMES_AGAIN = 10_000
_MOST_DEALS_COMPARED = 512  # before one game is replayed with a strategy that may have changed


class Source:
    """Supplies a run's rows. A run that was loaded starts with a store, and no back end.

    Deals that are played again are checked before they are used: against the store if there is
    one, and otherwise against the trace's checksums.
    """

    def __init__(
        self,
        setup: Setup,
        backend: Backend | None,
        store: Store | None,
        threads: object = None,
        trace: Trace | None = None,
    ) -> None:
        self.setup = setup
        self._backend = backend
        self._store = store
        self._threads = threads
        self.match = backend.match if backend else None
        self.ways: Sequence[str] = backend.ways if backend else []
        """How each entrant played. It is empty if that is not known."""
        if store and not backend:
            self.ways = store.manifest.ways or []
        self._kept = trace.kept if trace else ()
        self._checksums = trace.checksums if trace else None
        self.offered: Strategies | None = None
        """The user's strategies, among which a loaded table finds its code when it needs it."""

    def scores(self, tally: Tally) -> Iterator[tuple[range, Array]]:
        with working():
            yield from self._scores(range(tally.deals))

    def rounds(self, tally: Tally) -> Iterator[tuple[range, Array]]:
        batches = self._kept or self._again(self.backend(), range(tally.deals), Detail.ROUNDS)
        return ((batch.deals, batch.rounds) for batch in batches)

    def first_scores(self, tally: Tally) -> Array:
        """Return the scores of all the deals, up to a limit."""
        is_quick = self._store or self._kept or self.backend().is_quick
        games = _QUICK_GAMES_AGAIN if is_quick else _SLOW_GAMES_AGAIN
        return self._scores_of(range(min(tally.deals, self.setup.deals_for(games))))

    def first_rounds(self, tally: Tally) -> Array | None:
        """Return the rounds of enough deals for a mean, or None if their code was not given."""
        deals = tally.deals
        if not self._kept:
            backend = self.available_backend()
            if backend is None:
                return None
            hands = _QUICK_HANDS_FOR_A_MEAN if backend.is_quick else _SLOW_HANDS_FOR_A_MEAN
            deals = min(deals, self.setup.deals_for(hands // self.setup.players))
        return np.concatenate(list(self.rounds_of_first(deals)), axis=-1)[..., :deals]

    def rounds_of_first(self, deals: int) -> Iterator[Array]:
        """Yield the rounds of at least this many deals, in parts."""
        batches = self._kept or self._again(self.backend(), range(deals), Detail.ROUNDS)
        return (batch.rounds for batch in batches if batch.deals.start < deals)

    def games_for_a_mean(self) -> int:
        """Return how many games' rounds can be had in a few seconds."""
        if self._kept or self.backend().is_quick:
            return _QUICK_GAMES_FOR_A_MEAN
        if any(entrant.searches for entrant in self.backend().match.entrants):
            return _SLOW_HANDS_FOR_A_MEAN // self.setup.players
        return _SLOW_GAMES_FOR_A_MEAN

    def moves(self, tally: Tally, functions: Sequence[Any]) -> Iterator[Any]:
        """Return what a `MoveObserver` records for every deal."""
        # Imported late, because they load the compiler, which a plain run does not need.
        from cfsim.results.move_rows import MoveObserver
        from cfsim.runs.watching import WatchedBackend

        match = self._match(None)
        require_side_by_side(match)
        backend = WatchedBackend(match, MoveObserver, functions)
        for batch in self._again(backend, range(tally.deals), Detail.GAMES):
            yield from batch.notes

    def replay(self, tally: Tally, game: int, strategies: Strategies | None) -> Record:
        match = self._match(strategies)
        is_unchanged = self._is_surely_unchanged(match)
        record = readable.replay(match, game)
        deal, rotation = divmod(game, self.setup.players)
        totals = self._scores_of(range(deal, deal + 1))[rotation, :, 0]
        # Different moves can give the same totals in one game, but hardly in many games.
        if tuple(totals) == record.totals and (is_unchanged or self._repeats(match, tally)):
            return record
        if match.users_code:
            behaviour_of(
                match, match.users_code, None
            )  # raises if memory or randomness is the cause
        raise OtherGamesError

    def _is_surely_unchanged(self, match: Match) -> bool:
        if self._store and not self._store.holds_games_of(match):
            return False
        for each in match.users_code:
            digest = each.first_contents().digest
            if digest is None or digest != contents_of(each).digest or each.cache.files_read:
                return False
        return True

    def _repeats(self, match: Match, tally: Tally) -> bool:
        """Return whether the run's first games come out the same in plain Python."""
        scores = self._scores_of(range(min(tally.deals, _MOST_DEALS_COMPARED)))
        by_game = scores.transpose(2, 0, 1).reshape(-1, self.setup.players).tolist()
        with observing():
            return all(
                list(readable.play_game(match, game).totals) == totals
                for game, totals in for_a_while(enumerate(by_game), SECONDS_OF_PLAY)
            )

    def backend(self) -> Backend:
        self._backend = self._backend or backend_for(self._match(None))
        return self._backend

    def available_backend(self) -> Backend | None:
        """Return the back end, or None if it would need code that was not given."""
        with suppress(CfsimError):
            return self.backend()
        return None

    def _scores(self, deals: range) -> Iterator[tuple[range, Array]]:
        """Yield the scores of at least these deals, as they were first played."""
        if self._store:
            return self._store.scores(deals)
        batches = self._kept or self._again(self.backend(), deals, Detail.GAMES)
        return ((batch.deals, batch.scores) for batch in batches)

    def _scores_of(self, deals: range) -> Array:
        parts = [
            scores[..., max(deals.start - part.start, 0) : max(deals.stop - part.start, 0)]
            for part, scores in self._scores(deals)
        ]
        return np.concatenate(parts, axis=-1).astype(np.int32)

    def _again(self, backend: Backend, deals: range, detail: Detail) -> Iterator[Batch]:
        """Play at least these deals again."""
        with Progress(len(deals) * self.setup.players) as bar:
            for batch in self._checked_batches(backend, deals, detail):
                yield batch
                bar.advance(len(batch.deals) * self.setup.players)

    def _checked_batches(self, backend: Backend, deals: range, detail: Detail) -> Iterator[Batch]:
        with Workers(ThisMachine(self._threads)) as workers:
            if self._store:
                yield from self._store.checked(workers.play(backend, deals, detail))
            elif self._checksums:
                whole_blocks = self._checksums.covering(deals)
                yield from self._checksums.checked(workers.play(backend, whole_blocks, detail))
            else:
                yield from workers.play(backend, deals, detail)

    def _match(self, strategies: Strategies | None) -> Match:
        if self.match is not None:
            return self.match
        assert self._store is not None
        return self._store.manifest.match(self.offered if strategies is None else strategies)
