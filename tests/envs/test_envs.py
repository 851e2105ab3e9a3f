import numpy as np
import pytest
from pettingzoo import test as pettingzoo

import cfsim
from cfsim.envs.observations import action_of, observation


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoos_own_tests():
    pettingzoo.api_test(cfsim.envs.pettingzoo_env(3, "quick"), num_cycles=100)
    pettingzoo.seed_test(lambda: cfsim.envs.pettingzoo_env(rules="quick"), num_cycles=50)


def test_rewards_add_up_to_the_margin_and_hidden_tiles_show_nowhere():
    env, earned = cfsim.envs.pettingzoo_env(rules="quick"), {"player_0": 0, "player_1": 0}
    env.reset(seed=1)
    assert np.array_equal(
        env.last()[0]["observation"], observation(cfsim.redeal(env.game.view(), 5).view())
    )
    with pytest.raises(cfsim.CfsimError, match="not legal"):
        env.step(int(env.last()[0]["action_mask"].argmin()))
    for agent in env.agent_iter():
        seen, reward, is_over, _, _ = env.last()
        earned[agent] += reward
        env.step(None if is_over else int(seen["action_mask"].argmax()))
    assert earned["player_0"] == env.game.totals[1] - env.game.totals[0] == -earned["player_1"]


@pytest.mark.parametrize(
    "rules",
    [
        cfsim.Rules(rounds="one"),
        cfsim.Rules(set=6, rounds="one", round_ends="dead-table", draw="until-fits", hand_size=5),
        cfsim.Rules(set=6, rounds="one", opening="set-aside", drawn_tile="wait"),
    ],
)
def test_each_lanes_first_round_is_the_readable_games(rules):
    env, opponent = (
        cfsim.envs.vector_env(40, ["rule-card"] * 2, rules),
        cfsim.find_strategy("rule-card"),
    )
    seen, info = env.reset(seed=1)
    games = {}
    for lane, key in enumerate(env._episodes._states[0]["deal_key"][:40].tolist()):
        game = games[lane] = cfsim.Game(3, seed=0, rules=rules)
        game._deal_key, game._rounds, game._openings, game._totals = key, [], [], (0, 0, 0)
        game._deal_round()
    rewards, ended = np.zeros(40), np.zeros(40, bool)
    while games:
        actions = info["action_mask"].argmax(axis=1)
        for lane, game in list(games.items()):
            while not game.is_over and (game.seat or len(game.moves) == 1):
                game.play(opponent.choose(game.view()))
            assert ended[lane] == game.is_over
            if game.is_over:
                assert rewards[lane] == sum(game.totals[1:]) / 2 - games.pop(lane).totals[0]
                continue
            moves = {action_of(move, rules): move for move in game.moves}
            assert np.array_equal(seen[lane], observation(game.view()))
            assert set(np.flatnonzero(info["action_mask"][lane])) == set(moves)
            game.play(moves[actions[lane]])
        seen, rewards, ended, _, info = env.step(actions)
        assert env.observation_space.contains(seen)


def test_a_seed_repeats_and_an_illegal_action_is_refused():
    env = cfsim.envs.vector_env(300, "random")

    def run():
        _, info = env.reset(seed=3)
        for _ in range(40):
            seen, _, _, _, info = env.step(info["action_mask"].argmax(axis=1))
        return seen, info["action_mask"]

    (seen, mask), (again, _) = run(), run()
    assert np.array_equal(seen, again)
    with pytest.raises(cfsim.CfsimError, match="not legal in environment 0"):
        env.step(mask.argmin(axis=1))
