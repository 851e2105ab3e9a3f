"""What happened in a game, in full."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from cfsim.errors import CfsimError
from cfsim.files.formats import GAME
from cfsim.files.text import FilePath
from cfsim.files.values import whole_number
from cfsim.files.writing import writable, write_whole
from cfsim.game import chance
from cfsim.game.events import RoundRecord, events_seen_by
from cfsim.game.replay import Holdings, replay_with_hands
from cfsim.game.round import move_of
from cfsim.game.rules import Rules, dearest_first
from cfsim.game.tiles import Move, Tile
from cfsim.game.view import Dice, View
from cfsim.words import spaced


@dataclass(frozen=True, repr=False)
class Record:
    """A whole game. Printing it gives every move."""

    seats: tuple[str, ...]
    rules: Rules
    rounds: tuple[RoundRecord, ...]
    seed: int | None = field(default=None, compare=False)
    """Deals the rounds that are still to come, in a game that `cfsim play` saved."""

    @property
    def totals(self) -> tuple[int, ...]:
        return totals_of(self.rounds, len(self.seats))

    def to_dict(self) -> dict[str, Any]:
        return {
            "seats": list(self.seats),
            "totals": list(self.totals),
            "rounds": [round_.to_dict() for round_ in self.rounds],
        }

    def view(self, move: int | str) -> View:
        """Give what the player knew before a move.

        Moves are the tiles laid after the opening doubles, counted from 1 through the whole game.
        """
        count = sum(event.on is not None for round_ in self.rounds for event in round_.events)
        if not count:
            raise CfsimError("No move was made in this game. Give another.")
        earlier = whole_number(move, "The move", 1, count) - 1
        view, _ = next(islice(turns(self), earlier, None))
        return view

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write it as JSON, with its rules, for `cfsim.load`."""
        stored = GAME.header | {"rules": self.rules.to_dict()} | self.to_dict()
        if self.seed is not None:
            stored["seed"] = self.seed
        write_whole(writable(path, overwrite=overwrite), json.dumps(stored) + "\n")

    def __repr__(self) -> str:
        totals = ", ".join(
            f"{name} {total}" for name, total in zip(self.seats, self.totals, strict=True)
        )
        return f"<Record of {len(self.rounds)} rounds: {totals}>"

    def __str__(self) -> str:
        lines = [f"seat {seat}: {name}" for seat, name in enumerate(self.seats)]
        for number, round_ in enumerate(self.rounds):
            lines.append(f"round {number}")
            lines += [f"  seat {s} holds {spaced(hand)}" for s, hand in enumerate(round_.hands)]
            lines.append(f"  the yard holds {spaced(round_.yard)}")
            lines += [f"  {event}" for event in round_.events]
            lines.append(f"  {round_.ending or 'unfinished'}: {spaced(round_.scores)}")
        return "\n".join([*lines, f"totals: {spaced(self.totals)}"])


def totals_of(rounds: Sequence[RoundRecord], players: int) -> tuple[int, ...]:
    return tuple(
        sum(each.scores[seat] for each in rounds if each.ending) for seat in range(players)
    )


def turns(record: Record) -> Iterator[tuple[View, Move]]:
    """Yield each move, with what its player knew."""
    rules = record.rules
    openings: list[Tile] = []
    for number, round_ in enumerate(record.rounds):
        totals = totals_of(record.rounds[:number], len(record.seats))
        played: list[Tile] = []
        before = Holdings(round_.hands, round_.yard)
        for index, (step, after) in enumerate(replay_with_hands(rules, round_)):
            seat = step.event.seat
            tile = step.event.laid
            on = step.event.on
            if tile is not None and on is None:
                openings.append(tile)
            if tile is not None and on is not None and seat is not None:
                view = View(
                    rules=rules,
                    seat=seat,
                    round=number,
                    hand=dearest_first(rules, before.hands[seat]),
                    played=tuple(played),
                    board=step.before,
                    yard_size=len(before.yard),
                    events=events_seen_by(round_.events[:index], seat),
                    hand_sizes=tuple(map(len, before.hands)),
                    totals=totals,
                    mover=seat,
                    opening_doubles=tuple(openings),
                    dice=Dice(chance.luck_key(chance.deal_key(0, 0), 0, number, len(played))),
                )
                yield view, move_of(rules, tile, on)
            if tile is not None:
                played.append(tile)
            before = after
