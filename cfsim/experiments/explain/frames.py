"""The differing choices as a frame: kept from the run, or found by playing it again."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from cfsim.engine.stepping import halves_of_moves
from cfsim.experiments.explain.traits import OF_MOVE, OF_POSITION, TRAITS, trait_functions
from cfsim.experiments.explain.worths import Choices, WorthNoter
from cfsim.runs.match import Match
from cfsim.runs.watching import WatchedBackend
from cfsim.runs.workers import Workers
from cfsim.strategies.base import BaseStrategy

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class ChoiceSource:
    match: Match
    """With A at place 0."""
    b: BaseStrategy
    deals: int = 0
    kept: list[tuple[range, Choices]] | None = None

    def backend(self, more: Sequence[Any] = ()) -> WatchedBackend:
        return WatchedBackend(self.match, WorthNoter, [*trait_functions(), *more], [self.b])

    def frames(self, more: Mapping[str, Any]) -> Iterator[tuple[range, pd.DataFrame]]:
        """In pieces of whole deals. `more` are further columns, for A's move."""
        if self.kept is not None and not more:
            yield from ((deals, self._frame(choices, [])) for deals, choices in self.kept)
            return
        with Workers() as workers:
            for batch in workers.play(self.backend(list(more.values())), range(self.deals)):
                yield batch.deals, self._frame(Choices.joined(batch.notes), list(more))

    def _frame(self, choices: Choices, more: list[str]) -> pd.DataFrame:
        import pandas as pd

        setup = self.match.setup
        choices = choices.in_order()
        tiles = pd.Index(map(str, setup.rules.tiles))
        covers = halves_of_moves(setup.rules)[2]
        columns: dict[str, Any] = {
            "game": choices.game,
            "round": choices.round.astype(np.int8),
            "seat": choices.seat.astype(np.int8),
            "worth": choices.worth / (setup.players - 1),
        }
        for prefix, moves in ("", choices.a), ("b_", choices.b):
            columns[f"{prefix}tile"] = pd.Categorical.from_codes(moves // 2, tiles)
            columns[f"{prefix}on"] = covers[moves]
        for name, trait in TRAITS.items():
            kind = bool if trait.is_truth else np.int16
            columns[name] = choices[name if name in OF_POSITION else f"a_{name}"].astype(kind)
            if name in OF_MOVE:
                columns[f"b_{name}"] = choices[f"b_{name}"].astype(kind)
        return pd.DataFrame(
            columns | dict(zip(more, choices.a_values.T[len(TRAITS) :], strict=True))
        )
