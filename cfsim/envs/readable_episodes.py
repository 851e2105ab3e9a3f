"""Episodes on the readable game, for opponents who need a round's history or have memory."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.episodes import MOST_CIRCUITS, NO_CHOICE, WAIT
from cfsim.envs.observations import action_count, action_mask, move_of_action, observation
from cfsim.errors import CfsimError
from cfsim.game import chance
from cfsim.game.game import Game
from cfsim.game.openings import scheduled_doubles
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.failures import move_of


class _Episode(Game):
    """One round of a game, with no scores before it and no round after it.

    Its `number` fixes its tiles, which round it is and where the learner sits.
    """

    def __init__(
        self, rules: Rules, opponents: Sequence[BaseStrategy], seed: int, number: int
    ) -> None:
        players = len(opponents) + 1
        games, self._round_number = divmod(number, rules.round_count)
        super().__init__(players, seed=chance.split(seed, number), rules=rules)
        self.origin = seed, number
        self.learner = games % players
        self.made: list[Move] = []
        self._opponents = {
            (self.learner + step) % players: (opponent, opponent.player_at(self))
            for step, opponent in enumerate(opponents, 1)
        }

    def _deal_round(self) -> None:
        if not self._rounds:
            self._openings = list(scheduled_doubles(self.rules, self._round_number))
            super()._deal_round()

    def play(self, move: Move) -> None:
        self.made.append(move)
        super().play(move)

    def play_to_choice(self) -> None:
        while not self.is_over and (self.seat != self.learner or len(self.moves) == 1):
            self.play(self._next_move())

    def play_again(self, moves: Sequence[Move]) -> None:
        """Make these moves. The opponents are asked too, so that they remember them."""
        for move in moves:
            self._next_move()
            self.play(move)

    def _next_move(self) -> Move:
        if self.seat == self.learner:
            return self.moves[0]
        opponent, choose = self._opponents[self.seat]
        if opponent.skips_forced_moves and len(self.moves) == 1:
            return self.moves[0]
        return move_of(opponent, self.view(), choose)

    @property
    def margin(self) -> float:
        return (sum(self.totals) - self.players * self.totals[self.learner]) / (self.players - 1)


class _Saved(NamedTuple):
    seed: int
    dealt: int
    pasts: dict[int, tuple[tuple[int, int], list[Move]]]
    """By row, an episode's `origin` and its moves."""
    final_observations: Array


class ReadableEpisodes:
    """The same interface as the engine's `Episodes`, playing one round at a time."""

    def __init__(
        self, rules: Rules, opponents: Sequence[BaseStrategy], count: int, observation_size: int
    ) -> None:
        self._rules = rules
        self._opponents = opponents
        self._episodes: dict[int, _Episode] = {}
        self._seed = 0
        self._dealt = 0
        self.observations = np.zeros((count, observation_size), np.float32)
        self.final_observations = np.zeros_like(self.observations)
        self.masks = np.zeros((count, action_count(rules)), bool)
        self.rewards = np.zeros(count, np.float32)
        self.ended = np.zeros(count, bool)

    def deal_afresh(self, chosen: Array, seed: int | None = None) -> None:
        if seed is not None:
            self._seed = seed
            self._dealt = 0
        for row in np.flatnonzero(chosen).tolist():
            self._show(row, self._fresh_episode())

    def step(self, actions: Array) -> None:
        self.rewards[:] = 0
        self.ended[:] = False
        for row in np.flatnonzero(actions != WAIT).tolist():
            episode = self._episodes[row]
            episode.play(move_of_action(episode.view(), actions[row]))
            episode.play_to_choice()
            if episode.is_over:
                self.ended[row] = True
                self.rewards[row] = episode.margin
                last_view = episode.view(episode.learner)
                self.final_observations[row] = observation(last_view, sees_scores=False)
                episode = self._fresh_episode()
            self._show(row, episode)

    def _fresh_episode(self) -> _Episode:
        for _ in range(MOST_CIRCUITS):
            episode = _Episode(self._rules, self._opponents, self._seed, self._dealt)
            self._dealt += 1
            episode.play_to_choice()
            if not episode.is_over:
                return episode
        raise CfsimError(NO_CHOICE)

    def _show(self, row: int, episode: _Episode) -> None:
        self._episodes[row] = episode
        view = episode.view()
        self.observations[row] = observation(view, sees_scores=False)
        self.masks[row] = action_mask(view)

    def saved(self) -> _Saved:
        pasts = {row: (each.origin, list(each.made)) for row, each in self._episodes.items()}
        return _Saved(self._seed, self._dealt, pasts, self.final_observations.copy())

    def restore(self, saved: _Saved) -> None:
        self._seed = saved.seed
        self._dealt = saved.dealt
        self.final_observations[:] = saved.final_observations
        for row, (origin, moves) in saved.pasts.items():
            episode = _Episode(self._rules, self._opponents, *origin)
            episode.play_again(moves)
            self._show(row, episode)
