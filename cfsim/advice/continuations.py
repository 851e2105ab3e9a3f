"""One typical deal, played to the end of the round after each of two moves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cfsim.arrays import Array
from cfsim.game.board import Board
from cfsim.game.events import Event, RoundRecord
from cfsim.game.replay import Holdings, board_after
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move, Tile
from cfsim.notation.tiles import move_fields
from cfsim.search.traces import Traces, moves_in


class Step(NamedTuple):
    """An event, and the position after it."""

    event: Event | None
    """None for the position before the move."""
    board: Board
    hands: tuple[tuple[Tile, ...], ...]
    yard: tuple[Tile, ...]


@dataclass(frozen=True)
class Continuation:
    """The rest of a round after one move, as one of the rollouts played it."""

    move: Move
    rules: Rules
    record: RoundRecord
    """The whole round, with the sampled hands. For a typed position it has no earlier plays."""
    branch: int
    """How many of the record's events came before the move."""
    start: Step
    played: tuple[Tile, ...]
    """The tiles on the table before the move, including any that had to be guessed."""

    @property
    def events(self) -> tuple[Event, ...]:
        """The move, unless it keeps a tile, and all that followed."""
        return self.record.events[self.branch :]

    def steps(self) -> list[Step]:
        """List the position before the move, and then the position after each of `events`."""
        steps = [self.start]
        for event in self.events:
            _, board, hands, yard = steps[-1]
            after = Holdings(hands, yard).after(event)
            steps.append(Step(event, board_after(self.rules, board, event), *after))
        return steps

    def to_dict(self) -> dict[str, Any]:
        return move_fields(self.move) | {
            "played": list(map(str, self.played)),
            "hands": [list(map(str, hand)) for hand in self.start.hands],
            "yard": list(map(str, self.start.yard)),
            "events": [event.to_dict() for event in self.events],
            "ending": self.record.ending,
            "scores": list(self.record.scores),
        }


def typical_deal(gaps: Sequence[Array], wishes: Sequence[Array]) -> tuple[int, int]:
    """Pick the batch and the deal whose gaps are nearest to their means.

    Each of `wishes` in turn narrows the choice to the deals where it is true, if there are any.
    """
    candidates = np.ones(gaps[0].shape, bool)
    for wish in wishes:
        if (candidates & wish).any():
            candidates &= wish
    distances = sum((each - each.mean()) ** 2 for each in gaps)
    batch, deal = np.unravel_index(np.where(candidates, distances, np.inf).argmin(), gaps[0].shape)
    return int(batch), int(deal)


def continuations_of(
    traces: Traces, moves: Sequence[Move], batch: int, deal: int
) -> tuple[Continuation, ...]:
    """Repeat one deal's rollouts on the readable game."""
    before = traces.deals[batch, deal].round()
    start = Step(None, before.board, tuple(map(tuple, before.hands)), tuple(before.yard))
    found = []
    for index, move in enumerate(moves):
        round_ = before.copy()
        for each in move, *moves_in(traces.choices[:, index, batch, deal], before.rules):
            round_.play(each)
        branch = len(before.events)
        found.append(
            Continuation(move, before.rules, round_.record(), branch, start, tuple(before.played))
        )
    return tuple(found)
