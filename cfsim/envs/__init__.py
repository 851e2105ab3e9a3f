"""Environments for your own learner. They need the `envs` extra. See docs/training.md."""

from typing import TYPE_CHECKING

from cfsim.extras import require_extra
from cfsim.game.presets import RulesLike, find_rules

if TYPE_CHECKING:
    from gymnasium.vector import AutoresetMode

    from cfsim.envs.policies import LearnersPolicy
    from cfsim.envs.turn_based import TurnBasedEnv
    from cfsim.envs.vectorised import VectorisedEnv
    from cfsim.strategies.interface.strategy import Strategy
    from cfsim.strategies.lookup.finder import Strategies

__all__ = ["as_strategy", "pettingzoo_env", "vector_env"]


def pettingzoo_env(
    players: int = 2, rules: RulesLike = None, render_mode: str | None = "ansi"
) -> "TurnBasedEnv":
    """A PettingZoo AEC environment with action masks. An episode is a whole game."""
    require_extra("envs", "This environment", only="pettingzoo")
    from cfsim.envs.turn_based import TurnBasedEnv

    return TurnBasedEnv(players, find_rules(rules), render_mode)


def vector_env(
    count: int,
    opponents: "Strategies" = "expert",
    rules: RulesLike = None,
    autoreset_mode: "AutoresetMode | str" = "SameStep",
) -> "VectorisedEnv":
    """A Gymnasium `VectorEnv`, with any strategies as `opponents` in the other seats.

    An episode is one round, and every step is a real choice. `info["action_mask"]` has the moves.
    `autoreset_mode` is "SameStep", "NextStep" or "Disabled", or Gymnasium's `AutoresetMode`.
    """
    require_extra("envs", "This environment", only="gymnasium")
    from cfsim.envs.vectorised import VectorisedEnv

    return VectorisedEnv(count, opponents, find_rules(rules), autoreset_mode)


def as_strategy(
    policy: "LearnersPolicy", *, name: str | None = None, sees_scores: bool = False
) -> "Strategy":
    """Make a strategy of `policy(observations, action_masks) -> actions`, which answers in batches.

    It sees what `vector_env` shows, with zeros for the scores and the rounds left. With
    `sees_scores` it sees those too, as `pettingzoo_env` shows them.
    """
    from cfsim.envs.policies import PolicyStrategy

    return PolicyStrategy(policy, name, sees_scores)
