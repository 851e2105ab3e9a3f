"""The Gymnasium spaces of observations and actions."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from cfsim.arrays import Array
from cfsim.envs.observations import action_count, observation_limits
from cfsim.game.rules import Rules


def observation_space(rules: Rules, players: int) -> spaces.Box:
    return spaces.Box(0, observation_limits(rules, players), dtype=np.float32)


def action_space(rules: Rules) -> "spaces.Discrete[np.int64]":
    return spaces.Discrete(action_count(rules))


# A vector environment's masks are bool, so that `~mask` and `values[mask]` mean what they seem to.
# Gymnasium's own spaces sample only from int8 masks, and want a batch of them as a tuple.


class MaskedAction(spaces.Discrete):
    """One environment's actions. `sample` also takes a row of `info["action_mask"]`."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return super().sample(None if mask is None else _as_int8(mask), probability)


class MaskedActions(spaces.MultiDiscrete):
    """An action for each environment. `sample` also takes `info["action_mask"]` as it is."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return super().sample(None if mask is None else tuple(_as_int8(mask)), probability)


def _as_int8(mask: ArrayLike) -> Array:
    given = np.asarray(mask)
    return given.astype(np.int8) if given.dtype == bool else given
