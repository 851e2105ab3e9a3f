from collections import Counter
from itertools import pairwise

import pytest
from helpers import views

import cfsim
from cfsim.game.view import with_seed
from cfsim.search.lookahead import move_values


def test_the_top_level_is_master():
    games = [
        cfsim.simulate([each, "greedy"], 20, seed=1).games for each in ("level:n=10", "master")
    ]
    assert games[0].score.equals(games[1].score)


def test_a_level_makes_small_slips_more_often_than_large_ones():
    level = cfsim.find_strategy("level:n=4")
    view = next(view for view in views(20) if len(view.moves) >= 6)
    values = move_values(view, level.seated(view.rules, 2))
    ranked = [view.moves[place] for place in (-values).argsort()]
    played = Counter(level.choose(with_seed(view, seed)) for seed in range(400))
    assert played[ranked[0]] > played[ranked[len(ranked) // 2]] > played[ranked[-1]]


@pytest.mark.parametrize("n", [0, 11, 2.5])
def test_there_are_ten_levels(n):
    with pytest.raises(cfsim.CfsimError, match="1 to 10"):
        cfsim.find_strategy(f"level:n={n}")


@pytest.mark.slow
@pytest.mark.parametrize(("lower", "higher"), list(pairwise(range(1, 11))))
def test_each_level_is_one_step_above_the_one_below(lower, higher):
    result = cfsim.simulate(f"level:n={higher},level:n={lower}", 500, seed=7)
    assert 0.6 < result.summary().win_rate[f"level:n={higher}"] < 0.8
