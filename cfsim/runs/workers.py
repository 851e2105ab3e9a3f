"""Cutting deals into batches, which come back in order, so that any prefix is a whole run."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Self

from cfsim.progress import Progress
from cfsim.runs.backends import Backend
from cfsim.runs.batches import Batch, Detail, deals_at_once, in_parts
from cfsim.runs.executors import Executor, Pending, Task
from cfsim.runs.machine import ThisMachine
from cfsim.strategies.interface.base import BaseStrategy, stop_programs

_FIRST_BATCH = 4096  # deals; its duration sets the size of later batches
_MOST_GROWTH = 16  # from one batch to the next
_SETTLED_GROWTH = 4  # a batch that should grow by more is mostly fixed costs
_EVEN_BATCH = 32  # deals, on a back end that is not quick


class Workers:
    """Feeds batches to an executor; by default, this machine's cores. Use it in a `with`."""

    def __init__(self, executor: Executor | None = None) -> None:
        self._executor = ThisMachine() if executor is None else executor
        self._programs: set[BaseStrategy] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.close()
        stop_programs(self._programs)

    def _submit(self, task: Task) -> Pending:
        self._programs.update(each for each in task.backend.everybody if each.program)
        return self._executor.submit(task)

    def play(self, backend: Backend, deals: range, detail: Detail = Detail.SUMS) -> Iterator[Batch]:
        """Play deals in batches that grow until each takes as long as suits the back end."""
        size = backend.deals_together
        if backend.is_quick:
            size = min(deals_at_once(backend.setup) // 2, _FIRST_BATCH)
        wanted_seconds = max(backend.batch_seconds, self._executor.least_batch_seconds)
        pending: deque[Pending] = deque()
        while deals or pending:
            while deals and len(pending) < self._executor.queue_length(backend):
                count = self._next_size(backend, size, len(deals))
                pending.append(self._submit(Task(backend, deals[:count], detail)))
                deals = deals[count:]
            batch = pending.popleft()()
            growth = wanted_seconds / max(batch.seconds, 1e-6)
            size = max(int(len(batch.deals) * min(growth, _MOST_GROWTH)), 1)
            if growth < _SETTLED_GROWTH:
                self._executor.expect(len(deals) * batch.seconds / len(batch.deals))
            yield batch

    def _next_size(self, backend: Backend, wanted: int, deals_left: int) -> int:
        sharing = min(self._executor.size, self._executor.queue_length(backend))
        size = min(wanted, math.ceil(deals_left / sharing), backend.most_deals)
        return math.ceil(size / backend.deals_together) * backend.deals_together

    def play_evenly(self, backend: Backend, deals: range) -> Iterator[Batch]:
        """Play deals in batches of the same size on any machine, for a caller who stops early."""
        size = backend.deals_together if backend.is_quick else min(backend.most_deals, _EVEN_BATCH)
        return self.play_each(Task(backend, part) for part in in_parts(deals, size))

    def play_each(self, tasks: Iterable[Task]) -> Iterator[Batch]:
        """Play one batch for each of many short tasks, side by side."""
        pending: deque[Pending] = deque()
        for task in tasks:
            pending.append(self._submit(task))
            if len(pending) >= self._executor.queue_length(task.backend):
                yield pending.popleft()()
        while pending:
            yield pending.popleft()()


def played_again(
    workers: Workers, backend: Backend, ranges: Sequence[range], *, shown: bool | None = None
) -> Iterator[Batch]:
    """Play stored deals as a check, with progress."""
    players = backend.setup.players
    with Progress(sum(map(len, ranges)) * players, shown=shown) as bar:
        for deals in ranges:
            for batch in workers.play(backend, deals, Detail.GAMES):
                yield batch
                bar.advance(len(batch.deals) * players, "checking the stored games")
