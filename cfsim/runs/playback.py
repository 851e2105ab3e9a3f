"""Playing games back from their stored choices, with none of the entrants' code."""

from collections.abc import Sequence

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.policies import asking_code
from cfsim.engine.state import Policy
from cfsim.engine.stepping import Turn
from cfsim.game.game import Game, number_of
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.game.turns import is_drawn_tile_optional
from cfsim.game.view import View
from cfsim.runs.choices import numbers_of, options_of, row_of
from cfsim.runs.match import Match
from cfsim.runs.setup import Setup
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.strategy import Player
from cfsim.strategies.interface.ways import Answerer, Way


class Playback(BaseStrategy):
    """Stands in for every entrant of a run, in the deals whose choices were last loaded.

    A choice that is out of range still gives a legal move. The caller checks the scores.
    """

    kind = "playback"

    def __init__(self, setup: Setup) -> None:
        super().__init__("the stored choices", "", {})
        self._setup = setup
        self.match = Match(setup, (self,) * len(setup.labels))

    def load(self, deals: range, lines: Sequence[str]) -> None:
        self._first_game = deals.start * self._setup.players
        choices, self._starts = numbers_of(lines)
        self._choices = np.append(choices, np.int32(0))
        keys = self._setup.deal_keys(deals)
        self._deals_by_key = np.argsort(keys)
        self._sorted_keys = keys[self._deals_by_key]

    def _next_choices(self, positions: Array, rows: Array) -> Array:
        choices = self._choices.take(positions[rows], mode="clip")
        positions[rows] += 1
        return np.asarray(choices)

    def player(self) -> Player:
        raise TypeError("A playback needs to know its game.")

    def player_at(self, game: Game) -> Player:
        positions = self._starts.copy()
        row = row_of(number_of(game) - self._first_game, game.seat, self._setup.players)

        def choose(view: View) -> Move:
            options = options_of(view.moves, view.can_keep)
            if len(options) == 1:
                return options[0]
            return options[int(self._next_choices(positions, row)) % len(options)]

        return choose

    def way(self, rules: Rules, players: int) -> Way:
        code = asking_code(rules.set, sees_forced_moves=False)
        policy = Policy(code, asks_to_keep=is_drawn_tile_optional(rules))
        return Way("playback", policy, self._answerer)

    def _answerer(self) -> Answerer:
        from cfsim.engine.options import moves_at  # a quick run does not load numba

        positions = self._starts.copy()
        players = self._setup.players

        def answer(questions: Sequence[tuple[Turn, Array]]) -> None:
            for turn, lanes in questions:
                places = np.searchsorted(self._sorted_keys, turn.state["deal_key"][lanes])
                games = self._deals_by_key[places] * players + turn.rotation
                choices = self._next_choices(positions, row_of(games, turn.seat, players))
                turn.answer(lanes, moves_at(turn, lanes, choices))

        return answer
