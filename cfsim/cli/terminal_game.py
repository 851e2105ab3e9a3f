"""A game in the terminal: what the user is shown, and how their answers are read."""

import sys
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import cfsim
from cfsim.advice.advise import Advice, advise, judgement_of
from cfsim.advice.grading import deserves_warning
from cfsim.errors import CfsimError, printable
from cfsim.game.chance import checked_seed
from cfsim.game.game import Game
from cfsim.game.presets import RulesLike
from cfsim.game.record import Record
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.notation.rule_files import rules_title
from cfsim.notation.typed_moves import HELP, moves_meant, which_end
from cfsim.reports import narration
from cfsim.reports.advice import AdviceReport, warning
from cfsim.runs.human_game import HumanGame
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.lookup.finder import built_in_at, find_strategies
from cfsim.words import spaced


def new_game(against: str, seed: str | None, rules: RulesLike) -> tuple[Record, list[BaseStrategy]]:
    opponents = find_strategies(against)
    cfsim.find_rules(rules).tiles_dealt(len(opponents) + 1)
    game = Game(len(opponents) + 1, seed=checked_seed(seed), rules=rules)
    return replace(game.record(), seed=game.seed), opponents


def saved_game(
    record: Record, against: str | None, seed: str | None
) -> tuple[Record, list[BaseStrategy]]:
    """A saved game must not be able to run code, so only built-in opponents are restored."""
    if record.rounds[-1].ending:
        raise CfsimError("That game is over. See it with `cfsim review`, or start another.")
    labels = [label.removesuffix(" (cheat)") for label in record.seats[1:]]
    opponents = (
        find_strategies(against) if against else list(filter(None, map(built_in_at, labels)))
    )
    if len(opponents) != len(labels):
        raise CfsimError(
            f"Name the game's opponents with --against. They were {', '.join(labels)}."
        )
    return replace(record, seed=checked_seed(record.seed if seed is None else seed)), opponents


class _UndoError(Exception):
    pass


class TerminalGame:
    """The user has seat 0."""

    def __init__(
        self, record: Record, opponents: list[BaseStrategy], path: Path, *, has_tutor: bool
    ) -> None:
        """The game is written to `path` now, and after every move."""
        self._human = HumanGame(record, opponents)
        self._path = path
        self._has_tutor = has_tutor
        self._names = self.record().names
        self._round_printed = self._game.round
        self._events_printed = 0
        self._save()

    @property
    def _game(self) -> Game:
        return self._human.game

    def record(self) -> Record:
        return self._human.record()

    def _save(self) -> None:
        self.record().save(self._path, overwrite=True)

    def play(self) -> None:
        _say(f"Chicken Foot: {rules_title(self._game.rules)}.\n{HELP}")
        if not any(event.on is not None for each in self.record().rounds for event in each.events):
            self._round_printed = 0
        with suppress(EOFError, KeyboardInterrupt):
            while not self._game.is_over:
                self._print_new_events()
                if self._game.seat:
                    self._human.play_opponent()
                else:
                    self._take_turn()
                self._save()
            self._print_new_events()
            _say(narration.outcome(self.record()))

    def _take_turn(self) -> None:
        view = self._game.view()
        try:
            move = self._ask(view)
        except _UndoError:
            self._human.undo()
            self._round_printed = self._game.round
            self._events_printed = len(self._game.view().events)
            _say("Taken back to your last choice.")
            return
        self._human.play(move)

    def _print_new_events(self) -> None:
        record = self.record()
        rounds = record.rounds
        while self._round_printed < len(rounds):
            round_ = rounds[self._round_printed]
            if not self._events_printed:
                double = record.round_doubles[self._round_printed]
                _say(f"\n== {narration.round_title(double)} ==")
            for event in round_.events[self._events_printed :]:
                is_hidden = event.action == "draw" and event.seat != 0
                line = narration.event_text(
                    event._replace(tile=None) if is_hidden else event, self._names
                )
                _say(f"  {line}")
            self._events_printed = len(round_.events)
            if round_.ending is None:
                return
            self._round_printed += 1
            self._events_printed = 0
            totals = Record(
                tuple(self._names), self._game.rules, rounds[: self._round_printed]
            ).totals
            _say(narration.ending(round_, self._names))
            _say(f"Totals: {narration.by_name(self._names, totals)}.")

    def _show(self, view: View) -> None:
        others = ", ".join(f"{self._names[k]} {view.tiles_of(k)}" for k in range(1, view.players))
        ends = view.board.listed_ends
        foot = f"; {view.foot}-{view.foot} needs {view.toes_left} more" if view.toes_left else ""
        _say(f"\nEnds:  {ends}{foot}\nTiles: {others}, yard {view.yard_size}")
        if any(view.totals):
            _say(f"Score: {narration.by_name(self._names, view.totals)}")
        _say(f"Hand:  {spaced(sorted(view.hand, reverse=True))}")
        _say("Moves: " + "   ".join(f"{n}) {move}" for n, move in enumerate(view.moves, 1)))
        if view.can_keep:
            _say("You have just drawn this tile, so you may also type keep.")

    def _ask(self, view: View) -> Move:
        self._show(view)
        warned_of: Move | None = None
        ends_offered: list[Move] = []
        while True:
            if sys.stdin is None:
                raise EOFError
            prompt = "Enter to play it> " if len(view.moves) == 1 else "Your move> "
            answer = input("On which end> " if ends_offered else prompt).strip().lower()
            try:
                if self._run_command(answer, view):
                    continue
                if warned_of and answer in ("", "y", "yes"):
                    return warned_of
                meant = moves_meant(answer, view, ends_offered)
            except CfsimError as error:
                _say(str(error))
                continue
            ends_offered = meant if len(meant) > 1 else []
            if ends_offered:
                _say(which_end(ends_offered))
                warned_of = None
                continue
            (move,) = meant
            if move == warned_of or not (self._has_tutor and _warns_of(move, view)):
                return move
            warned_of = move

    def _run_command(self, answer: str, view: View) -> bool:
        """Carry out an answer such as "hint", and say whether it was such a command."""
        if answer in ("q", "quit", "exit"):
            raise EOFError
        if answer in ("u", "undo"):
            if self._human.before_choices:
                raise _UndoError
            _say("There is no choice to take back.")
        elif answer in ("p", "played"):
            _say(f"Played: {spaced(sorted(view.played, reverse=True))}")
        elif answer in ("h", "hint", "?"):
            _say(repr(_advice_in(view)))
        elif answer == "details":
            _say(AdviceReport(_advice_in(view)).text(with_details=True))
        else:
            return False
        return True


@lru_cache(maxsize=1)
def _advice_in(view: View) -> Advice:
    """Judge a position once, for both the hint and the tutor."""
    return advise(view)


def _warns_of(move: Move, view: View) -> bool:
    if len(view.moves) == 1 and not view.can_keep:
        return False
    advice = _advice_in(view)
    judged = judgement_of(advice)
    assert judged is not None
    if not deserves_warning(judged, move):
        return False
    _say(f"Tutor: {warning(advice, move)}\nPress Enter to play yours anyway, or choose again.")
    return True


def _say(text: str) -> None:
    print(printable(text))
