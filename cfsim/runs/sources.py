"""Where a result's rows come from: memory, disk, or playing the deals again."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cfsim.engine.playing import Array
from cfsim.errors import CfsimError
from cfsim.game.record import Record
from cfsim.runs import plain
from cfsim.runs.batches import Batch, Detail, play_batch
from cfsim.runs.match import Match
from cfsim.runs.setup import Setup
from cfsim.runs.tally import Tally
from cfsim.runs.workers import Workers
from cfsim.strategies.finding import Strategies

if TYPE_CHECKING:
    from cfsim.runs.store import Store

_CHANGED = (
    "Playing the deals again gave other games: a strategy, or a value that it reads, has changed "
    "since the run. Restore it, or run again."
)


@dataclass
class Source:
    setup: Setup
    match: Match | None
    """None for a loaded run."""
    store: Store | None = None
    kept: list[Batch] = field(default_factory=list)
    """Every batch with its rounds, if they were slow to play."""
    texts: list[str] = field(default_factory=list)
    """The entrants' sources when they played, if they are not on disk."""

    def scores(self, tally: Tally) -> Iterator[tuple[range, Array]]:
        if self.store is not None:
            yield from self.store.scores(range(tally.deals))
            return
        for batch in self._batches(tally, Detail.GAMES):
            assert batch.scores is not None
            yield batch.deals, batch.scores

    def rounds(self, tally: Tally) -> Iterator[tuple[range, Array]]:
        for batch in self._batches(tally, Detail.ROUNDS):
            assert batch.rounds is not None
            yield batch.deals, batch.rounds

    def replay(self, game: int, strategies: Strategies | None) -> Record:
        match = self._match(strategies)
        record = plain.replay(match, game)
        deal, rotation = divmod(game, self.setup.players)
        if tuple(self._scores_of(match, deal)[rotation]) != record.totals:
            raise CfsimError(_CHANGED)
        return record

    def _scores_of(self, match: Match, deal: int) -> Array:
        """The deal's scores as they were first played."""
        if self.store is not None:
            return next(self.store.scores(range(deal, deal + 1)))[1][..., 0]
        for batch in self.kept:
            if deal in batch.deals and batch.scores is not None:
                return batch.scores[..., deal - batch.deals.start]
        if [entrant._source() for entrant in match.entrants] != self.texts:
            raise CfsimError(_CHANGED)
        scores = play_batch(match, range(deal, deal + 1), Detail.GAMES).scores
        assert scores is not None
        return scores[..., 0]

    def _batches(self, tally: Tally, detail: Detail) -> Iterator[Batch]:
        if self.kept:
            yield from self.kept
            return
        again = None
        with Workers() as workers:
            for batch in workers.play(self._match(None), range(tally.deals), detail):
                again = batch.tally if again is None else again + batch.tally
                if again.deals == tally.deals and not again.has_games_of(tally):
                    raise CfsimError(_CHANGED)
                yield batch

    def _match(self, strategies: Strategies | None) -> Match:
        if self.match is not None:
            return self.match
        assert self.store is not None
        return self.store.manifest.match(strategies)
