"""Where a result's rows come from: memory, disk, or playing the deals again."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from cfsim.arrays import Array
from cfsim.errors import CfsimError
from cfsim.game.record import Record
from cfsim.runs import readable
from cfsim.runs.backends import Backend
from cfsim.runs.batches import Batch, Detail, play_batch
from cfsim.runs.choosing import backend_for, require_side_by_side
from cfsim.runs.match import Match
from cfsim.runs.repeating import conduct_of
from cfsim.runs.setup import Setup
from cfsim.runs.tally import Tally
from cfsim.runs.workers import Workers
from cfsim.storage.resuming import changed_strategy
from cfsim.storage.store import Store
from cfsim.strategies.lookup import Strategies

_QUICK_HANDS_FOR_A_MEAN = 100_000  # a game has a hand for each seat
_SLOW_HANDS_FOR_A_MEAN = 200
_GAMES_AT_HAND = 1_000_000
_SLOW_GAMES_AGAIN = 10_000
_CHANGED = (
    "Playing the deals again gave other games: a strategy, or a value that it reads, has changed "
    "since the run. Restore it, or run again."
)


class Source:
    """Gives a run's rows. A run that was loaded starts with a store, and no back end."""

    def __init__(self, setup: Setup, backend: Backend | None, store: Store | None) -> None:
        self.setup = setup
        self._backend = backend
        self._store = store
        self.match = backend.match if backend else None
        self.kept: list[Batch] = []
        """Every batch with its rounds, if they were slow to play."""
        self._changing = backend.conduct.changing if backend else frozenset()
        self._as_played = (
            [each.stored(self._changing) for each in self.match.entrants] if self.match else []
        )
        self._is_confirmed = backend is not None

    @property
    def ways(self) -> Sequence[str]:
        """How each entrant played. It is empty if that is not known."""
        if self._store and not self._as_played:
            return self._store.manifest.ways or []
        return self.backend().ways

    def scores(self, tally: Tally) -> Iterator[tuple[range, Array]]:
        if self._store:
            return self._store.scores(range(tally.deals))
        return ((batch.deals, batch.scores) for batch in self._batches(tally, Detail.GAMES))

    def rounds(self, tally: Tally) -> Iterator[tuple[range, Array]]:
        return ((batch.deals, batch.rounds) for batch in self._batches(tally, Detail.ROUNDS))

    def first_scores(self, tally: Tally) -> Array:
        """Give the scores of all the deals, or of the first very many."""
        is_at_hand = self._store or self.kept or self.backend().is_quick
        games = _GAMES_AT_HAND if is_at_hand else _SLOW_GAMES_AGAIN
        deals = min(tally.deals, self.setup.deals_for(games))
        parts = []
        for part, scores in self.scores(tally):
            parts.append(scores.astype(np.int32))
            if part.stop >= deals:
                break
        return np.concatenate(parts, axis=-1)[..., :deals]

    def first_rounds(self, tally: Tally) -> Array | None:
        """Give the rounds of enough deals for a mean, or None if their code was not given."""
        if self.kept:
            return np.concatenate([batch.rounds for batch in self.kept], axis=-1)
        if self.backend_at_hand() is None:
            return None
        backend = self._confirmed_backend()
        hands = _QUICK_HANDS_FOR_A_MEAN if backend.is_quick else _SLOW_HANDS_FOR_A_MEAN
        deals = min(tally.deals, self.setup.deals_for(hands // self.setup.players))
        return play_batch(backend, range(deals), Detail.ROUNDS).rounds

    def moves(self, tally: Tally, functions: Sequence[Any]) -> Iterator[Any]:
        """Give what a `MoveNoter` notes of every deal."""
        # They bring in the compiler, which a plain run does without.
        from cfsim.results.move_rows import MoveNoter
        from cfsim.runs.watching import WatchedBackend

        match = self._confirmed_backend().match
        self._require_unchanged()  # for it is compiled afresh
        require_side_by_side(match)
        backend = WatchedBackend(match, MoveNoter, functions)
        for batch in self._again(backend, tally, Detail.SUMS):
            yield from batch.notes

    def replay(self, game: int, strategies: Strategies | None) -> Record:
        match = self._match(strategies)
        record = readable.replay(match, game)
        deal, rotation = divmod(game, self.setup.players)
        if tuple(self._scores_of(deal)[rotation]) != record.totals:
            if match.users_code:
                conduct_of(match, match.users_code, None)  # which names memory or chance
            raise CfsimError(_CHANGED)
        return record

    def _confirmed_backend(self) -> Backend:
        """Give the back end, once code that was passed in is seen to play the stored games."""
        backend = self.backend()
        if not self._is_confirmed and self._store and not self._store.plays_the_same(backend):
            raise CfsimError(_CHANGED)
        self._is_confirmed = True
        return backend

    def _require_unchanged(self) -> None:
        entrants = self._match(None).entrants
        if self._as_played and changed_strategy(self._as_played, entrants, self._changing):
            raise CfsimError(_CHANGED)

    def backend(self) -> Backend:
        self._backend = self._backend or backend_for(self._match(None))
        return self._backend

    def backend_at_hand(self) -> Backend | None:
        """Give the back end, or None if it would need code that was not given."""
        with suppress(CfsimError):
            return self.backend()
        return None

    def _scores_of(self, deal: int) -> Array:
        """Give a deal's scores as they were first played."""
        if self._store:
            return next(self._store.scores(range(deal, deal + 1)))[1][..., 0]
        for batch in self.kept:
            if deal in batch.deals:
                return batch.scores[..., deal - batch.deals.start]
        self._require_unchanged()
        return play_batch(self.backend(), range(deal, deal + 1), Detail.GAMES).scores[..., 0]

    def _batches(self, tally: Tally, detail: Detail) -> Iterator[Batch]:
        if self.kept:
            return iter(self.kept)
        return self._again(self._confirmed_backend(), tally, detail)

    def _again(self, backend: Backend, tally: Tally, detail: Detail) -> Iterator[Batch]:
        again = None
        with Workers() as workers:
            for batch in workers.play(backend, range(tally.deals), detail):
                again = batch.tally + again
                if again.deals == tally.deals and not again.has_games_of(tally):
                    raise CfsimError(_CHANGED)
                yield batch

    def _match(self, strategies: Strategies | None) -> Match:
        if self.match is not None:
            return self.match
        assert self._store is not None
        return self._store.manifest.match(strategies)
