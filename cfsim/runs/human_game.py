"""A game between a person, in seat 0, and strategies, in which the person can take moves back."""

from collections.abc import Sequence
from dataclasses import replace

from cfsim.game.game import Game
from cfsim.game.record import YOU, Record
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.notation.record_files import game_so_far
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.failures import move_of
from cfsim.strategies.interface.strategy import Player


class HumanGame:
    """Continues `record`, whose seed deals the rounds that are to come."""

    def __init__(self, record: Record, opponents: Sequence[BaseStrategy]) -> None:
        self._opponents = opponents
        self._seed = record.seed
        self._resume(record)

    def _resume(self, record: Record) -> None:
        """Replay the game so far, which restores the memory of the opponents that have one."""
        self.before_choices: list[Record] = []
        """The game as it stood before each of the person's choices."""
        self._players: dict[int, Player] = {}
        self.game = game_so_far(record, self._seed, self._before_replayed_move)

    def _before_replayed_move(self, game: Game) -> None:
        if game.seat == 0:
            self._keep_for_undo(game)
        elif self._opponents[game.seat - 1].has_memory:
            self._opponents_move(game)

    def _keep_for_undo(self, game: Game) -> None:
        if len(game.moves) > 1 or game.view().can_keep:
            self.before_choices.append(game.record())

    def record(self) -> Record:
        names = [YOU, *(opponent.label for opponent in self._opponents)]
        return replace(self.game.record(names), seed=self._seed)

    def play(self, move: Move) -> None:
        """Make a legal move for the person."""
        self._keep_for_undo(self.game)
        self.game.play(move)

    def play_opponent(self) -> None:
        self.game.play(self._opponents_move(self.game))

    def undo(self) -> None:
        """Go back to the person's last choice."""
        self._resume(self.before_choices[-1])

    def _opponents_move(self, game: Game) -> Move:
        opponent = self._opponents[game.seat - 1]

        def choose(view: View) -> Move:
            if view.seat not in self._players:
                self._players[view.seat] = opponent.player_at(game)
            return self._players[view.seat](view)

        return move_of(opponent, game.view(), choose)
