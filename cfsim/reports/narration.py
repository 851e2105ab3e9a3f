"""A game event_text move by move."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from cfsim.game.board import Board
from cfsim.game.events import Event, RoundRecord
from cfsim.game.record import YOU, Record
from cfsim.game.replay import replay_with_hands
from cfsim.game.tiles import Tile
from cfsim.notation.rule_files import house_rules
from cfsim.words import spaced


@dataclass(frozen=True)
class Moment:
    """An event, and the position after it."""

    event: Event
    move: int | None
    """Its number in the game, if it laid a tile other than an opening double."""
    hands: tuple[tuple[Tile, ...], ...]
    yard: tuple[Tile, ...]
    board: Board

    @property
    def table(self) -> str:
        if self.board.toes_left:
            return f"{self.board.foot}-{self.board.foot} needs {self.board.toes_left}"
        return f"ends {self.board.listed_ends}"


def steps_by_round(record: Record) -> Iterator[list[Moment]]:
    move_numbers = count(1)
    for round_ in record.rounds:
        steps = []
        for step, holdings in replay_with_hands(record.rules, round_):
            move = None if step.event.on is None else next(move_numbers)
            hands = tuple(tuple(sorted(hand, reverse=True)) for hand in holdings.hands)
            steps.append(Moment(step.event, move, hands, holdings.yard, step.after))
        yield steps


def round_title(double: Tile) -> str:
    return f"The {double} round"


def event_text(event: Event, names: Sequence[str]) -> str:
    who = "the table" if event.seat is None else names[event.seat]
    verb, space, rest = event.description.partition(" ")
    verb = {"passes": "pass"}.get(verb, verb[:-1]) if who == YOU else verb
    return f"{who} {verb}{space}{rest}"


def ending(round_: RoundRecord, names: Sequence[str]) -> str:
    if round_.ending is None:
        return "The game stops here, unfinished."
    return f"{how_it_ended(round_, names)} Points: {by_name(names, round_.scores)}."


def how_it_ended(round_: RoundRecord, names: Sequence[str]) -> str:
    if round_.ending == "out":
        return f"{names[round_.events[-1].seat or 0]} went out."
    return "Blocked."


def by_name(names: Sequence[str], points: Sequence[int]) -> str:
    return ", ".join(f"{name} {own}" for name, own in zip(names, points, strict=True))


def outcome(record: Record, names: Sequence[str] = ()) -> str:
    """Who won, if the game was played to its end."""
    if record.rounds[-1].ending is None:
        return ""
    lowest = min(record.totals)
    totals = zip(names or record.names, record.totals, strict=True)
    winners = " and ".join(name for name, total in totals if total == lowest)
    return f"The game goes to {winners}, with {lowest} points."


def story(record: Record, remarks: Sequence[tuple[int, str]] | None = None) -> str:
    """The whole game as text. `remarks` are (move number, note), the worst move first."""
    names = record.names
    lines = ["; ".join(f"Seat {seat}: {name}" for seat, name in enumerate(record.seats))]
    lines += house_rules(record.rules)
    for number, steps in enumerate(steps_by_round(record)):
        round_ = record.rounds[number]
        lines += ["", f"== {round_title(record.round_doubles[number])} =="]
        for name, hand in zip(names, round_.hands, strict=True):
            lines.append(f"{name}: {spaced(sorted(hand, reverse=True))}")
        lines.append(f"yard: {spaced(round_.yard)}")
        width = max(map(len, names)) + 20
        for step in steps:
            table = step.table if step.event.action == "play" else ""
            lines.append(
                f"{step.move or '':>5}  {event_text(step.event, names):<{width}}{table}".rstrip()
            )
            lines += [f"       ^ {words}" for move, words in remarks or () if move == step.move]
        lines.append(ending(round_, names))
    lines += ["", f"Totals: {by_name(names, record.totals)}. {outcome(record)}".rstrip()]
    if remarks is not None:
        lines += ["", "Costliest moves:" if remarks else "No move was a clear mistake."]
        lines += [f"{move:>5}  {words}" for move, words in remarks]
    return "\n".join(lines)
