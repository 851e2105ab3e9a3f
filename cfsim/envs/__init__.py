"""Environments for your own learner. They need the `envs` extra. See docs/training.md."""

from importlib.util import find_spec
from typing import Any

from cfsim.errors import CfsimError
from cfsim.game.presets import RulesLike, find_rules

__all__ = ["pettingzoo_env", "vector_env"]


def pettingzoo_env(players: int = 2, rules: RulesLike = None) -> Any:
    """A PettingZoo AEC environment with action masks. An episode is a whole game."""
    _require("pettingzoo")
    from cfsim.envs.turn_based import TurnBasedEnv

    return TurnBasedEnv(players, find_rules(rules))


def vector_env(count: int, opponents: Any = "expert", rules: RulesLike = None) -> Any:
    """A Gymnasium `VectorEnv` on the engine, against compiled `opponents` in the other seats.

    An episode is one round, and every step is a real choice. `info["action_mask"]` has the moves.
    """
    _require("gymnasium")
    from cfsim.envs.vectorised import VectorisedEnv

    return VectorisedEnv(count, opponents, find_rules(rules))


def _require(library: str) -> None:
    if not find_spec(library):
        raise CfsimError(f'This needs {library}. In the clone, run: pip install ".[envs]"')
