"""A stock learner on cfsim's vector environment: sb3-contrib's MaskablePPO against doubles-first.

pip install ".[envs]" sb3-contrib
python scripts/train_ppo.py [--steps 1000000]
"""

import argparse
from typing import Any

import numpy as np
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


def margin(model: Any, rounds: int = 4096) -> str:
    """Over each environment's first round, on deals that it has not trained on."""
    env = cfsim.envs.vector_env(rounds, OPPONENT)
    (observations, info) = env.reset(seed=2)
    margins = np.full(rounds, np.nan)
    while np.isnan(margins).any():
        actions, _ = model.predict(
            observations, action_masks=info["action_mask"], deterministic=True
        )
        observations, rewards, ended, _, info = env.step(actions)
        margins = np.where(ended & np.isnan(margins), rewards, margins)
    return f"{margins.mean():+.1f} ± {1.96 * margins.std() / rounds**0.5:.1f} points a round"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_000_000)
    steps = parser.parse_args().steps
    env = ForStableBaselines(cfsim.envs.vector_env(1024, OPPONENT))
    settings = {"n_steps": 24, "batch_size": 1024, "n_epochs": 2, "learning_rate": 2e-3, "gamma": 1}
    model = MaskablePPO("MlpPolicy", env, seed=1, gae_lambda=0.9, **settings)
    print(f"before: {margin(model)}")
    for _ in range(4):
        model.learn(steps // 4, reset_num_timesteps=False)
        print(f"after {model.num_timesteps:,} steps: {margin(model)}", flush=True)


if __name__ == "__main__":
    main()
