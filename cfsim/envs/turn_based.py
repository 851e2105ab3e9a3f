"""The readable game as a PettingZoo environment."""

from collections.abc import Mapping
from typing import ClassVar, SupportsInt

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from cfsim.arrays import Array
from cfsim.envs.observations import action_mask, action_of, observation
from cfsim.envs.spaces import action_space, observation_space
from cfsim.errors import CfsimError
from cfsim.game.game import Game
from cfsim.game.rules import Rules


class TurnBasedEnv(AECEnv):
    """A whole game, in which each round's end rewards every player with its margin.

    `game` is the `Game` in play.
    """

    metadata: ClassVar = {"name": "chicken_foot_v0", "render_modes": ["ansi", "human"]}

    def __init__(self, players: int, rules: Rules, render_mode: str | None) -> None:
        super().__init__()
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise CfsimError(f"There is no render mode {render_mode!r}. Choose ansi or human.")
        self.render_mode = render_mode
        self.game = Game(players, rules=rules)
        self._games_since_seed = -1
        self.possible_agents = [f"player_{seat}" for seat in range(self.game.players)]
        self.action_spaces = {agent: action_space(rules) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=observation_space(rules, self.game.players),
                action_mask=spaces.Box(0, 1, (int(action_space(rules).n),), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, object] | None = None) -> None:
        last = self.game
        self._games_since_seed = 0 if seed is not None else self._games_since_seed + 1
        seed = last.seed if seed is None else seed
        number = self._games_since_seed * last.players  # the first rotation of the next deal
        self.game = Game(last.players, seed=seed, rules=last.rules, number=number)
        self.agents = list(self.possible_agents)
        self._rewarded = np.zeros(last.players)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, object]] = {agent: {} for agent in self.agents}
        self._start_next_turn()

    def observe(self, agent: str) -> dict[str, Array]:
        view = self.game.view(self.possible_agents.index(agent))
        return {"observation": observation(view), "action_mask": action_mask(view).astype(np.int8)}

    def step(self, action: SupportsInt | None) -> None:
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        moves = {action_of(move, self.game.rules): move for move in self.game.moves}
        if action is None or int(action) not in moves:
            raise CfsimError(f"Action {action} is not legal here. Choose from {sorted(moves)}.")
        self._cumulative_rewards[self.agent_selection] = 0.0
        self.game.play(moves[int(action)])
        self._start_next_turn()

    def _start_next_turn(self) -> None:
        totals = np.array(self.game.totals)
        margins = (totals.sum() - len(totals) * totals) / (len(totals) - 1)
        self.rewards = dict(zip(self.agents, (margins - self._rewarded).tolist(), strict=True))
        self._rewarded = margins
        self.agent_selection = self.agents[self.game.seat]
        self.terminations = dict.fromkeys(self.agents, self.game.is_over)
        self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        if self.render_mode != "human":
            return repr(self.game.view())
        print(self.game.view())
        return None

    def close(self) -> None:
        pass
