"""Playing a record again: to see its positions, and to check one that comes from a file."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cfsim.errors import CfsimError
from cfsim.game.game import Game
from cfsim.game.notation import parse_tiles
from cfsim.game.record import FORMAT_VERSION, Record
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move, Tile
from cfsim.game.view import View
from cfsim.reading import FilePath, check_version, whole_number


class _Reenactment(Game):
    def __init__(self, players: int, rules: Rules, decks: Sequence[Sequence[Tile]]) -> None:
        self._decks = decks
        super().__init__(players, seed=0, rules=rules)

    def _deck(self, number: int) -> Sequence[Tile]:
        return self._decks[number] if number < len(self._decks) else super()._deck(number)

    def move(self, tile: Tile | None, on: int) -> Move:
        for move in self.moves:
            if (move.tile, move.covers) == (tile, on):
                return move
        raise CfsimError(f"{tile} on {on} is not legal in round {self.round}")


def turns(record: Record) -> Iterator[tuple[Game, Move]]:
    """The game before each move, and the move. It is one game, which goes on after each step."""
    decks = [[*sum(round_.hands, ()), *round_.yard] for round_ in record.rounds]
    game = _Reenactment(len(record.seats), record.rules, decks)
    for event in (event for round_ in record.rounds for event in round_.events):
        if event.on is not None:
            yield game, (move := game.move(event.tile, event.on))
            game.play(move)


def view_before(record: Record, move: object) -> View:
    count = sum(event.on is not None for round_ in record.rounds for event in round_.events)
    if not count:
        raise CfsimError("No move was made in this game. Give another.")
    wanted = whole_number(move, "The move", 1, count)
    return next(game.view() for at, (game, _) in enumerate(turns(record), 1) if at == wanted)


def record_from(stored: Mapping[str, Any], rules: Rules | None, source: FilePath) -> Record:
    """From `Record.save`; or from a bare `to_dict()`, with the `rules` that it was played by."""
    check_version(stored.get("version", FORMAT_VERSION), FORMAT_VERSION, source)
    if "rounds" not in stored:
        raise CfsimError(f"{source} is not a game's record. Give one that cfsim saved.")
    asked = rules
    try:
        rules = Rules().replace(**stored["rules"]) if "rules" in stored else rules or Rules()
        rounds, seats = stored["rounds"], [str(name) for name in stored["seats"]]
        game = _Reenactment(len(seats), rules, [_deck(round_, rules) for round_ in rounds])
        for event in (event for round_ in rounds for event in round_["events"] if "on" in event):
            on = whole_number(event["on"], "on", 0, rules.set)
            if whole_number(event.get("seat", game.seat), "seat", 0, len(seats)) != game.seat:
                raise CfsimError(f"a move in round {game.round} is out of turn")
            game.play(game.move(parse_tiles(event["play"], rules.set)[0], on))
        record = game.record(seats)
        if list(record.totals) != [int(total) for total in stored.get("totals", record.totals)]:
            raise CfsimError("its totals are not those of its moves")
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        cause = str(error) if isinstance(error, CfsimError) else "a part is missing"
        cause = cause.partition(". ")[0].rstrip(".")
        raise CfsimError(
            f"{source} is damaged, or not a game under these rules: {cause}. Check the file."
        ) from None
    if asked not in (None, rules):
        raise CfsimError(f"{source} was played by other rules, and carries them. Leave yours out.")
    return record


def _deck(round_: Mapping[str, Any], rules: Rules) -> list[Tile]:
    deck = parse_tiles([*round_["hands"], round_["yard"]], rules.set)
    if not len(set(deck)) == len(deck) == len(rules.tiles) - (rules.opening == "set-aside"):
        raise CfsimError(f"a round does not hold each tile of a double-{rules.set} set once")
    return deck
