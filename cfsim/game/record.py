"""What happened in a game, in full."""

from __future__ import annotations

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
from cfsim.game.events import RoundRecord, SeenRound, events_seen_by
from cfsim.game.openings import round_double
from cfsim.game.replay import Holdings, replay_with_hands
from cfsim.game.round import move_of
from cfsim.game.rules import Rules, sorted_by_cost
from cfsim.game.tiles import KEEP, Move, Tile
from cfsim.game.turns import is_drawn_tile_optional
from cfsim.game.view import RandomStream, View
from cfsim.reporting import from_reports
from cfsim.words import spaced

YOU = "you"  # the name of the human player's seat


@dataclass(frozen=True, repr=False)
class Record:
    """Everything that happened in one game, hidden tiles included. Printing it lists every move.

    Get one from `Game.record`, `Result.replay` or `load`. In a notebook it shows the game on a
    table, to step through.

    Attributes
    ----------
    seats : tuple of str
        The name of the player in each seat.
    names : list of str
        The same names, with the seat's number added where two are equal.
    totals : tuple of int
        Each seat's points from the finished rounds. The lowest total wins.
    rules : Rules
        The rules of the game.
    rounds : tuple
        The rounds so far. Each has the ``hands`` and the ``yard`` as they were dealt; ``events``,
        as in `View`; the ``opening`` double; the ``scores`` by seat; and an ``ending``, which is
        "out", "blocked", or None if the round is unfinished.
    openings : list of Tile
        The double that opened each round.
    round_doubles : list of Tile
        The double that each round is named after. Under ``opening="next-lower"`` another double
        may have opened it.
    seed : int or None
        For a game saved by ``cfsim play``, the seed that deals the remaining rounds.

    See Also
    --------
    review : Find out what each choice cost.
    report : Write the game as a web page.

    Examples
    --------
    >>> record = cfsim.simulate("greedy,random", games=2, seed=1, rules="quick").replay(0)
    >>> len(record.rounds), record.rounds[0].opening
    (7, 6-6)
    """

    seats: tuple[str, ...]
    rules: Rules
    rounds: tuple[RoundRecord, ...]
    seed: int | None = field(default=None, compare=False)

    @property
    def totals(self) -> tuple[int, ...]:
        """Each seat's points from the finished rounds."""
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
        """Return the points scored in each round.

        Returns
        -------
        list
            For each round, a tuple of points by seat, or None if the round is unfinished.

        Examples
        --------
        >>> record = cfsim.simulate("greedy,random", games=2, seed=1, rules="quick").replay(0)
        >>> record.points_by_round()[0]
        (0, 27)
        """
        return [round_.scores if round_.ending else None for round_ in self.rounds]

    def to_dict(self) -> dict[str, Any]:
        """Return the game as plain data, as ``cfsim replay --json`` prints it.

        Returns
        -------
        dict
            The "seats", the "totals" and the "rounds". Each round has "hands", "yard", "scores" and
            "events". It leaves out the rules, which `save` includes.

        Examples
        --------
        >>> record = cfsim.simulate("greedy,random", games=2, seed=1, rules="quick").replay(0)
        >>> record.to_dict()["rounds"][0]["events"][-1]
        {'seat': 0, 'play': '1-0', 'on': 1}
        """
        return {
            "seats": list(self.seats),
            "totals": list(self.totals),
            "rounds": [round_.to_dict() for round_ in self.rounds],
        }

    def view(self, move: int | str) -> View:
        """Return what a player knew just before a move.

        Parameters
        ----------
        move : int
            The move's number, counted from 1 through the whole game. Opening doubles, draws and
            passes are not counted.

        Returns
        -------
        View
            The view of the player who made that move.

        Examples
        --------
        >>> record = cfsim.simulate("greedy,random", games=2, seed=1, rules="quick").replay(0)
        >>> record.view(1).played
        (6-6,)
        """
        count = sum(event.on is not None for round_ in self.rounds for event in round_.events)
        if not count:
            raise CfsimError("No move was made in this game. Choose another game.")
        earlier = whole_number(move, "The move", 1, count) - 1
        view, _ = next(islice(turns(self), earlier, None))
        return view

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write the game and its rules to a JSON file, which `load` opens.

        Parameters
        ----------
        path : str or path
            The file to write.
        overwrite : bool, default False
            Whether to replace an existing file.

        Examples
        --------
        >>> record = cfsim.simulate("greedy,random", games=2, seed=1, rules="quick").replay(0)
        >>> record.save("game.json")
        >>> cfsim.load("game.json") == record
        True
        """
        write_whole(writable(path, overwrite=overwrite), json.dumps(as_stored(self)) + "\n")

    def _repr_html_(self) -> str:
        return str(from_reports("replay", "replay_frame")(self))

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


def as_stored(record: Record) -> dict[str, Any]:
    """Give the contents of a saved game's file."""
    stored = GAME.header | {"rules": record.rules.to_dict()} | record.to_dict()
    return stored if record.seed is None else stored | {"seed": record.seed}


def totals_of(rounds: Sequence[RoundRecord], players: int) -> tuple[int, ...]:
    return tuple(
        sum(each.scores[seat] for each in rounds if each.ending) for seat in range(players)
    )


class Decision(NamedTuple):
    """A move, with what its player knew."""

    number: int
    """Its number in the game. Keeping a drawn tile has the number of the next move."""
    round: int
    """The index of its round in the record or the scoresheet."""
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
    earlier_rounds = [
        tuple(
            SeenRound.of(seat, each.hands[seat], each.events, openings[: index + 1])
            for index, each in enumerate(record.rounds[:number])
        )
        for seat in range(len(record.seats))
    ]

    def view_before(index: int, seat: int, board: Board, holdings: Holdings) -> View:
        earlier = round_.events[:index]
        played = tuple(event.laid for event in earlier if event.laid is not None)
        return View(
            rules=rules,
            seat=seat,
            round=number,
            hand=sorted_by_cost(rules, holdings.hands[seat]),
            played=played,
            board=board,
            yard_size=len(holdings.yard),
            events=events_seen_by(earlier, seat),
            hand_sizes=tuple(map(len, holdings.hands)),
            totals=totals,
            mover=seat,
            opening_doubles=openings,
            _random=RandomStream(chance.luck_key(chance.deal_key(0, 0), 0, number, len(played))),
            _earlier_rounds=earlier_rounds[seat],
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
