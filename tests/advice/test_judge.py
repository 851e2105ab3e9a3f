import json
import re

import numpy as np
import pytest
from helpers import scoresheet, typed, views

import cfsim
from cfsim.advice.judge import judge
from cfsim.advice.outcomes import Outcome
from cfsim.game.record import decisions
from cfsim.reports.advice import AdviceReport
from cfsim.stats.intervals import t_quantile


@pytest.mark.slow
def test_one_position_gets_one_answer_through_every_door(cli, folder, monkeypatch):
    typed(monkeypatch, *["1"] * 40)
    cli("play --against hard --seed 11 --rule rounds=one --out game.json")
    record = cfsim.load("game.json")
    worst = max(cli("review game.json --json").json["moves"], key=lambda move: move["cost"])
    advice = cli(f"advise game.json --move {worst['move']} --json").json["moves"]
    assert (advice[0]["tile"], advice[0]["margin"]) == (worst["best"], worst["best_margin"])
    assert cli("replay game.json --review --json").json["review"][0]["cost"] == worst["cost"]

    sheet = scoresheet(record, 0, len(record.view(worst["move"]).events))
    typed(monkeypatch, json.dumps({"history": sheet, "values": True}))
    served = cli("engine --rule rounds=one").json["moves"]
    assert [move["value"] for move in served] == [move["margin"] for move in advice]

    earlier = [e for e in decisions(record) if e.view.seat == 0 and e.number < worst["move"]]
    typed(monkeypatch, *["1"] * len(earlier), "quit")
    cli("play --against hard --seed 11 --rule rounds=one --out part.json")
    typed(monkeypatch, "hint", "1", "quit")
    printed = cli("play part.json --tutor").out
    assert f"Play {worst['best']} on {worst['best_on']}." in printed
    assert re.search(f"would cost {worst['cost']:.1f} .* Better is {worst['best']}", printed)


@pytest.mark.slow
def test_the_stated_error_is_the_spread_between_seeds():
    ratios = []
    for view in views(8, 3, every=11):
        figures = [judge(view, 128, seed).figure(view.moves[0]) for seed in range(10)]
        stated = np.mean([(each.high - each.value) ** 2 for each in figures]) / t_quantile(31) ** 2
        ratios.append(np.var([each.value for each in figures], ddof=1) / stated)
    assert 0.75 < np.mean(ratios) ** 0.5 < 1.25


def test_more_samples_only_sharpen_a_figure():
    (view,) = views(1, every=5)
    rough, sharp = (judge(view, samples).figure(view.moves[0]) for samples in (128, 2048))
    assert rough.low < sharp.value < rough.high
    assert sharp.high - sharp.low < (rough.high - rough.low) / 2


@pytest.mark.slow
def test_a_lead_among_five_is_worth_what_play_shows():
    """Games that were played out from here gave about 82%."""
    advice = cfsim.advise(
        hand="12-4 6-6 3-0 9-8 11-2 5-4",
        ends="6 4 9 2",
        opponents="6,6,6,6",
        scores="160,220,220,220,220",
        round="2-2",
        rules=cfsim.Rules(set=12),
    )
    assert advice.summary().win_chance.iloc[0] == pytest.approx(0.82, abs=0.03)


def test_named_opponents_are_played_against_and_named(cli):
    hand = "9-4,6-2,3-0,5-1,4-3,8-7,7-2,5-5"
    line = f"advise --hand {hand} --ends 6,4,1,0 --opponents 15 --samples 256"
    usual = cli(f"{line} --json").json
    weak = cli(f"{line} --against random --json").json
    assert (usual["against"], weak["against"]) == (["master"], ["random"])
    assert weak["moves"][0]["margin_low"] > usual["moves"][0]["margin_high"]
    assert "against random" in cli(f"{line} --against random").out
    assert "one strategy for all the opponents" in cli(f"{line} --against easy,hard").err


def test_keeping_a_drawn_tile_is_a_move_like_any_other():
    rules = cfsim.Rules(drawn_tile="optional", rounds="one")
    game = cfsim.Game(2, seed=2, rules=rules)
    while not game.view().can_keep:
        game.play(game.moves[0])
    view = game.view()
    judged = judge(view, 256)
    assert set(judged.moves) == {*view.moves, cfsim.KEEP}
    assert judged.figure(cfsim.KEEP, Outcome.OUT_CHANCE) != judged.figure(
        view.moves[0], Outcome.OUT_CHANCE
    )
    details = AdviceReport(cfsim.advise(view, samples=256)).text(with_details=True)
    assert re.search(r"^keep ", details, re.MULTILINE)
    game.play(cfsim.KEEP)
    game.play(game.moves[0])
    reviewed = cfsim.review(game.record(), seat=view.seat, samples=32)
    assert str(cfsim.KEEP) in list(reviewed.choices.played)
