"""Playing a match on the readable game: for replays, and for strategies that need Python."""

import bdb
import threading

import numpy as np

from cfsim import supervision
from cfsim.arrays import Array
from cfsim.engine.layout import COUNTS, counts_of, points_and_flags
from cfsim.errors import StrategyError
from cfsim.files.values import whole_number
from cfsim.game.chance import checked_seed
from cfsim.game.game import LAST_NUMBER, Game, rounds_of
from cfsim.game.presets import RulesLike, find_rules
from cfsim.game.record import Record
from cfsim.game.view import View
from cfsim.runs.choices import ChoiceLog
from cfsim.runs.match import Match
from cfsim.strategies.interface.base import BaseStrategy, stop_programs
from cfsim.strategies.interface.failures import what_failed
from cfsim.strategies.interface.strategy import Player
from cfsim.strategies.lookup.finder import Strategies, find_strategies


class StoppedError(Exception):
    """Nobody is waiting for this game any more."""


class FailedGameError(StrategyError):
    """A strategy failed. `record` has the game up to that move."""

    record: Record | None = None
    game = 0
    python_line = ""
    command = ""
    """The command line shows this in place of `python_line`. Both play the game again."""

    def __str__(self) -> str:
        return f"{super().__str__()}\n  replay:   {self.python_line}"


def play_game(
    match: Match, number: int, stop: threading.Event | None = None, log: ChoiceLog | None = None
) -> Game:
    setup = match.setup
    game = Game(setup.players, seed=setup.seed, rules=setup.rules, number=number)
    seated = [match.entrants[entrant] for entrant in setup.seating(number)]
    players: dict[int, Player] = {}
    while not game.is_over:
        if stop is not None and stop.is_set():
            raise StoppedError
        seat = game.seat
        is_forced = seated[seat].skips_forced_moves and len(game.moves) == 1
        try:
            if is_forced and seat in players:
                move = game.moves[0]
            else:
                view = seated[seat].view_at(game)
                with supervision.monitor.choosing(seated[seat], view, number):
                    if seat not in players:
                        players[seat] = seated[seat].player_at(game)
                    move = game.moves[0] if is_forced else players[seat](view)
        except bdb.BdbQuit:
            raise KeyboardInterrupt from None
        except (Exception, SystemExit) as error:
            failure = failure_in(match, number, game.view(), seated[seat], error)
            failure.record = _record(match, number, game)
            raise failure from error
        if log:
            log.see_move(number, game, move)
        game.play(move)
    return game


def replay(match: Match, number: int) -> Record:
    return _record(match, number, play_game(match, number))


def replay_from_seed(
    strategies: Strategies, seed: object, rules: RulesLike, keep_order: bool, number: object
) -> Record:
    seated = find_strategies(strategies)
    match = Match.seat(seated, find_rules(rules), checked_seed(seed), keep_order=keep_order)
    try:
        return replay(match, whole_number(number, "The game", 0, LAST_NUMBER))
    finally:
        stop_programs(seated)


def _record(match: Match, number: int, game: Game) -> Record:
    return game.record([match.setup.labels[entrant] for entrant in match.setup.seating(number)])


def play_deals(
    match: Match, deals: Array, stop: threading.Event | None, log: ChoiceLog | None = None
) -> Array:
    """Play deals on the readable game, and give what `Engine.play` would, counts included."""
    players = match.setup.players
    rounds = match.setup.rules.round_count
    outcomes = np.zeros((2 + len(COUNTS), rounds, players, players, len(deals)), np.int16)
    if log:
        log.start(deals)
    for index, deal in enumerate(deals.tolist()):
        for rotation in range(players):
            game = play_game(match, deal * players + rotation, stop, log)
            for number, round_ in enumerate(rounds_of(game)):
                outcomes[:, number, rotation, :, index] = (
                    *points_and_flags(round_),
                    *counts_of(round_),
                )
    return outcomes


def failure_in(
    match: Match, number: int, view: View | None, strategy: BaseStrategy, error: BaseException
) -> FailedGameError:
    from cfsim.runs.replay_line import replay_line  # a plain run does not need it

    what = what_failed(strategy, error, f"in game {number}", view)
    failure = FailedGameError(what)
    failure.game = number
    failure.python_line = replay_line(match, number)
    failure.command = match.setup.command("replay", "--game", number)
    return failure
