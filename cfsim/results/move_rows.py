"""Every legal move of every turn that has more than one, as columns."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from cfsim.arrays import Array
from cfsim.compiler.measures import Rows
from cfsim.engine.stepping import Turn, halves_of_moves
from cfsim.runs.scores import round_margins
from cfsim.runs.watching import Observer

MOVE_COLUMNS = (
    *("game", "round", "choice", "seat", "strategy"),
    *("high", "low", "covers", "chosen", "margin"),
)


class MoveObserver(Observer):
    @cached_property
    def _seen(self) -> list[tuple[tuple[int, ...], Rows]]:
        return []

    def see(self, turn: Turn) -> None:
        rows = self.columns.of(turn)
        if len(rows.lanes):
            place = turn.first_deal, turn.rotation, turn.round, turn.seat
            self._seen.append((place, rows))

    def notes(
        self, deals: Array, entrants_at: Array, outcomes: Array
    ) -> tuple[dict[str, Array], Array]:
        """Return the standard columns, with choices counted from 0, and the user's columns."""
        players = self.setup.players
        nothing = np.empty(0, np.int32)
        blank = Rows(nothing, nothing, nothing, nothing, np.empty((0, len(self.columns))))
        places, parts = zip(*self._seen, ((0, 0, 0, 0), blank), strict=True)
        lanes, counts, chosen, moves, values = map(np.concatenate, zip(*parts, strict=True))
        first, rotation, number, seat = np.repeat(places, [len(p.lanes) for p in parts], axis=0).T
        deal = first + lanes
        game = deals[deal] * players + rotation
        order = np.argsort((deal * players + rotation).astype(np.int16), kind="stable")
        sizes = counts[order]
        choice = np.arange(len(order)).repeat(sizes)
        rows = (np.cumsum(counts)[order] - np.cumsum(sizes))[choice]
        rows += np.arange(len(rows))

        def by_move(by_choice: Array, kind: type) -> Array:
            return by_choice.astype(kind).take(order).take(choice)

        moves = moves.take(rows)
        high, low, covers = halves_of_moves(self.setup.rules)
        margins = round_margins(outcomes[0])[number, rotation, seat, deal] / (players - 1)
        standard = {
            "game": by_move(game, np.int64),
            "round": by_move(number, np.int8),
            "choice": choice,
            "seat": by_move(seat, np.int8),
            "strategy": by_move(entrants_at[(seat + rotation) % players, deal], np.int8),
            "high": high.take(moves),
            "low": low.take(moves),
            "covers": covers.take(moves),
            "chosen": by_move(chosen, np.int32) == moves,
            "margin": by_move(margins, np.float64),
        }
        return standard, values.take(rows, axis=0).T


def move_columns(
    noted: Iterable[tuple[dict[str, Array], Array]], names: Sequence[str]
) -> Iterator[dict[str, Array]]:
    choices = 0
    for standard, values in noted:
        standard["choice"] += choices
        choices = int(standard["choice"].max(initial=choices - 1)) + 1
        yield standard | dict(zip(names, values, strict=True))
