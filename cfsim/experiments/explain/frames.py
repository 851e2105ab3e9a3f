"""The differing choices as a frame: kept from the run, or found by playing it again."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from cfsim.arrays import Array
from cfsim.cards.outlook import outlook_from
from cfsim.engine.stepping import halves_of_moves
from cfsim.experiments.explain.worths import Choices, WorthObserver
from cfsim.runs.batches import Batch, Detail
from cfsim.runs.checksums import Checksums, hash_of_rows, hash_of_scores
from cfsim.runs.machine import ThisMachine
from cfsim.runs.match import Match
from cfsim.runs.watching import WatchedBackend
from cfsim.runs.workers import Workers
from cfsim.storage.store import Store
from cfsim.strategies.interface.base import BaseStrategy

if TYPE_CHECKING:
    import pandas as pd


def hash_of_choices(batch: Batch) -> Array:
    """Hash each deal's scores and its differing choices, which also depend on B."""
    choices = Choices.joined(batch.notes)
    by_choice = hash_of_rows([choices.game, choices.a, choices.b, choices.worth.astype(np.int64)])
    by_deal = hash_of_scores(batch)
    np.add.at(by_deal, choices.game // len(batch.scores) - batch.deals.start, by_choice)
    return by_deal


@dataclass
class ChoiceSource:
    match: Match
    """The match, with A at place 0."""
    b: BaseStrategy
    deals: int = 0
    kept: list[tuple[range, Choices]] | None = None
    threads: object = None
    first_played: Checksums | Store | None = None
    """What the deals are checked against, when they are played again."""

    def backend(self, more: Sequence[Any] = ()) -> WatchedBackend:
        return WatchedBackend(self.match, WorthObserver, more, [self.b])

    def frames(self, more: Mapping[str, Any]) -> Iterator[tuple[range, pd.DataFrame]]:
        """Yield the frame in chunks of whole deals. `more` has extra columns for A's move."""
        if self.kept is not None and not more:
            yield from ((deals, self._frame(choices, [])) for deals, choices in self.kept)
            return
        assert self.first_played is not None
        with Workers(ThisMachine(self.threads)) as workers:
            backend = self.backend(list(more.values()))
            batches = workers.play(backend, range(self.deals), Detail.GAMES)
            for batch in self.first_played.checked(batches):
                yield batch.deals, self._frame(Choices.joined(batch.notes), list(more))

    def _frame(self, choices: Choices, more: list[str]) -> pd.DataFrame:
        import pandas as pd

        setup = self.match.setup
        choices = choices.in_order()
        tiles = pd.Index(map(str, setup.rules.tiles))
        costs = np.array(list(map(setup.rules.cost, setup.rules.tiles)), np.int16)
        columns: dict[str, Any] = {
            "game": choices.game,
            "round": choices.round.astype(np.int8),
            "seat": choices.seat.astype(np.int8),
            "worth": choices.worth / (setup.players - 1),
        }
        seen = outlook_from(choices.a_facts, setup.rules)
        for name in "hand_size", "shortest_other", "yard_size":
            columns[name] = getattr(seen, name).astype(np.int16)
        for prefix, moves in ("", choices.a), ("b_", choices.b):
            high, low, covers = halves_of_moves(setup.rules)[:, moves]
            columns[f"{prefix}tile"] = pd.Categorical.from_codes(moves // 2, tiles)
            columns[f"{prefix}on"] = covers
            columns[f"{prefix}shows"] = high + low - covers
            columns[f"{prefix}double"] = high == low
            columns[f"{prefix}cost"] = costs[moves // 2]
        return pd.DataFrame(columns | dict(zip(more, choices.columns, strict=True)))
