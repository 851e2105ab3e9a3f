"""What happened in a game, in full."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from cfsim.errors import CfsimError
from cfsim.files.formats import GAME
from cfsim.files.text import FilePath
from cfsim.files.values import whole_number
from cfsim.files.writing import writable, write_whole
from cfsim.game import chance
from cfsim.game.board import Board
from cfsim.game.events import RoundRecord, events_seen_by
from cfsim.game.openings import round_double
from cfsim.game.replay import Holdings, replay_with_hands
from cfsim.game.round import move_of
from cfsim.game.rules import Rules, dearest_first
from cfsim.game.tiles import KEEP, Move, Tile
from cfsim.game.turns import is_drawn_tile_optional
from cfsim.game.view import RandomStream, View
from cfsim.words import spaced

YOU = "you"  # the name of a person's seat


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

    @property
    def names(self) -> list[str]:
        """The seats' labels, with the seat added where two are the same."""
        seats = self.seats
        return [name if seats.count(name) == 1 else f"{name} ({s})" for s, name in enumerate(seats)]

    @property
    def openings(self) -> list[Tile]:
        """The double that opened each round."""
        return [round_.opening for round_ in self.rounds]

    @property
    def round_doubles(self) -> list[Tile]:
        """The double that each round is named after."""
        return [round_double(self.rules, *numbered) for numbered in enumerate(self.openings)]

    def points_by_round(self) -> list[tuple[int, ...] | None]:
        """Give each round's points, or None while it is unfinished."""
        return [round_.scores if round_.ending else None for round_ in self.rounds]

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


class Decision(NamedTuple):
    """A move, with what its player knew."""

    number: int
    """Its number in the game. To keep a drawn tile lays none, so it has that of the next move."""
    round: int
    """Its round's place in the record or the scoresheet."""
    view: View
    move: Move


def turns(record: Record) -> Iterator[tuple[View, Move]]:
    """Yield each move that laid a tile, with what its player knew."""
    return ((each.view, each.move) for each in decisions(record) if each.move != KEEP)


def decisions(record: Record) -> Iterator[Decision]:
    """Yield each move, and each time that a drawn tile was kept."""
    number = 1
    for round_number in range(len(record.rounds)):
        for view, move in _decisions_in(record, round_number):
            yield Decision(number, round_number, view, move)
            if move != KEEP:
                number += 1


def _decisions_in(record: Record, number: int) -> Iterator[tuple[View, Move]]:
    rules = record.rules
    round_ = record.rounds[number]
    totals = totals_of(record.rounds[:number], len(record.seats))
    openings = tuple(record.openings[: number + 1])

    def view_before(index: int, seat: int, board: Board, holdings: Holdings) -> View:
        earlier = round_.events[:index]
        played = tuple(event.laid for event in earlier if event.laid is not None)
        return View(
            rules=rules,
            seat=seat,
            round=number,
            hand=dearest_first(rules, holdings.hands[seat]),
            played=played,
            board=board,
            yard_size=len(holdings.yard),
            events=events_seen_by(earlier, seat),
            hand_sizes=tuple(map(len, holdings.hands)),
            totals=totals,
            mover=seat,
            opening_doubles=openings,
            _random=RandomStream(chance.luck_key(chance.deal_key(0, 0), 0, number, len(played))),
        )

    holdings = Holdings(round_.hands, round_.yard)
    previous_seat = None
    for index, (step, after) in enumerate(replay_with_hands(rules, round_)):
        seat, _, tile, on, _ = step.event
        if previous_seat not in (None, seat) and is_drawn_tile_optional(rules):
            assert previous_seat is not None
            view = view_before(index, previous_seat, step.before, holdings)
            if view.can_keep:
                yield view, KEEP
        if seat is not None and tile is not None and on is not None:
            yield view_before(index, seat, step.before, holdings), move_of(rules, tile, on)
        holdings = after
        previous_seat = seat
