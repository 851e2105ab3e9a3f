"""The engine as a Gymnasium vector environment."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from cfsim.arrays import Array
from cfsim.engine.episodes import Episodes
from cfsim.envs.observations import action_space, observation_space
from cfsim.errors import CfsimError
from cfsim.files.values import whole_number
from cfsim.game.rules import Rules
from cfsim.strategies.lookup import Strategies, compiled_ways, find_strategies

MOST_ENVIRONMENTS = 2**17


class VectorisedEnv(VectorEnv):
    """A round that ends is dealt afresh in the same step, and rewards the learner's margin."""

    def __init__(self, count: int, opponents: Strategies, rules: Rules) -> None:
        self.num_envs = whole_number(count, "The number of environments", 1, MOST_ENVIRONMENTS)
        self.metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}
        players = len(seated := find_strategies(opponents)) + 1
        rules.tiles_dealt(players)
        self.single_observation_space = observation_space(rules, players)
        self.single_action_space = action_space(rules)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        policies, answerers = compiled_ways(seated, rules, players)
        (size,) = self.single_observation_space.shape
        self._episodes = Episodes(rules, policies, answerers, self.num_envs, size)
        self._each = np.arange(self.num_envs)

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self._episodes.reset(int(self.np_random.integers(2**63)))
        return self._episodes.observations.copy(), {"action_mask": self.action_masks()}

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        episodes, given = self._episodes, np.asarray(actions)
        if given.shape != (self.num_envs,) or given.dtype.kind not in "iu":
            raise CfsimError(f"Give {self.num_envs} whole numbers, an action for each environment.")
        known = given.astype(np.int64).clip(0, episodes.masks.shape[1] - 1)
        if not (is_legal := episodes.masks[self._each, known] & (known == given)).all():
            where = int(is_legal.argmin())
            raise CfsimError(
                f"Action {given[where]} is not legal in environment {where}. Choose from the "
                'info["action_mask"] of the latest reset() or step().'
            )
        episodes.step(known)
        ended, final = episodes.ended.copy(), np.full(self.num_envs, None)
        for k, last in zip(np.flatnonzero(ended), episodes.final_observations[ended], strict=True):
            final[k] = last
        info = {"action_mask": self.action_masks(), "final_obs": final, "_final_obs": ended}
        return (
            episodes.observations.copy(),
            episodes.rewards.copy(),
            ended,
            np.zeros_like(ended),
            info,
        )

    def action_masks(self) -> Array:
        return self._episodes.masks.copy()
