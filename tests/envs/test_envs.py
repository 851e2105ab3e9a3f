import copy
import pickle
import tomllib

import numpy as np
import pytest
from gymnasium.wrappers import vector
from helpers import ROOT, fast_and_plain
from pettingzoo import test as pettingzoo

import cfsim
from cfsim import extras
from cfsim.envs.observations import action_of, observation


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoos_own_tests():
    pettingzoo.api_test(cfsim.envs.pettingzoo_env(3, "quick"), num_cycles=100)
    pettingzoo.seed_test(lambda: cfsim.envs.pettingzoo_env(rules="quick"), num_cycles=50)


def test_an_observation_and_its_actions_are_laid_out_as_the_docs_say():
    view = cfsim.position(
        rules="quick",
        hand="1-0 3-2",
        played="6-6 6-1 6-2 6-4 6-5",
        ends="1 2 4 5",
        opponents=[3],
        yard=18,
        drew={1: [4]},
        scores=[10, 25],
        round="6-6",
    )
    hand, played, rest = np.split(observation(view), [28, 56])
    assert np.flatnonzero(hand).tolist() == [1, 8]
    assert np.flatnonzero(played).tolist() == [22, 23, 25, 26, 27]
    assert rest.tolist() == [
        *(0, 1, 1, 0, 1, 1, 0),  # open ends
        *(0, 1, 1, 0, 1, 1, 0),  # playable
        *(0, 18),  # toes, and the yard
        *(2, 3),  # tiles in each hand
        *(0, 0, 0, 0, 1, 0, 0),  # lacks
        *(0, 0, 0, 0, 1, 0, 0),  # still lacks
        *(6, 10, 25),  # rounds left, and the scores
    ]
    assert {action_of(move, view.rules) for move in view.moves} == {1 * 7 + 0, 2 * 7 + 3}


def test_rewards_add_up_to_the_margin_and_hidden_tiles_show_nowhere():
    env = cfsim.envs.pettingzoo_env(rules="quick")
    earned = {"player_0": 0, "player_1": 0}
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
        pytest.param(cfsim.Rules(rounds="one"), marks=pytest.mark.slow),
        cfsim.Rules(set=6, rounds="one", round_ends="dead-table", draw="until-fits", hand_size=5),
        cfsim.Rules(set=6, rounds="one", opening="set-aside", drawn_tile="wait"),
    ],
)
@pytest.mark.slow
def test_each_lanes_first_round_is_the_readable_games(rules):
    env = cfsim.envs.vector_env(40, ["rule-card"] * 2, rules)
    opponent = cfsim.find_strategy("rule-card")
    seen, info = env.reset(seed=1)
    games = {}
    for lane, key in enumerate(env._episodes._states[0]["deal_key"][:40].tolist()):
        game = games[lane] = cfsim.Game(3, seed=0, rules=rules)
        game._deal_key, game._rounds, game._openings, game._totals = key, [], [], (0, 0, 0)
        game._deal_round()
    rewards = np.zeros(40)
    ended = np.zeros(40, bool)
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
    env = cfsim.envs.vector_env(300, "random", "quick")

    def run():
        _, info = env.reset(seed=3)
        for _ in range(40):
            seen, _, _, _, info = env.step(info["action_mask"].argmax(axis=1))
        return seen, info["action_mask"]

    seen, mask = run()
    again, _ = run()
    assert np.array_equal(seen, again)
    with pytest.raises(cfsim.CfsimError, match="not legal in environment 0"):
        env.step(mask.argmin(axis=1))


def first_legal(info):
    return info["action_mask"].argmax(axis=1)


def steps(env, info, count):
    found = []
    for _ in range(count):
        *step, info = env.step(first_legal(info))
        found.append(step)
    return found, info


def test_pettingzoos_render_test():
    pettingzoo.render_test(cfsim.envs.pettingzoo_env)


def test_same_step_gives_the_last_observation_and_info_of_a_round():
    env = cfsim.envs.vector_env(8, "greedy", "quick")
    _, info = env.reset(seed=1)
    ended = np.zeros(8, bool)
    while not ended.any():
        _, _, ended, _, info = env.step(first_legal(info))
    assert np.array_equal(info["_final_info"], ended)
    assert not info["final_info"]["action_mask"].any()
    assert [each is not None for each in info["final_obs"]] == list(ended)


def test_next_step_shows_the_end_and_then_ignores_one_action():
    same, later = (
        cfsim.envs.vector_env(1, "greedy", "quick", mode) for mode in ("SameStep", "NextStep")
    )
    _, info = same.reset(seed=1)
    later.reset(seed=1)
    endings = 0
    for _ in range(40):
        actions = first_legal(info)
        seen, reward, ended, _, info = same.step(actions)
        last, its_reward, it_ended, *_ = later.step(actions)
        assert (reward, ended) == (its_reward, it_ended)
        if ended[0]:
            endings += 1
            assert np.array_equal(last[0], info["final_obs"][0])
            last, its_reward, it_ended, *_ = later.step(np.array([0]))
            assert (its_reward, it_ended) == (0, False)
        assert np.array_equal(last, seen)
    assert endings > 2


def test_gymnasiums_wrappers_take_it():
    env = cfsim.envs.vector_env(4, "greedy", "quick", autoreset_mode="NextStep")
    wrapped = vector.RecordEpisodeStatistics(
        vector.NormalizeObservation(vector.FlattenObservation(env))
    )
    steps(wrapped, wrapped.reset(seed=1)[1], 30)
    assert wrapped.episode_count > 4


@pytest.mark.parametrize("mode", ["SameStep", "Disabled"])
def test_a_reset_mask_leaves_the_other_rounds_alone(mode):
    env, twin = (cfsim.envs.vector_env(300, "greedy", "quick", mode) for _ in range(2))
    before, info = env.reset(seed=1)
    twin.reset(seed=1)
    mask = np.arange(300) % 3 == 0
    after, new_info = env.reset(options={"reset_mask": mask})
    assert np.array_equal((after != before).any(axis=1), mask)
    seen, _, ended, _, _ = env.step(first_legal(new_info))
    untouched, _, also_ended, _, _ = twin.step(first_legal(info))
    assert np.array_equal(ended[~mask], also_ended[~mask])
    assert np.array_equal(seen[~mask & ~ended], untouched[~mask & ~ended])


@pytest.mark.parametrize("opponent", ["random", pytest.param("master", marks=pytest.mark.slow)])
def test_a_copy_goes_on_as_the_original_does(opponent):
    env = cfsim.envs.vector_env(20, opponent, "quick")
    _, info = steps(env, env.reset(seed=1)[1], 5)
    copies = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    wanted = steps(env, info, 20)[0]
    for twin in copies:
        np.testing.assert_equal(steps(twin, info, 20)[0], wanted)


def test_a_missing_extra_gets_a_command_that_needs_no_clone(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    with pytest.raises(cfsim.CfsimError, match='-m pip install "gymnasium>='):
        cfsim.envs.vector_env(1)
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    assert all(
        list(modules.values()) == declared[extra] for extra, modules in extras.EXTRAS.items()
    )


def matrix_policy(players, rules, seen=None):
    """A policy with random weights, which uses every number that it is shown."""
    env = cfsim.envs.vector_env(1, f"greedy*{players - 1}", rules)
    shape = *env.single_observation_space.shape, env.single_action_space.n
    weights = np.random.default_rng(1).integers(-9, 10, shape).astype(np.float32)

    def policy(observations, masks):
        if seen is not None:
            seen.append(observations)
        return np.where(masks, observations @ weights, -np.inf).argmax(axis=1)

    return policy


@pytest.mark.parametrize("sees_scores", [False, True])
def test_a_policy_plays_the_same_games_in_batches_as_one_view_at_a_time(sees_scores):
    player = cfsim.envs.as_strategy(matrix_policy(3, "quick"), name="mine", sees_scores=sees_scores)
    fast, plain = fast_and_plain([player, "greedy*2"], 12, seed=1, rules="quick")
    assert fast.rounds.equals(plain.rounds)
    assert (
        fast.to_dict()["strategies"][0] | {"name": "mine", "way": "batch"}
        == (fast.to_dict()["strategies"][0])
    )


def test_a_policy_sees_no_scores_as_in_training_and_always_as_many_rows():
    seen = []
    player = cfsim.envs.as_strategy(matrix_policy(2, "quick", seen))
    game = cfsim.Game(2, seed=1, rules="quick")
    while game.round < 2:
        game.play(player.choose(game.view()))
    assert len({each.shape for each in seen}) == 1
    assert not np.concatenate(seen)[:, -3:].any()


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        (lambda seen, masks: masks.argmin(axis=1), "its mask forbids"),
        (lambda seen, masks: (masks.argmax(axis=1), None), "only the actions"),
        (lambda seen, masks: seen, "one whole number for each row"),
    ],
)
def test_a_policys_wrong_answer_is_named(policy, cause):
    player = cfsim.envs.as_strategy(policy)
    with pytest.raises(cfsim.StrategyError, match=cause):
        cfsim.simulate([player, "greedy"], 4, rules="quick")
    with pytest.raises(cfsim.StrategyError, match=cause):
        cfsim.envs.vector_env(32, player, "quick").reset(seed=1)


def test_a_policy_is_the_same_opponent_as_the_strategy_that_it_copies():
    def last_action(view, move):
        return move.covers * 7 + move.shows

    def policy(observations, masks):
        return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)

    found = []
    for opponent in last_action, cfsim.envs.as_strategy(policy):
        env = cfsim.envs.vector_env(300, [opponent, opponent], "quick")
        found.append(steps(env, env.reset(seed=1)[1], 12)[0])
    np.testing.assert_equal(*found)


class Counting:
    """It has memory, and reads the round's history."""

    def __init__(self):
        self.turns = 0

    def choose(self, view):
        self.turns += 1
        assert self.turns <= len(view.events)  # so it is made afresh for each episode
        return view.moves[self.turns % len(view.moves)]


def test_a_class_with_memory_is_an_opponent_too():
    env = cfsim.envs.vector_env(6, Counting, "quick")
    _, info = steps(env, env.reset(seed=1)[1], 3)
    twin = pickle.loads(pickle.dumps(env))
    found, _ = steps(env, info, 30)
    np.testing.assert_equal(steps(twin, info, 30)[0], found)
    assert all(env.observation_space.contains(seen) for seen, *_ in found)
    assert any(rewards[ended].any() for _, rewards, ended, _ in found)
    assert not any(rewards[~ended].any() for _, rewards, ended, _ in found)


@pytest.mark.slow
def test_episodes_pay_alike_on_the_engine_and_on_the_readable_game():
    class InPython:
        def choose(self, view):
            self.latest = view
            return view.moves[0]

    means = []
    for opponent in "greedy", InPython:
        env = cfsim.envs.vector_env(200, opponent, "quick")
        found, _ = steps(env, env.reset(seed=1)[1], 100)
        paid = np.concatenate([rewards[ended] for _, rewards, ended, _ in found])
        means.append((paid.mean(), paid.std() / len(paid) ** 0.5))
    (fast, error), (plain, _) = means
    assert abs(fast - plain) < 4 * error


def test_a_policy_that_is_seated_bare_is_sent_to_as_strategy():
    def first_legal(observations, action_masks):
        return action_masks.argmax(axis=1)

    with pytest.raises(cfsim.CfsimError, match=r"as_strategy\(first_legal\)"):
        cfsim.simulate([first_legal, "greedy"], 2)


def test_a_policy_at_a_table_of_another_size_is_told_so():
    heads_up = np.zeros(cfsim.envs.vector_env(1, "greedy").single_observation_space.shape)

    def linear(observations, action_masks):
        return (action_masks + (observations @ heads_up)[:, None]).argmax(axis=1)

    with pytest.raises(cfsim.CfsimError, match="the number of players that it was trained on"):
        cfsim.simulate([cfsim.envs.as_strategy(linear), "greedy", "greedy"], 3)


@pytest.mark.slow
def test_the_action_spaces_sample_from_our_masks():
    env = cfsim.envs.vector_env(8, "greedy")
    _, info = env.reset(seed=5)
    masks = info["action_mask"]
    assert masks.dtype == bool
    env.action_space.seed(1)
    env.single_action_space.seed(1)
    for given in masks, tuple(masks), tuple(masks.astype(np.int8)):
        assert masks[np.arange(8), env.action_space.sample(mask=given)].all()
        assert masks[0, env.single_action_space.sample(mask=given[0])]


@pytest.mark.parametrize("seed", [5, np.int64(5)])
def test_the_seed_of_a_reset_is_reported(seed):
    env = cfsim.envs.vector_env(8, "greedy")
    env.reset(seed=seed)
    env.reset()
    assert env.np_random_seed == 5
