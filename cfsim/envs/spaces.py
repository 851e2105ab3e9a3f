"""The Gymnasium spaces of observations and actions."""

import numpy as np
from gymnasium import spaces

from cfsim.envs.observations import action_count, observation_limits
from cfsim.game.rules import Rules


def observation_space(rules: Rules, players: int) -> spaces.Box:
    return spaces.Box(0, observation_limits(rules, players), dtype=np.float32)


def action_space(rules: Rules) -> "spaces.Discrete[np.int64]":
    return spaces.Discrete(action_count(rules))
