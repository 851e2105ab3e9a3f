"""Where a result's rows come from: memory, disk, stored choices, or playing the deals again."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

import numpy as np

from cfsim.arrays import Array
from cfsim.errors import CfsimError
from cfsim.game.record import Record
from cfsim.notebook_bar import working
from cfsim.progress import Progress
from cfsim.runs import readable
from cfsim.runs.backends import Backend
from cfsim.runs.batches import Batch, Detail, in_parts, play_batch
from cfsim.runs.checksums import OtherGamesError
from cfsim.runs.choosing import backend_for, require_side_by_side
from cfsim.runs.machine import ThisMachine
from cfsim.runs.match import Match
from cfsim.runs.playback import Playback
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
_PLAYED_BACK_GAMES_FOR_A_MEAN = 5000
_DEALS_PLAYED_BACK_TOGETHER = 1024
_QUICK_GAMES_AGAIN = 1_000_000
_SLOW_GAMES_AGAIN = 10_000
_MOST_DEALS_COMPARED = 512  # before one game is replayed with a strategy that may have changed


class Source:
    """Supplies a run's rows. A run that was loaded starts with a store, and no back end.

    Deals whose choices were stored are played back, and the rest are played again. Either way they
    are checked before they are used: against the store, or else against the trace's checksums.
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

    @property
    def unrepeatable(self) -> list[str]:
        return self._store.manifest.unrepeatable if self._store else []

    @cached_property
    def has_all_choices(self) -> bool:
        """Whether every game can be played back, so that no entrant's code is ever needed."""
        if self._store is None:
            return False
        return all(lines for _, lines in self._store.choices(range(self._store.deals_held())))

    @property
    def has_rounds(self) -> bool:
        """Whether the rounds can be had without code that was not given."""
        return self.has_all_choices or self.available_backend() is not None

    def scores(self, tally: Tally) -> Iterator[tuple[range, Array]]:
        with working():
            yield from self._scores(range(tally.deals))

    def rounds(self, tally: Tally) -> Iterator[tuple[range, Array]]:
        batches = self._kept or self._again(range(tally.deals), Detail.ROUNDS)
        return ((batch.deals, batch.rounds) for batch in batches)

    def first_scores(self, tally: Tally) -> Array:
        """Return the scores of all the deals, up to a limit."""
        is_quick = self._store or self._kept or self.backend().is_quick
        games = _QUICK_GAMES_AGAIN if is_quick else _SLOW_GAMES_AGAIN
        return self._scores_of(range(min(tally.deals, self.setup.deals_for(games))))

    def first_rounds(self, tally: Tally) -> Array | None:
        """Return the rounds of enough deals for a mean, or None if their code was not given."""
        deals = tally.deals
        if self.has_all_choices:
            deals = min(deals, self.setup.deals_for(self.games_for_a_mean()))
        elif not self._kept:
            backend = self.available_backend()
            if backend is None:
                return None
            hands = _QUICK_HANDS_FOR_A_MEAN if backend.is_quick else _SLOW_HANDS_FOR_A_MEAN
            deals = min(deals, self.setup.deals_for(hands // self.setup.players))
        return np.concatenate(list(self.rounds_of_first(deals)), axis=-1)[..., :deals]

    def rounds_of_first(self, deals: int) -> Iterator[Array]:
        """Yield the rounds of at least this many deals, in parts."""
        batches = self._kept or self._again(range(deals), Detail.ROUNDS)
        return (batch.rounds for batch in batches if batch.deals.start < deals)

    def games_for_a_mean(self) -> int:
        """Return how many games' rounds can be had in a few seconds."""
        if self.has_all_choices:
            return _PLAYED_BACK_GAMES_FOR_A_MEAN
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

        def watched(match: Match) -> Backend:
            require_side_by_side(match)
            return WatchedBackend(match, MoveObserver, functions)

        for batch in self._again(range(tally.deals), Detail.GAMES, watched):
            yield from batch.notes

    def replay(self, tally: Tally, game: int, strategies: Strategies | None) -> Record:
        deal, rotation = divmod(game, self.setup.players)
        deals = range(deal, deal + 1)
        [(_, lines)] = self._spans(deals)
        if lines:
            return self._played_back_game(game, deals, lines)
        match = self._match(strategies)
        is_unchanged = self._is_surely_unchanged(match)
        record = readable.replay(match, game)
        totals = self._scores_of(deals)[rotation, :, 0]
        # Different moves can give the same totals in one game, but hardly in many games.
        if tuple(totals) == record.totals and (is_unchanged or self._repeats(match, tally)):
            return record
        if match.users_code:
            behaviour_of(
                match, match.users_code, None
            )  # raises if memory or randomness is the cause
        raise OtherGamesError

    def _played_back_game(self, game: int, deals: range, lines: list[str]) -> Record:
        playback = Playback(self.setup)
        playback.load(deals, lines)
        record = readable.replay(playback.match, game)
        if tuple(self._scores_of(deals)[game % self.setup.players, :, 0]) != record.totals:
            raise self._wrong_choices(deals)
        return record

    def _wrong_choices(self, deals: range) -> CfsimError:
        assert self._store is not None
        return CfsimError(
            f"{self._store.folder} is damaged: the stored choices of deals {deals[0]:,} to "
            f"{deals[-1]:,} do not give their stored scores. Restore it from a copy."
        )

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
        batches = self._kept or self._again(deals, Detail.GAMES)
        return ((batch.deals, batch.scores) for batch in batches)

    def _scores_of(self, deals: range) -> Array:
        parts = [
            scores[..., max(deals.start - part.start, 0) : max(deals.stop - part.start, 0)]
            for part, scores in self._scores(deals)
        ]
        return np.concatenate(parts, axis=-1).astype(np.int32)

    def _again(
        self, deals: range, detail: Detail, backend_of: Callable[[Match], Backend] | None = None
    ) -> Iterator[Batch]:
        """Play at least these deals back or again, on the usual back end unless one is given."""
        playback = Playback(self.setup)
        playback_backend = cache(lambda: (backend_of or backend_for)(playback.match))
        with Progress(len(deals) * self.setup.players) as bar:
            for span, lines in self._spans(deals):
                if lines:
                    playback.load(span, lines)
                    batches = self._played_back(playback_backend(), span, detail)
                else:
                    backend = backend_of(self._match(None)) if backend_of else self.backend()
                    batches = self._checked_batches(backend, span, detail)
                for batch in batches:
                    yield batch
                    bar.advance(len(batch.deals) * self.setup.players)

    def _spans(self, deals: range) -> Iterator[tuple[range, list[str] | None]]:
        """Split deals into spans with their choices, and spans whose choices were not kept."""
        if self._store is None:
            yield deals, None
            return
        start = deals.start
        waiting: list[str] = []
        for part, lines in self._store.choices(deals):
            is_full = bool(waiting) and part.start - start >= _DEALS_PLAYED_BACK_TOGETHER
            if part.start > start and (is_full or bool(lines) != bool(waiting)):
                yield range(start, part.start), waiting or None
                start = part.start
                waiting = []
            waiting += lines or []
        yield range(start, deals.stop), waiting or None

    def _played_back(self, backend: Backend, deals: range, detail: Detail) -> Iterator[Batch]:
        assert self._store is not None
        for part in in_parts(deals, min(backend.most_deals, _DEALS_PLAYED_BACK_TOGETHER)):
            batch = play_batch(backend, part, detail)
            if not self._store.has_scores_of(batch):
                raise self._wrong_choices(part)
            yield batch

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
