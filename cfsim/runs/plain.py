"""Playing a match on the readable game: for replays, and for strategies that need Python."""

import bdb
import threading
import traceback
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cfsim.engine.layout import FINISHED_ON_DOUBLE, HOLDS_DOUBLE_BLANK, WENT_OUT
from cfsim.engine.playing import Array
from cfsim.errors import StrategyError
from cfsim.game.game import Game
from cfsim.game.record import Record
from cfsim.game.round import Round
from cfsim.game.tiles import DOUBLE_BLANK
from cfsim.runs.match import Match
from cfsim.strategies.base import Player, Strategy
from cfsim.strategies.kinds import BadAnswerError


class StoppedError(Exception):
    """Nobody is waiting for this game any more."""


class FailedGameError(StrategyError):
    """Carries the game up to the move that failed."""

    record: Record | None = None


def play_game(match: Match, number: int, stop: threading.Event | None = None) -> Game:
    setup = match.setup
    game = Game(setup.players, seed=setup.seed, rules=setup.rules, number=number)
    seated = [match.entrants[entrant] for entrant in setup.seating(number)]
    players: dict[int, Player] = {}
    while not game.is_over:
        if stop is not None and stop.is_set():
            raise StoppedError
        seat = game.seat
        try:
            if seat not in players:
                players[seat] = seated[seat]._player_at(game)
            is_forced = seated[seat]._skips_forced_moves and len(moves := game.moves) == 1
            move = moves[0] if is_forced else players[seat](game.view())
        except bdb.BdbQuit:
            raise KeyboardInterrupt from None
        except (Exception, SystemExit) as error:
            raise _failure(match, number, game, seated[seat], error) from error
        game.play(move)
    return game


def replay(match: Match, number: int) -> Record:
    return _record(match, number, play_game(match, number))


def _record(match: Match, number: int, game: Game) -> Record:
    return game.record([match.setup.labels[entrant] for entrant in match.setup.seating(number)])


def play_plainly(match: Match, deals: range, stop: threading.Event | None) -> tuple[Array, Array]:
    """What `Engine.play` gives, from the readable game."""
    players = match.setup.players
    shape = 2, match.setup.rules.round_count, players, players, len(deals)
    points, marks = np.zeros(shape, np.int16)
    for index, deal in enumerate(deals):
        for rotation in range(players):
            game = play_game(match, deal * players + rotation, stop)
            for number, round_ in enumerate(game._rounds):
                points[number, rotation, :, index] = round_.record().scores
                marks[number, rotation, :, index] = _marks(round_)
    return points, marks


def _marks(round_: Round) -> Sequence[int]:
    return [
        (DOUBLE_BLANK in hand) * HOLDS_DOUBLE_BLANK
        | round_.finished_on_double(seat) * FINISHED_ON_DOUBLE
        | (not hand) * WENT_OUT
        for seat, hand in enumerate(round_.hands)
    ]


def _failure(
    match: Match, number: int, game: Game, strategy: Strategy, error: BaseException
) -> FailedGameError:
    cause = str(error) if isinstance(error, BadAnswerError) else f"{type(error).__name__}: {error}"
    failure = FailedGameError(
        f"{strategy.label} failed in game {number} ({_line(strategy, error)}): {cause}\n"
        f"  position: {game.view()}\n"
        f"  replay:   {match.setup.command('replay', '--game', number)}"
    )
    failure.record = _record(match, number, game)
    return failure


def _line(strategy: Strategy, error: BaseException) -> str:
    """The deepest line that is the user's own."""
    ours = str(Path(__file__).parent.parent)
    frames = [
        f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith(ours)
    ]
    if not frames:
        return strategy._place()
    folder = Path(frames[0].filename).parent
    last = [frame for frame in frames if Path(frame.filename).parent == folder][-1]
    return f"{Path(last.filename).name}, line {last.lineno}"
