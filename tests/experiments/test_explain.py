import numpy as np
import ordinary_strategies
import pandas as pd
import pytest
import remembering_strategies
from helpers import seeds, tables
from hypothesis import given, settings

import cfsim
from cfsim.experiments.explain import explain as explaining

SHORT = cfsim.Rules(set=6)


def played_out(game, seat, players, move):
    game, before, number = game.copy(), game.totals, game.round
    game.play(move)
    while not game.is_over and game.round == number:
        game.play(players[game.seat].choose(game.view()))
    scores = game.record().rounds[number].scores
    return (sum(scores) - scores[seat]) / (len(before) - 1) - scores[seat]


def slow_worths(a, b, other, players, games, seed, rules):
    """Each differing choice, played out twice on the readable game."""
    for number in range(games):
        game, seat = cfsim.Game(players, seed=seed, rules=rules, number=number), -number % players
        with_a, with_b = ([own if s == seat else other for s in range(players)] for own in (a, b))
        while not game.is_over:
            move = with_a[game.seat].choose(view := game.view())
            if game.seat == seat and (theirs := b.choose(view)) != move:
                gain = played_out(game, seat, with_b, move) - played_out(game, seat, with_b, theirs)
                yield number, game.round, str(move.tile), str(theirs.tile), view.hand_size, gain
            game.play(move)


@settings(max_examples=10)
@given(tables([6], most_players=4), seeds)
@pytest.mark.slow
def test_each_worth_is_the_difference_of_two_play_outs(table, seed):
    (players, rules), names = table, ("easy", "greedy", "doubles-first")
    found = cfsim.explain(
        *names[:2], [names[2]] * (players - 1), players, tips=0, seed=seed, rules=rules
    )
    slow = list(slow_worths(*map(cfsim.find_strategy, names), players, players, seed, rules))
    columns = ["game", "round", "tile", "b_tile", "hand_size"]
    assert list(found.choices[columns].itertuples(index=False)) == [row[:-1] for row in slow]
    assert np.allclose(found.choices.worth, [row[-1] for row in slow])
    assert not any(found.unexplained)


@pytest.fixture(scope="module")
def doubles():
    return cfsim.explain("doubles-first", "greedy", games=3000, seed=1, threads=1)


def test_every_split_adds_up_to_the_gap_of_a_run(doubles):
    gap = cfsim.simulate("doubles-first,greedy", 3000, seed=1).summary().margin.iloc[0]
    splits = [doubles.by(key) for key in ("tile", "hand_size", "round", "b_cost", "toes_held")]
    for frame in doubles.summary(), *splits, doubles.by(lambda view, move: move.low % 2):
        assert frame.worth.sum() == pytest.approx(gap) == doubles.gap.value
        assert (frame.worth_low <= frame.worth).all()
    assert doubles.by("tile").worth.idxmax() == "1-1"
    assert "a double" in doubles.summary().worth.idxmax()


def test_a_tip_gains_what_it_is_said_to(doubles):
    tips = doubles.to_dict()["tips"]
    assert 1 <= len(tips) <= 5 and all(tip["gain_low"] > 0 for tip in tips)
    assert str(doubles).index(tips[0]["text"][:30]) < str(doubles).index("The gap, in parts")
    tipped = cfsim.card(doubles.tips.index, then="greedy")
    played = cfsim.simulate([tipped, "greedy"], 20_000, seed=9).summary().margin["card"]
    assert played == pytest.approx(doubles._data.with_tips.gain.value, abs=3)


@pytest.mark.slow
def test_a_player_who_is_ahead_gets_no_tips():
    assert cfsim.explain("greedy", "expert", games=200, seed=1).tips.empty


def test_an_example_is_a_position_in_which_they_differ_so(doubles):
    for group in doubles.to_dict()["groups"]:
        example = group["example"]
        facts = {key: example[key] for key in ("hand", "ends", "opponents", "yard")}
        view = cfsim.position(**facts)
        moves = [
            str(cfsim.find_strategy(each).choose(view)) for each in ("doubles-first", "greedy")
        ]
        assert moves == [example["a"], example["b"]]
        assert view.hand_size > 2


@pytest.mark.slow
def test_choices_that_were_not_kept_are_played_again_on_any_threads(doubles, monkeypatch):
    monkeypatch.setattr(explaining, "_MOST_KEPT", 0)
    again = cfsim.explain("doubles-first", "greedy", games=3000, seed=1, threads=2)
    assert again.to_dict() | {"seconds": 0} == doubles.to_dict() | {"seconds": 0}
    pd.testing.assert_frame_equal(again.choices, doubles.choices)


def by_score(view, move):
    return move.cost if view.score_of(0) < view.score_of(1) else -move.cost


@pytest.mark.slow
@pytest.mark.parametrize(
    ("a", "b", "is_exact"),
    [
        ("champion:samples=4", "greedy", True),
        ("greedy", ordinary_strategies.dot_product, True),
        ("greedy", remembering_strategies.Varied, False),
        ("greedy", by_score, False),
    ],
)
def test_what_belongs_to_no_choice_is_shown(a, b, is_exact):
    found = cfsim.explain(a, b, "doubles-first", 4 if is_exact else 40, tips=0, seed=1, rules=SHORT)
    assert found.summary().worth.sum() + found.unexplained.value == pytest.approx(found.gap.value)
    assert ("unexplained" not in str(found)) == (not any(found.unexplained)) == is_exact


@pytest.mark.slow
def test_it_is_stored_shown_and_reported(cli, folder):
    first = cli("explain doubles-first greedy --set 6 --games 400 --out kept --json").json
    assert cli("show kept --json --plot kept.png --csv kept.csv").json == first
    assert "By hand size" in cli("show kept --why").out
    assert cfsim.load("kept").choices.worth.sum() / 400 == pytest.approx(first["gap"])
    assert cli("report kept").status == 0
    assert (folder / "kept.html").read_text("utf-8").count("<svg") == len(first["groups"])
    same = cli("explain greedy greedy --set 6 --games 20 --plot same.png")
    assert "the same choices" in same.out


SOUND = "move.cost + 3 * view.held(move.shows)"
FLAWS = {
    "small doubles": f"move.is_double and not 1 <= move.high <= 2, {SOUND}",
    "cheap late": f"move.is_double, ({SOUND}) * (-1 if view.hand_size <= 8 else 1)",
    "a term turned round": "move.is_double, move.cost - 3 * view.held(move.shows)",
}


@pytest.mark.slow
@pytest.mark.parametrize("flaw", FLAWS)
def test_a_suggestion_recovers_most_of_a_planted_flaw(flaw, cli, folder):
    sound = f"move.is_double, {SOUND}"
    text = f"def a(view, move):\n    return {sound}\ndef b(view, move):\n    return {FLAWS[flaw]}\n"
    (folder / "both.py").write_text(text)
    line = "explain both.py:a both.py:b --field doubles-first*2 --games 400 --seed 1"
    found = cli(line, "--suggest", "better.py", "--json").json
    assert ":a" not in (folder / "better.py").read_text()
    ranked = cfsim.tournament(
        "both.py:a,both.py:b,better.py", 20_000, field="doubles-first*2", seed=2
    )
    a, b, suggested = ranked.summary().margin[["a", "b", "suggested"]]
    assert suggested - b > 0.7 * (a - b) > 1
    assert found["suggestion"]["gain_low"] > 0


@pytest.mark.slow
def test_a_strategy_that_only_chooses_gets_a_suggestion_too(cli, folder):
    (folder / "b.py").write_text("def b(view):\n    return view.moves[-1]\n")
    found = cli("explain greedy b.py:b --set 6 --games 30 --seed 1 --suggest s.py --json").json
    assert found["suggestion"]["gain_low"] > 0
    assert cli("run --strategies s.py,greedy --set 6 --games 4").status == 0


@pytest.mark.slow
def test_choices_that_change_nothing_are_said_to(cli):
    found = cfsim.explain("rule-card", "random", games=1000, tips=0, seed=1, rules="quick")
    by_size = found.by("hand_size")
    widths = by_size.worth_high - by_size.worth_low
    assert by_size.worth[1] == 0  # the last tile goes out on either end
    assert widths[1] < widths.drop(1).median()
    assert (
        "no deal differed"
        in cli("explain rule-card random --games 1000 --tips 0 --set 6 --why").out
    )
