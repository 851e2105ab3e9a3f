"""All that we ship plays at the smallest and the largest tables, on each instruction set."""

import os
import subprocess
import sys

import pytest
from helpers import ROOT
from measuring import OLDER_CPUS, as_cpu

import cfsim
from cfsim.simd.target import cpu_has

CORNERS = {
    "smallest": (2, cfsim.Rules(set=6, hand_size=3, rounds="one")),
    "largest": (12, cfsim.Rules(set=18, hand_size=15, rounds="one")),
}


def play_everything(corner):
    players, rules = CORNERS[corner]
    compiled = ["expert", "table-card", "level:n=3", ROOT / "results" / "points-4.toml"]
    for name in compiled:
        result = cfsim.simulate([name, f"greedy*{players - 1}"], players, seed=1, rules=rules)
        assert result.to_dict()["strategies"][0]["way"] == "vector", name
    game = cfsim.Game(players, seed=1, rules=rules)
    for name in "champion:samples=8", "grandmaster:samples=8", "clairvoyant:samples=8":
        assert cfsim.find_strategy(name).player_at(game)(game.view()) in game.moves
    assert cfsim.advise(game.view(), samples=32).moves
    env = cfsim.envs.vector_env(4, f"expert*{players - 1}", rules=rules)
    env.reset(seed=1)
    env.step(env.action_masks().argmax(axis=1))


@pytest.mark.slow
@pytest.mark.parametrize("cpu", ["this", *OLDER_CPUS])
def test_everything_plays_in_every_corner(cpu):
    if cpu != "this" and not cpu_has(OLDER_CPUS[cpu][2]):
        pytest.skip("this CPU is no newer")
    settings = os.environ | ({} if cpu == "this" else as_cpu(cpu))
    settings["PYTHONPATH"] = os.pathsep.join(sys.path)
    subprocess.run([sys.executable, __file__], env=settings, check=True)


if __name__ == "__main__":
    for each in CORNERS:
        play_everything(each)
