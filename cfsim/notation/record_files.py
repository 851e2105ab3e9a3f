"""Reading a game's record, which is checked by playing it again."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import msgspec

from cfsim.errors import CfsimError
from cfsim.files.documents import as_typed
from cfsim.files.formats import GAME
from cfsim.files.text import FilePath
from cfsim.files.values import whole_number
from cfsim.game.chance import checked_seed
from cfsim.game.game import Game, rounds_of
from cfsim.game.record import Record
from cfsim.game.round import Round
from cfsim.game.rules import Rules, deck_size
from cfsim.game.tiles import KEEP, Tile
from cfsim.notation.tiles import parse_tiles


# What people may have typed in any of several forms is `object` here, and is checked as it is read.
class _StoredEvent(msgspec.Struct):
    seat: object = None
    play: object = None
    on: object = None


class _StoredRound(msgspec.Struct):
    hands: object
    yard: object
    events: list[_StoredEvent]


class _StoredGame(msgspec.Struct):
    seats: list[object]
    rounds: list[_StoredRound]
    rules: dict[str, object] | None = None
    totals: list[int] | None = None
    seed: int | None = None


class _GameWithDecks(Game):
    """A game whose first rounds are dealt from given decks."""

    def __init__(
        self, players: int, rules: Rules, decks: Sequence[Sequence[Tile]], seed: int | None
    ) -> None:
        self._decks = decks
        super().__init__(players, seed=seed, rules=rules)

    def _deck(self, number: int) -> Sequence[Tile]:
        return self._decks[number] if number < len(self._decks) else super()._deck(number)


def record_from(plain: Mapping[str, object], rules: Rules | None, source: FilePath) -> Record:
    """Read what `Record.save` wrote; or a bare `to_dict()`, with the `rules` of its game."""
    contents = GAME.contents(plain, source)
    if "rounds" not in contents:
        raise CfsimError(f"{source} is not a game's record. Give one that cfsim saved.")
    stored = as_typed(contents, _StoredGame, source)
    try:
        own = (rules or Rules()) if stored.rules is None else Rules().replace(**stored.rules)
        record = _played_again(stored, own)
    except CfsimError as error:
        cause = str(error).partition(". ")[0].rstrip(".")
        raise CfsimError(
            f"{source} is damaged, or not a game under these rules: {cause}. Check the file."
        ) from None
    if rules not in (None, own):
        raise CfsimError(
            f"{source} was played under other rules, which it stores. Leave yours out."
        )
    return record


def game_so_far(record: Record, seed: int | None, before_move: Callable[[Game], None]) -> Game:
    """Resume a recorded game. `seed` deals the rounds that are to come."""
    stored = as_typed(record.to_dict(), _StoredGame, "The record")
    return _replayed(stored, record.rules, seed, before_move)


def _replayed(
    stored: _StoredGame,
    rules: Rules,
    seed: int | None,
    before_move: Callable[[Game], None] = lambda _: None,
) -> Game:
    """Play the stored moves in a real game, which refuses any that is not legal."""
    players = len(stored.seats)
    decks = [_deck(round_, rules) for round_ in stored.rounds]
    game = _GameWithDecks(players, rules, decks, seed)
    for number, round_ in enumerate(stored.rounds):
        for event in round_.events:
            while game.round == number and _was_kept(rounds_of(game)[-1], round_.events):
                before_move(game)
                game.play(KEEP)
            if event.on is None:
                continue
            if event.seat is not None and whole_number(event.seat, "seat", 0, players) != game.seat:
                raise CfsimError(f"a move in round {game.round} is out of turn")
            tile = next(iter(parse_tiles(event.play, rules.set)), None)
            before_move(game)
            on = whole_number(event.on, "on", 0, rules.set)
            game.play(rounds_of(game)[-1].move(tile, on))
    return game


def _was_kept(round_: Round, events: Sequence[_StoredEvent]) -> bool:
    """Say whether the round's stored events show that the tile just drawn was not laid."""
    coming = len(round_.events)
    return round_.can_keep and coming < len(events) and events[coming].seat != round_.seat


def _played_again(stored: _StoredGame, rules: Rules) -> Record:
    record = _replayed(stored, rules, 0).record([str(name) for name in stored.seats])
    if stored.totals not in (None, list(record.totals)):
        raise CfsimError("its totals do not match its moves")
    return record if stored.seed is None else replace(record, seed=checked_seed(stored.seed))


def _deck(round_: _StoredRound, rules: Rules) -> list[Tile]:
    deck = parse_tiles([round_.hands, round_.yard], rules.set)
    if not len(set(deck)) == len(deck) == deck_size(rules):
        raise CfsimError(f"a round does not hold each tile of a double-{rules.set} set once")
    return deck
