"""One contract for every built-in, and what the strong ones must achieve."""

from collections import Counter

import pytest
from helpers import fast_and_plain, seeds, tables, views
from hypothesis import given, settings
from scipy import stats

import cfsim
from cfsim.features import FEATURES
from cfsim.game.game import rounds_of
from cfsim.strategies.builtin.catalogue import built_ins

QUICK = [name for name, each in built_ins().items() if not each.searches]
CORE = ["random", "greedy", "doubles-first", "block-with-chickie", "rule-card"]
OTHERS = [name for name in QUICK if name not in CORE]
WITHOUT_NETWORK = [name for name in QUICK if name != "master"]
SHORT = cfsim.Rules(rounds="one")


def slow(*values):
    return [pytest.param(value, marks=pytest.mark.slow) for value in values]


@pytest.mark.parametrize("name", [*CORE, *slow(*OTHERS), "block-with-chickie:keep=1:threshold=2"])
def test_compiled_and_plain_python_play_alike(name):
    rules = None if name == "chase-leader" else SHORT  # it reads the scores
    games = 3 if rules is None else 24
    fast, plain = fast_and_plain([name, "greedy*2"], games, seed=2, rules=rules)
    assert fast.to_dict()["strategies"][0]["way"] == "vector"
    assert fast.rounds.equals(plain.rounds)


@pytest.mark.parametrize(
    "name", [*WITHOUT_NETWORK, *slow("master", "champion:samples=32", "grandmaster:samples=12")]
)
def test_legal_reproducible_and_blind_to_hidden_tiles(name):
    strategy = cfsim.find_strategy(name)
    for view in views(4, 3):
        assert (move := strategy.choose(view)) in view.moves
        game = cfsim.redeal(view, 1)
        other = cfsim.redeal(view, 1)
        other._rounds = rounds_of(cfsim.redeal(view, 2))
        assert rounds_of(game)[-1].dealt != other._round.dealt
        assert strategy.choose(game.view()) == strategy.choose(other.view())
        assert strategy.choose(view) == move
    assert strategy.description


def choice(name, hand, ends, opponents=5):
    view = cfsim.position(hand=hand, ends=ends, opponents=[opponents])
    return str(cfsim.find_strategy(name).choose(view))


@pytest.mark.parametrize(
    ("name", "hand", "opponents", "expected"),
    [
        ("greedy", "9-4 6-6 0-0", 5, "0-0 on 0"),
        ("greedy", "8-4 6-6", 5, "8-4 on 4"),
        ("greedy", "6-4 1-0", 5, "6-4 on 6"),
        ("Dump Doubles_Early", "9-6 4-4 6-6", 5, "6-6 on 6"),
        ("block-with-chickie", "1-0 6-6", 2, "1-0 on 0"),
        ("block-with-chickie", "9-6 4-4", 1, "4-4 on 4"),
        ("block-with-chickie", "4-4 6-6 9-8", 5, "6-6 on 6"),
        ("block-with-chickie:threshold=2", "9-6 4-4", 2, "4-4 on 4"),
        ("block-with-chickie:keep=1", "9-6 4-4", 5, "9-6 on 6"),
        ("block-with-chickie:keep=1", "9-6 4-4 1-1", 5, "4-4 on 4"),
        ("block-with-chickie:keep=1:release=2", "9-6 4-4", 5, "4-4 on 4"),
        ("block-with-chickie:keep=1:release=2", "9-6 4-4 8-7", 5, "9-6 on 6"),
        ("block-with-chickie:keep=2", "9-6 0-0", 5, "0-0 on 0"),
        ("rule-card", "9-6 4-2 2-2", 5, "4-2 on 4"),
    ],
)
def test_definitions(name, hand, opponents, expected):
    assert choice(name, hand, "6 4 4 0", opponents) == expected


@pytest.mark.slow
def test_random_is_uniform_over_tiles_and_ends():
    random = cfsim.find_strategy("random")
    positions = (
        cfsim.position(hand="6-4 6-1 0-0", ends="6 4 0", seed=seed) for seed in range(1200)
    )
    counts = Counter(map(random.choose, positions))
    assert len(counts) == 4
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.parametrize(
    ("move", "expected"),
    [
        ("6-4 on 6", {"cost": 10, "double": 0, "held": 2, "covered_held": 0, "variety": -1}),
        ("6-4 on 6", {"opens": 0, "repeats_end": 1, "closes": 1, "urgent_cost": 40}),
        ("4-0 on 0", {"blank": 1, "shows_own_double": 8, "covers_unseen_double": 50}),
        ("4-0 on 4", {"held": 0, "covered_held": 2, "frees_own_double": -8}),
        ("4-4 on 4", {"double_cost": 8, "toes_held": 2, "urgent_double": 4, "double_danger": 0}),
    ],
)
def test_features_worked_by_hand(move, expected):
    view = cfsim.position(hand="6-4 4-0 4-4 9-8", ends="6 4 0", opponents=[3])
    (move,) = [each for each in view.moves if str(each) == move]
    assert {name: FEATURES[name](view, move) for name in expected} == expected


def test_every_feature_is_a_whole_number_that_tells_some_moves_apart():
    sample = views(250, every=1) + views(250, 4, every=1)
    for name, feature in FEATURES.items():
        values = [{feature(view, move) for move in view.moves} for view in sample]
        assert all(type(value) is int for each in values for value in each), name
        assert any(len(each) > 1 for each in values), name


def first(table, games, **options):
    return cfsim.simulate(table, games, seed=77, **options).summary().iloc[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "least"),
    [
        ("expert,doubles-first", 0.96),
        ("expert,greedy", 0.96),
        ("expert,doubles-first*3", 0.56),
        ("easy,random", 0.65),
        ("medium,easy", 0.65),
        ("hard,medium", 0.65),
        ("rule-card,doubles-first", 0.7),
        ("rule-card,doubles-first*3", 0.33),
        ("table-card,rule-card", 0.6),
        ("table-card,doubles-first*3", 0.405),
    ],
)
def test_strength(table, least):
    assert first(table, 20_000).win_rate_low > least


@pytest.mark.slow
def test_champion_beats_a_habit_by_more_than_expert_does_on_any_threads():
    table = "champion:samples=64,doubles-first"
    one, two = (cfsim.simulate(table, 12, seed=77, threads=threads) for threads in (1, 2))
    assert one.games.equals(two.games)
    assert one.summary().margin_low.iloc[0] > first("expert,doubles-first", 2000).margin_high


@pytest.mark.slow
@settings(max_examples=12)
@given(tables([9], 4), seeds)
def test_the_strong_players_are_legal_under_any_rules(table, seed):
    players, rules = table
    seated = ["champion:samples=4", "grandmaster:samples=3", "clairvoyant:samples=4", "master"][
        :players
    ]
    result = cfsim.simulate(seated, players, seed=seed, rules=rules.replace(rounds="one"))
    assert result.games.win.sum() == pytest.approx(players)


def test_clairvoyant_is_marked_and_lends_its_eyes_to_nobody():
    clairvoyant = cfsim.find_strategy("clairvoyant")
    assert clairvoyant.label == "clairvoyant (cheat)"

    class Borrower:
        def choose(self, view):
            return clairvoyant.choose(view)

    with pytest.raises(cfsim.StrategyError, match="cheat"):
        cfsim.simulate([Borrower, "greedy"], 2)


@pytest.mark.slow
def test_when_all_moves_come_out_equal_champion_plays_as_expert_would(monkeypatch):
    monkeypatch.setattr("cfsim.search.racing.margins", lambda view, points: 0.0 * points[0])
    champion, expert = map(cfsim.find_strategy, ("champion:win_bonus=0", "expert"))
    sample = views(8)
    assert list(map(champion.choose, sample)) == list(map(expert.choose, sample))
    assert any(expert.choose(view) != view.moves[0] for view in sample)
