import pytest

import cfsim

QUICK = cfsim.Rules(set=6)


def test_the_chances_are_those_of_games_played_out():
    rounds = cfsim.simulate("greedy,expert", 20_000, seed=5, rules=QUICK).rounds
    late = rounds[rounds["round"] >= 4].pivot_table("score", "game", "strategy", "sum")
    lead = late["expert"] + 40 - late["greedy"]
    played = (lead > 0).mean() + (lead == 0).mean() / 2
    stated = cfsim.chances([100, 140], 3, QUICK, strategies="greedy,expert")
    assert stated.chance[0] == pytest.approx(played, abs=0.025)
    assert stated.chance_low[0] < stated.chance[0] < stated.chance_high[0]
    assert stated.chance.sum() == pytest.approx(1)


def test_with_no_round_left_the_lowest_scores_share_the_win():
    assert list(cfsim.chances([50, 70, 50], 0).chance) == pytest.approx([0.5, 0, 0.5])


def test_the_command_says_whose_play_it_assumes(cli):
    printed = cli("chances 240,160 --rounds-left 3 --rules quick --strategies expert").out
    assert "everybody plays like expert" in printed


@pytest.mark.parametrize(
    ("scores", "rounds_left", "message"),
    [([10], 1, "2 to 12 players"), ([10, 20], 11, "0 to 10"), ([10, "x"], 1, "scores")],
)
def test_what_cannot_arise_is_refused(scores, rounds_left, message):
    with pytest.raises(cfsim.CfsimError, match=message):
        cfsim.chances(scores, rounds_left)
