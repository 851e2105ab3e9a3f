"""The engine as a Gymnasium vector environment."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from cfsim.arrays import Array
from cfsim.engine.episodes import WAIT, Episodes
from cfsim.envs.observations import action_count
from cfsim.envs.readable_episodes import ReadableEpisodes
from cfsim.envs.spaces import MaskedAction, MaskedActions, observation_space
from cfsim.errors import CfsimError
from cfsim.files.values import whole_number
from cfsim.game.rules import Rules
from cfsim.strategies.interface.base import stop_programs
from cfsim.strategies.interface.failures import naming_failures
from cfsim.strategies.lookup.finder import Strategies, find_strategies

MOST_ENVIRONMENTS = 2**17


class VectorisedEnv(VectorEnv):
    """Many episodes at once. Each is a round, whose end rewards the learner's margin.

    The engine deals a new round as soon as one ends. Under the modes that reset later, that lane
    then waits, and shows the old round's last observation.
    """

    def __init__(
        self, count: int, opponents: Strategies, rules: Rules, autoreset_mode: AutoresetMode | str
    ) -> None:
        self.num_envs = whole_number(count, "The number of environments", 1, MOST_ENVIRONMENTS)
        self.autoreset_mode = _mode_of(autoreset_mode)
        self.metadata = {"autoreset_mode": self.autoreset_mode}
        self._rules = rules
        self._opponents = find_strategies(opponents)
        players = len(self._opponents) + 1
        rules.tiles_dealt(players)  # raises if the set is too small for the table
        self.single_observation_space = observation_space(rules, players)
        self.single_action_space = MaskedAction(action_count(rules))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = MaskedActions(np.full(self.num_envs, action_count(rules)))
        self._episodes = self._new_episodes()
        self._waiting = np.zeros(self.num_envs, bool)  # ended, and not yet reset
        self._has_begun = False

    def _new_episodes(self) -> Episodes | ReadableEpisodes:
        size = int(np.prod(self.single_observation_space.shape or ()))
        ways = [each.way(self._rules, len(self._opponents) + 1) for each in self._opponents]
        policies = [way.policy for way in ways if way.policy and not way.policy.needs_whole_rounds]
        if len(policies) < len(ways):
            return ReadableEpisodes(self._rules, self._opponents, self.num_envs, size)
        answerers = [way.answerer() for way in ways]
        return Episodes(self._rules, policies, answerers, self.num_envs, size)

    def close_extras(self, **_: object) -> None:
        stop_programs(self._opponents)

    def _naming_failures(self) -> AbstractContextManager[None]:
        return naming_failures([None, *self._opponents], "in an environment")

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_episodes": self._episodes.saved()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._episodes = self._new_episodes()
        self._episodes.restore(state["_episodes"])

    def reset(
        self, *, seed: int | None = None, options: Mapping[str, ArrayLike] | None = None
    ) -> tuple[Array, dict[str, Array]]:
        """Deal new rounds in all environments, or only in `options["reset_mask"]`."""
        chosen = self._reset_mask(options)
        if seed is not None:
            # `VectorEnv.reset` does the same, but refuses numpy's ints.
            self._np_random = np.random.default_rng(seed)
            self._np_random_seed = seed
        chosen = chosen | (not self._has_begun)
        needs_key = seed is not None or chosen.all()
        key = int(self.np_random.integers(2**63)) if needs_key else None
        with self._naming_failures():
            self._episodes.deal_afresh(chosen, key)
        self._has_begun = True
        self._waiting &= ~chosen
        return self._observations(), {"action_mask": self.action_masks()}

    def _reset_mask(self, options: Mapping[str, ArrayLike] | None) -> Array:
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise CfsimError(f"reset_mask must be an array of {self.num_envs} booleans.")
        return chosen

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        if self.autoreset_mode == AutoresetMode.DISABLED and self._waiting.any():
            raise CfsimError(
                f"The round in environment {self._waiting.argmax()} is over. "
                'First call reset(options={"reset_mask": terminated}).'
            )
        episodes = self._episodes
        with self._naming_failures():
            episodes.step(np.where(self._waiting, WAIT, self._checked(actions)))
        ended = episodes.ended.copy()
        info: dict[str, Any] = {"action_mask": self.action_masks()}
        if self.autoreset_mode == AutoresetMode.SAME_STEP:
            info |= self._about_endings(ended)
        else:
            self._waiting = ended.copy()
        return self._observations(), episodes.rewards.copy(), ended, np.zeros_like(ended), info

    def _checked(self, actions: ArrayLike) -> Array:
        given = np.asarray(actions)
        if given.shape != (self.num_envs,) or given.dtype.kind not in "iu":
            raise CfsimError(f"Give {self.num_envs} whole numbers, an action for each environment.")
        masks = self._episodes.masks
        known = given.astype(np.int64).clip(0, masks.shape[1] - 1)
        is_legal = self._waiting | (masks[np.arange(self.num_envs), known] & (known == given))
        if not is_legal.all():
            where = int(is_legal.argmin())
            raise CfsimError(
                f"Action {given[where]} is not legal in environment {where}. Choose from the "
                'info["action_mask"] of the latest reset() or step().'
            )
        return np.asarray(known)

    def _about_endings(self, ended: Array) -> dict[str, Array | dict[str, Array]]:
        final = np.full(self.num_envs, None)
        last_seen = self._episodes.final_observations[ended]
        for k, last in zip(np.flatnonzero(ended), last_seen, strict=True):
            final[k] = last
        no_moves = {"action_mask": np.zeros_like(self._episodes.masks), "_action_mask": ended}
        return {
            "final_obs": final,
            "_final_obs": ended,
            "final_info": no_moves,
            "_final_info": ended,
        }

    def _observations(self) -> Array:
        observations = self._episodes.observations.copy()
        observations[self._waiting] = self._episodes.final_observations[self._waiting]
        return observations

    def action_masks(self) -> Array:
        return self._episodes.masks.copy()


def _mode_of(given: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(given)
    except ValueError:
        modes = ", ".join(mode.value for mode in AutoresetMode)
        raise CfsimError(f"There is no autoreset_mode {given!r}. Choose from {modes}.") from None
