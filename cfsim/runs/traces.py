"""What is kept in memory of the deals that a table has played."""

from dataclasses import dataclass, replace

from cfsim.runs.backends import Backend
from cfsim.runs.batches import Batch, Detail
from cfsim.runs.checksums import MOST_BLOCKS, Checksums
from cfsim.runs.tally import Tally

_MOST_ROUNDS_KEPT = 10_000_000  # the most seat-rounds that are cached for slow strategies


@dataclass(frozen=True)
class Trace:
    """It is replaced whole after each batch, so that Ctrl-C cannot leave it half updated."""

    most_deals_kept: int = 0
    checksums: Checksums | None = None
    """Set only if there is user code, since only user code can change."""
    tally: Tally | None = None
    kept: tuple[Batch, ...] = ()
    """Every batch with its rounds, if they would be slow to play again, and are few enough."""

    @classmethod
    def start(cls, backend: Backend, tables: int = 1) -> "Trace":
        """Start an empty trace. The tables of an experiment share the memory of one run."""
        setup = backend.setup
        rounds_a_deal = setup.rules.round_count * setup.players**2
        most_deals = 0 if backend.is_quick else _MOST_ROUNDS_KEPT // (rounds_a_deal * tables)
        checksums = Checksums(most_blocks=max(MOST_BLOCKS // tables, 1))
        return cls(most_deals, checksums if backend.match.users_code else None)

    def detail_for(self, deals: range) -> Detail:
        """Return how much the batches of these deals must hold."""
        if deals.stop <= self.most_deals_kept:
            return Detail.ROUNDS
        return Detail.GAMES if self.checksums else Detail.SUMS

    def plus(self, batch: Batch) -> "Trace":
        """Add the next batch."""
        return replace(
            self,
            checksums=self.checksums and self.checksums.plus(batch),
            tally=batch.tally + self.tally,
            kept=(*self.kept, batch) if batch.rounds.size else (),
        )
