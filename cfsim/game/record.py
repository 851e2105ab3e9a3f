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
from cfsim.game.events import RoundRecord
from cfsim.game.round import Round, opening_doubles
from cfsim.game.rules import Rules
from cfsim.game.tiles import KEEP, Move, Tile
from cfsim.game.view import View, view_from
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

    def view(self, move: int) -> View:
        """What the player knew before a move. Moves are the tiles laid after the opening doubles,
        counted from 1 through the whole game."""
        count = sum(event.on is not None for round_ in self.rounds for event in round_.events)
        if not count:
            raise CfsimError("No move was made in this game. Give another.")
        return next(islice(turns(self), whole_number(move, "The move", 1, count) - 1, None))[0]

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write it as JSON, with its rules, for `cfsim.load`."""
        stored = GAME.header | {"rules": self.rules.to_dict()} | self.to_dict()
        if self.seed is not None:
            stored["seed"] = self.seed
        write_whole(writable(path, overwrite=overwrite), json.dumps(stored) + "\n")

    def __repr__(self) -> str:
        totals = ", ".join(f"{s} {total}" for s, total in zip(self.seats, self.totals, strict=True))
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


def was_kept(round_: Round, events: Sequence[Any]) -> bool:
    """Whether all these events of the round show that the tile just drawn was not laid."""
    following = events[len(round_.events) :][:1] if round_.can_keep else ()
    return any(event.seat != round_.seat for event in following)


def turns(record: Record) -> Iterator[tuple[View, Move]]:
    """Each move, with what its player knew."""
    openings: list[Tile] = []
    for number, stored in enumerate(record.rounds):
        round_ = Round(record.rules, stored.hands, stored.yard)
        players = len(record.seats)
        round_.open(opening_doubles(record.rules, openings), first_seat=number % players)
        openings.append(round_.played[0])
        totals = totals_of(record.rounds[:number], players)
        for event in stored.events:
            if event.on is not None:
                while was_kept(round_, stored.events):
                    round_.play(KEEP)
                luck = chance.luck_key(chance.deal_key(0, 0), 0, number, len(round_.played))
                move = round_.move(event.tile, event.on)
                yield view_from(round_, round_.seat, openings, totals, luck), move
                round_.play(move)
