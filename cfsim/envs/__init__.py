"""Reinforcement-learning environments. They need the `envs` extra. See docs/training.md."""

from __future__ import annotations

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


def __dir__() -> list[str]:
    return __all__


def pettingzoo_env(
    players: int = 2, rules: RulesLike = None, render_mode: str | None = "ansi"
) -> TurnBasedEnv:
    """Make a PettingZoo environment, in which agents take turns in every seat of a whole game.

    At the end of each round, every agent is rewarded with its margin: the others' mean points minus
    its own. Actions and observations are as in `vector_env`, but include the scores.

    Parameters
    ----------
    players : int, default 2
        The number of agents, which are named "player_0", "player_1" and so on.
    rules : Rules, str, dict or path, optional
        House rules, in any form that `find_rules` takes. The default is the standard game.
    render_mode : {"ansi", "human"} or None, default "ansi"
        With "human", each position is printed. Otherwise ``render()`` returns it as text.

    Returns
    -------
    pettingzoo.AECEnv
        Its observations are dicts with an "observation" and an "action_mask". Its ``game``
        attribute is the `cfsim.Game` in play.

    Examples
    --------
    >>> env = cfsim.envs.pettingzoo_env(players=2)
    >>> env.reset(seed=1)
    >>> observation, reward, terminated, truncated, info = env.last()
    >>> env.step(observation["action_mask"].argmax())
    >>> len(env.game.view().played)
    2
    """
    require_extra("envs", "This environment", only="pettingzoo")
    from cfsim.envs.turn_based import TurnBasedEnv

    return TurnBasedEnv(players, find_rules(rules), render_mode)


def vector_env(
    count: int,
    opponents: Strategies = "expert",
    rules: RulesLike = None,
    autoreset_mode: AutoresetMode | str = "SameStep",
) -> VectorisedEnv:
    """Make a Gymnasium vector environment, in which one learner plays many rounds at once.

    An episode is one round, and each step is a turn with more than one legal move. The last step is
    rewarded with the margin: the opponents' mean points minus the learner's.

    Parameters
    ----------
    count : int
        The number of parallel environments.
    opponents : str, Strategy or list, default "expert"
        A strategy for each other seat, such as "expert*3" for a table of four.
    rules : Rules, str, dict or path, optional
        House rules, in any form that `find_rules` takes. The default is the standard game.
    autoreset_mode : {"SameStep", "NextStep", "Disabled"} or AutoresetMode, default "SameStep"
        When a finished round is dealt again: in the same step, in the next step, or only by
        ``reset(options={"reset_mask": ...})``. Gymnasium's observation wrappers need "NextStep".

    Returns
    -------
    gymnasium.vector.VectorEnv
        The legal actions are in ``info["action_mask"]``, a bool array with a row for each
        environment.

    Notes
    -----
    With K numbers in the set (ten for double-nine), an action is ``covers * K + shows``: the number
    that the tile is played on, and the number that it leaves open.

    An observation is a float32 array. In order, it holds a flag for each tile in the hand; a flag
    for each tile on the table; the open ends that show each number; a flag for each playable
    number; the toes left and the yard's size; the size of each hand; `View.lacks` and
    `View.still_lacks` for each opponent and number; the rounds left; and each score. Tiles run 0-0,
    1-0, 1-1, 2-0 and so on, and seats start with the learner's. Here the rounds left and the scores
    are always 0.

    Examples
    --------
    >>> env = cfsim.envs.vector_env(4, opponents="greedy")
    >>> observations, info = env.reset(seed=1)
    >>> actions = env.action_space.sample(mask=info["action_mask"])
    >>> observations, rewards, terminated, truncated, info = env.step(actions)
    >>> observations.shape
    (4, 157)
    """
    require_extra("envs", "This environment", only="gymnasium")
    from cfsim.envs.vectorised import VectorisedEnv

    return VectorisedEnv(count, opponents, find_rules(rules), autoreset_mode)


def as_strategy(
    policy: LearnersPolicy, *, name: str | None = None, sees_scores: bool = False
) -> Strategy:
    """Turn a trained policy into a strategy, which can play wherever any other can.

    Parameters
    ----------
    policy : callable
        A function ``(observations, action_masks)`` that returns an action for each row, in the
        encoding of `vector_env`. It must be deterministic. Every call has 384 rows, some of which
        may be repeats.
    name : str, optional
        The strategy's name in results. By default it is the function's.
    sees_scores : bool, default False
        Whether observations include the scores and the rounds left, as in `pettingzoo_env`.
        Otherwise those are 0, as in `vector_env`.

    Returns
    -------
    Strategy
        The policy as a strategy.

    Examples
    --------
    >>> def first_legal(observations, action_masks):
    ...     return action_masks.argmax(axis=1)
    >>> learner = cfsim.envs.as_strategy(first_legal)
    >>> learner.choose(cfsim.position(hand="9-4 6-6 3-0", ends="6 4 4 0"))
    3-0 on 0
    """
    from cfsim.envs.policies import PolicyStrategy

    return PolicyStrategy(policy, name, sees_scores)
