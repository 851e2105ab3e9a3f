import numpy as np
import pytest

import cfsim
from cfsim.advice.seat_review import SeatReview
from cfsim.stats.batches import batch_interval

QUICK = cfsim.Rules(set=6)


@pytest.mark.slow
def test_the_parts_add_up_to_the_margin_of_each_round_and_of_the_game(cli):
    record = cfsim.simulate("random,master", 2, seed=3, rules=QUICK).replay(0)
    record.save("game.json")
    found = cli("review game.json --samples 64 --json").json
    margins = [theirs - own for own, theirs in (each.scores for each in record.rounds)]
    assert [each["margin"] for each in found["rounds"]] == margins
    assert found["margin"] == sum(margins)
    for each in found, *found["rounds"]:
        parts = each["from_deal"] + each["from_choices"] + each["from_luck"]
        assert parts == pytest.approx(each["margin"])
    assert found["from_choices"] == pytest.approx(-found["points_lost"])
    assert found["from_choices"] < -20
    assert found["level_low"] <= 2 and found["level_high"] < 8


@pytest.mark.slow
def test_over_many_rounds_the_luck_averages_to_nothing_and_the_choices_explain_the_loss():
    result = cfsim.simulate("random,master", 300, seed=1, rules=QUICK.replace(rounds="one"))
    splits = [SeatReview.of(result.replay(game), "random", 32).split for game in range(300)]
    luck = batch_interval(np.array([each.from_luck for each in splits]))
    choices = batch_interval(np.array([each.from_choices for each in splits]))
    assert luck.low < 0 < luck.high
    assert choices.high < luck.low
