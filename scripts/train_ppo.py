"""A stock learner on cfsim's vector environment: sb3-contrib's MaskablePPO against doubles-first.

pip install ".[envs]" sb3-contrib
python scripts/train_ppo.py [--steps 1000000]
"""

import argparse
from typing import Any

from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnv

import cfsim

OPPONENT = "doubles-first"
POINTS_TO_A_REWARD = 30


class ForStableBaselines(VecEnv):
    """Stable Baselines has a vector interface of its own."""

    def __init__(self, env: Any) -> None:
        self._env = env
        self._actions = None
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> Any:
        return self._env.reset(seed=1)[0]

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        observations, rewards, ended, _, _ = self._env.step(self._actions)
        return observations, rewards / POINTS_TO_A_REWARD, ended, [{} for _ in ended]

    def env_method(self, name: str, *_: Any, **__: Any) -> Any:
        return getattr(self._env, name)()

    def get_attr(self, name: str, indices: Any = None) -> Any:
        return [getattr(self._env, name)] * self.num_envs

    def set_attr(self, name: str, value: Any, indices: Any = None) -> None:
        setattr(self._env, name, value)

    def env_is_wrapped(self, *_: Any, **__: Any) -> list[bool]:
        return [False] * self.num_envs

    def close(self) -> None:
        self._env.close()


def as_player(model: MaskablePPO) -> cfsim.Strategy:
    def ppo(observations: Any, masks: Any) -> Any:
        actions, _ = model.predict(observations, action_masks=masks, deterministic=True)
        return actions

    return cfsim.envs.as_strategy(ppo)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_000_000)
    steps = parser.parse_args().steps
    env = ForStableBaselines(cfsim.envs.vector_env(1024, OPPONENT))
    settings = {"n_steps": 24, "batch_size": 1024, "n_epochs": 2, "learning_rate": 2e-3, "gamma": 1}
    model = MaskablePPO("MlpPolicy", env, seed=1, gae_lambda=0.9, **settings)
    model.learn(steps)
    print(cfsim.compare(as_player(model), OPPONENT, seed=2, threads=1))


if __name__ == "__main__":
    main()
