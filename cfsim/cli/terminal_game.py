"""A game in the terminal: what the user is shown, and how their answers are read."""

import re
import sys
from contextlib import suppress

import cfsim
from cfsim.errors import CfsimError, StrategyError, printable
from cfsim.game.events import listed_ends
from cfsim.game.game import Game
from cfsim.game.presets import RulesLike
from cfsim.game.record import Record
from cfsim.game.tiles import Move
from cfsim.game.view import View, facts_of
from cfsim.notation import narration
from cfsim.notation.rule_words import rules_title
from cfsim.notation.tiles import parse_numbers, parse_tiles
from cfsim.strategies.failures import what_failed
from cfsim.strategies.lookup import find_strategies
from cfsim.words import spaced

_HELP = "Type a tile (9-4), a tile and an end (9-4 on 4), a number from the list, hint or quit."


class TerminalGame:
    """The user has seat 0."""

    def __init__(self, against: str, seed: object, rules: RulesLike) -> None:
        self._opponents = find_strategies(against)
        cfsim.find_rules(rules).tiles_dealt(len(self._opponents) + 1)
        self._game = Game(len(self._opponents) + 1, seed=seed, rules=rules)  # type: ignore[arg-type]
        self._players = [opponent.player_at(self._game) for opponent in self._opponents]
        self._names = narration.seat_names(self.record())
        self._round_told, self._events_told = 0, 0

    def record(self) -> Record:
        return self._game.record([narration.YOU, *(opponent.label for opponent in self._opponents)])

    def play(self) -> None:
        game = self._game
        _say(f"Chicken Foot: {rules_title(game.rules)}.\n{_HELP}")
        with suppress(EOFError, KeyboardInterrupt):
            while not game.is_over:
                self._tell_news()
                game.play(self._ask(game.view()) if game.seat == 0 else self._opponents_move())
            self._tell_news()
            _say(narration.outcome(self.record()))

    def _opponents_move(self) -> Move:
        view = self._game.view()
        try:
            return self._players[view.seat - 1](view)
        except Exception as error:
            raise StrategyError(
                what_failed(self._opponents[view.seat - 1], error, "here", view)
            ) from error

    def _tell_news(self) -> None:
        rounds = self.record().rounds
        while self._round_told < len(rounds):
            round_ = rounds[self._round_told]
            if not self._events_told:
                _say(f"\n== Round {self._round_told} ==")
            for event in round_.events[self._events_told :]:
                is_hidden = event.action == "draw" and event.seat != 0
                line = narration.told(
                    event._replace(tile=None) if is_hidden else event, self._names
                )
                _say(f"  {line}")
            self._events_told = len(round_.events)
            if round_.ending is None:
                return
            self._round_told, self._events_told = self._round_told + 1, 0
            totals = Record(tuple(self._names), self._game.rules, rounds[: self._round_told]).totals
            _say(narration.ending(round_, self._names))
            _say(f"Totals: {narration.by_name(self._names, totals)}.")

    def _ask(self, view: View) -> Move:
        others = ", ".join(f"{self._names[k]} {view.tiles_of(k)}" for k in range(1, view.players))
        ends = listed_ends(facts_of(view).ends)
        foot = f"; {view.foot}-{view.foot} needs {view.toes_left} more" if view.toes_left else ""
        _say(f"\nEnds:  {ends}{foot}\nTiles: {others}, yard {view.yard_size}")
        if any(totals := self._game.totals):
            _say(f"Score: {narration.by_name(self._names, totals)}")
        _say(f"Hand:  {spaced(sorted(view.hand, reverse=True))}")
        _say("Moves: " + "   ".join(f"{n}) {move}" for n, move in enumerate(view.moves, 1)))
        while True:
            if sys.stdin is None:
                raise EOFError
            answer = input("Enter to play it> " if len(view.moves) == 1 else "Your move> ")
            answer = answer.strip().lower()
            if answer in ("q", "quit", "exit"):
                raise EOFError
            try:
                if answer not in ("h", "hint", "?"):
                    return read_move(answer, view)
                _say(repr(cfsim.advise(view, samples=2048)))
            except CfsimError as error:
                _say(str(error))


def read_move(answer: str, view: View) -> Move:
    moves = view.moves
    if not answer and len(moves) == 1:
        return moves[0]
    if answer in [str(number) for number in range(1, len(moves) + 1)]:
        return moves[int(answer) - 1]
    if answer in ("draw", "pass"):
        raise CfsimError("You can play, so you must. Draws and passes are made for you.")
    if answer == "help" or (len(answer) == 1 and answer.isdigit()):
        raise CfsimError(_HELP)
    written, *end = re.split(r"\bon\b", answer, maxsplit=1)
    if len(tiles := parse_tiles(written, view.highest)) != 1:
        raise CfsimError(_HELP)
    if tiles[0] not in view.hand:
        raise CfsimError(f"You do not hold {tiles[0]}. Choose one of the moves listed.")
    covers = parse_numbers(end, "the end")
    fitting = [move for move in moves if move.tile == tiles[0] and covers in ([], [move.covers])]
    if not fitting:
        raise CfsimError(f"{tiles[0]} does not fit there. Choose one of the moves listed.")
    if len(fitting) > 1:
        raise CfsimError(f"Which end? Type {fitting[0]} or {fitting[1]}.")
    return fitting[0]


def _say(text: str) -> None:
    print(printable(text))
