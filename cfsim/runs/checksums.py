"""What a run in memory keeps of its games, so that playing them again can be checked."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from cfsim.arrays import Array
from cfsim.errors import CfsimError
from cfsim.game import chance
from cfsim.runs.batches import Batch

MOST_BLOCKS = 2**16
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # odd, so that no change to one number can cancel

ByDeal = Callable[[Batch], Array]
"""Gives a 64-bit hash of each deal of a batch."""


class OtherGamesError(CfsimError):
    """Deals that were played again gave other games."""

    def __init__(self, *_: object) -> None:
        super().__init__(
            "Playing the deals again gave other games: a strategy, or something that it reads, "
            "has changed since the run. Restore it, or run again."
        )


def hash_of_rows(rows: Iterable[Array]) -> Array:
    """Hash arrays of equal length, element by element."""
    first, *others = (row.astype(np.uint64) for row in rows)
    for row in others:
        first *= _MULTIPLIER
        first += row
    return np.asarray(chance.split(first, 0))


def hash_of_scores(batch: Batch) -> Array:
    numbers = np.arange(batch.deals.start, batch.deals.stop)
    return hash_of_rows([numbers, *batch.scores.reshape(-1, len(numbers))])


@dataclass(frozen=True)
class Checksums:
    """A sum of hashes for each block of deals. Blocks grow with the run, so memory does not."""

    by_deal: ByDeal = hash_of_scores
    deals: int = 0
    block: int = 1
    sums: Array = field(default_factory=lambda: np.zeros(0, np.uint64))
    most_blocks: int = MOST_BLOCKS

    def plus(self, batch: Batch) -> "Checksums":
        """Add the next batch, which must have its scores."""
        block = self.block
        sums = self.sums
        while batch.deals.stop > block * self.most_blocks:
            sums = np.pad(sums, (0, len(sums) % 2)).reshape(-1, 2).sum(axis=1)
            block *= 2
        sums = np.pad(sums, (0, -(-batch.deals.stop // block) - len(sums)))
        self._add(sums, batch, block)
        return replace(self, deals=batch.deals.stop, block=block, sums=sums)

    def _add(self, sums: Array, batch: Batch, block: int) -> None:
        first = batch.deals.start // block
        starts = np.arange(first * block, batch.deals.stop, block) - batch.deals.start
        sums[first : first + len(starts)] += np.add.reduceat(self.by_deal(batch), starts.clip(0))

    def covering(self, deals: range) -> range:
        """Widen some deals to whole blocks."""
        stop = deals.stop + -deals.stop % self.block
        return range(deals.start - deals.start % self.block, min(stop, self.deals))

    def checked(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """Pass on the batches of some whole blocks, each only once all its deals are checked."""
        again = np.zeros_like(self.sums)
        waiting: deque[Batch] = deque()
        for batch in batches:
            self._add(again, batch, self.block)
            waiting.append(batch)
            is_last = batch.deals.stop == self.deals
            whole = len(again) if is_last else batch.deals.stop // self.block
            blocks = slice(batch.deals.start // self.block, whole)
            if not np.array_equal(again[blocks], self.sums[blocks]):
                raise OtherGamesError
            while waiting and waiting[0].deals.stop <= whole * self.block:
                yield waiting.popleft()
