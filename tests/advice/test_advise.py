import io
import json
import sys

import pytest
from helpers import DATA, views

import cfsim
from cfsim.advice.advise import judgement_of
from cfsim.advice.outcomes import Outcome
from cfsim.reports.advice import gap_text
from cfsim.search.completions import guessed_table
from cfsim.stats.intervals import Estimate

FACTS = {"hand": "9-4 6-6 3-0 0-0", "ends": "6 4 4 0", "opponents": [3, 5]}


def test_every_legal_move_is_ranked_with_intervals_reasons_and_assumptions():
    advice = cfsim.advise(**FACTS)
    moves = advice.to_dict()["moves"]
    assert {(m["tile"], m["on"]) for m in moves} == {("9-4", 4), ("6-6", 6), ("3-0", 0), ("0-0", 0)}
    assert [m["margin"] for m in moves] == sorted((m["margin"] for m in moves), reverse=True)
    assert all(m["margin_low"] < m["margin"] < m["margin_high"] for m in moves)
    assert (moves[0]["tile"], advice.is_close) == ("0-0", False)
    assert advice.reason.parts[0].cause == "own_double_blank"
    assert "39 more tiles had been played" in " ".join(advice.assumptions)
    assert cfsim.advise(**FACTS).to_dict() == advice.to_dict()
    assert len(advice.summary()) == 4


def test_a_position_with_nothing_hidden_is_solved():
    """3-3 first goes out on 5-3; the other way round goes out on a double."""
    in_hands = cfsim.parse_tiles("3-3 5-3 9-8")
    played = [tile for tile in cfsim.Rules().tiles if tile not in in_hands]
    advice = cfsim.advise(hand="3-3 5-3", ends="3 5 1 1", opponents=1, played=played)
    found = {
        (m["tile"], m["on"]): (m["margin"], m["out_chance"]) for m in advice.to_dict()["moves"]
    }
    assert found == {("3-3", 3): (17, 1), ("5-3", 3): (11, 0), ("5-3", 5): (-33, 1)}


def minimax(game, seat):
    if game.is_over:
        return game.totals[1 - seat] - game.totals[seat]
    return (max if game.seat == seat else min)(minimax(after(game, m), seat) for m in game.moves)


def after(game, move):
    (twin := game.copy()).play(move)
    return twin


@pytest.mark.slow
def test_short_endings_are_valued_by_best_play_and_longer_ones_keep_an_interval():
    expert, exact, sampled = cfsim.find_strategy("expert"), 0, 0
    for seed in range(60, 90):
        game = cfsim.Game(2, seed=seed, rules=cfsim.Rules(rounds="one"))
        while not game.is_over:
            view = game.view()
            left = view.hand_size + view.tiles_of(1)
            if view.yard_size == 0 and len(view.moves) > 1 and left <= 8:
                advice, exact = cfsim.advise(view), exact + 1
                best = [minimax(after(game, move), view.seat) for move in advice.moves]
                assert list(advice.summary().margin) == best == sorted(best, reverse=True)
                assert judgement_of(advice).is_exact
            elif view.yard_size == 0 and len(view.moves) > 2 and left >= 18:
                summary, sampled = cfsim.advise(view, samples=256).summary(), sampled + 1
                assert (summary.margin_low < summary.margin_high).any()
            game.play(expert.choose(view))
    assert min(exact, sampled) >= 5


@pytest.mark.slow
def test_a_game_that_is_all_but_settled_is_played_for_points():
    advice = cfsim.advise(hand="9-4 6-6", ends="6 4 4 0", opponents=3, scores="300 20", round="1-1")
    assert "almost certainly lost" in advice.verdict
    assert (advice.is_close, advice.to_dict()["ranked_by"]) == (False, "margin")


def test_the_ends_account_for_forgotten_tiles():
    view = cfsim.position(hand="6-6 9-4", ends="6 " * 9 + "4", opponents=5)
    for seed in range(20):
        assert cfsim.redeal(view, seed).view(1).held(6) == 0


def test_during_the_opening_no_other_tile_is_down():
    view = cfsim.position(hand="9-4 9-1 6-6", foot=9, ends="2", round="9-9", opponents=4)
    assert (view.toes_left, view.yard_size) == (3, 55 - 3 - 4 - 2)


@pytest.mark.parametrize("drew", ["1:0,1,2,3,4,5,6,7,8", "1:0,1,2,3,4,5,6 2:0,1,2,3,4,5,6"])
def test_draws_that_cannot_still_hold_are_set_aside_aloud(drew):
    advice = cfsim.advise(**FACTS, drew=drew, samples=64)
    assert "draws are left out" in str(advice)


def test_slips_in_python_get_a_way_out():
    game, stuck = cfsim.Game(seed=1), cfsim.position(hand="9-4 6-6", ends="1 2 3 5")
    for call in cfsim.advise, cfsim.redeal, cfsim.find_strategy("hard").choose:
        with pytest.raises(cfsim.CfsimError, match=r"game\.view\(\)"):
            call(game)
    with pytest.raises(cfsim.CfsimError, match="after the draw"):
        cfsim.redeal(stuck)
    with pytest.raises(cfsim.CfsimError, match="has no record"):
        cfsim.redeal(cfsim.position(**FACTS)).record()
    assert "draw, or pass if" in cfsim.advise(stuck).verdict


@pytest.mark.slow
def test_scores_make_it_play_for_the_game():
    def advice(scores):
        return cfsim.advise(**FACTS, scores=scores, round="1-1", samples=1024).to_dict()

    ahead, behind = advice("100 200 210"), advice("200 100 110")
    assert ahead["ranked_by"] == "win_chance"
    assert ahead["moves"][0]["win_chance"] > 0.9 > 0.1 > behind["moves"][0]["win_chance"]
    settled = cfsim.advise(hand="9-4 6-6 4-1", ends="6 4 4 0", scores="0 900", round=9).to_dict()
    margins = [move["margin"] for move in settled["moves"]]
    assert margins == sorted(margins, reverse=True)


@pytest.mark.slow
def test_what_opponents_drew_on_is_used():
    facts = {"hand": "6-4 6-1", "ends": "6 4", "opponents": 2, "rules": "quick"}
    unsure, sure = (cfsim.advise(**facts, drew=drew) for drew in (None, "1:6,4"))
    assert unsure.summary().out_chance["6-4", 6] + 0.03 < sure.summary().out_chance["6-4", 6]
    assert "0.00000" not in str(sure)


@pytest.mark.parametrize(("yard", "action"), [(3, "draw"), (0, "pass")])
def test_with_nothing_playable(yard, action):
    advice = cfsim.advise(hand="9-4 2-1", foot=6, toes=2, ends="4", yard=yard)
    assert (advice.action, advice.moves) == (action, [])
    assert action in repr(advice)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"hand": "9-4 4-9"}, "9-4 is listed twice"),
        ({"played": "6-6"}, "6-6 is listed twice"),
        ({"hand": "10-3"}, "no 10-3"),
        ({"opponents": "30 30"}, "make 64 tiles"),
        ({"yard": 50}, "make 62 tiles"),
        ({"foot": 6}, "6-6 cannot be both the foot"),
        ({"foot": "6-5"}, "one double"),
        ({"round": 3}, "6-6 cannot be both the opening"),
        ({"ends": "12"}, "No end can show 12"),
        ({"ends": "4 " * 9}, "9 ends cannot show 4"),
        ({"ends": ""}, "open ends"),
        ({"scores": "1 2"}, "Give 3 scores"),
        ({"drew": "3:4"}, "from 1 to 2"),
        ({"ends": "6 " * 9 + "4 " * 8}, "No deal fits"),
        ({"yard": 42}, "ends need 4 more played tiles"),
        ({"ends": {6: 1, 4: 2}}, "as a list"),
        ({"foot": 9, "toes": 4}, "from 1 to 3"),
        ({"round": "5-5", "rules": cfsim.Rules(rounds="one")}, "No round opens with 5-5"),
        ({"hnad": "1-1"}, "Did you mean 'hand'"),
    ],
)
def test_impossible_positions(changes, message):
    with pytest.raises(cfsim.CfsimError, match=message):
        cfsim.advise(**FACTS | changes)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.json", json.dumps(FACTS).encode("utf-16")),
        (
            "p.json",
            b'\xef\xbb\xbf{"Hand": [[4,9],[6,6],"3|0","00"], "ENDS": [6,4,"4",0], '
            b'"opponents": "3,5"}',
        ),
        ("p.json", json.dumps(FACTS | {"ends": [6.0, 4.0, 4.0, 0.0]}).encode()),
        ("p.toml", (DATA / "position-1.toml").read_bytes().replace(b"\n", b"\r\n")),
    ],
)
def test_position_files(name, content, folder):
    (folder / name).write_bytes(content)
    assert cfsim.advise(name, samples=64).to_dict() == cfsim.advise(**FACTS, samples=64).to_dict()


@pytest.mark.slow
def test_a_record_gives_its_positions_and_a_review():
    record = cfsim.load(DATA / "game-1.json")
    assert record == cfsim.simulate("random,doubles-first", 2, seed=1, rules="quick").replay(0)
    view = record.view(12)
    assert set(cfsim.advise(DATA / "game-1.json", move=12).moves) == set(view.moves)
    costs = cfsim.review(record, samples=256).choices
    assert (costs.cost >= 0).all()
    by_seat = costs.groupby("seat").cost.mean()
    assert by_seat[0] > by_seat[1]


def test_a_damaged_record_is_refused(folder):
    stored = json.loads((DATA / "game-1.json").read_text())
    stored["rounds"][1]["hands"].reverse()
    (folder / "g.json").write_text(json.dumps(stored))
    with pytest.raises(cfsim.CfsimError, match="damaged.*round 1 is out of turn"):
        cfsim.load("g.json")


def test_only_a_table_that_can_exist_is_assumed():
    ends = "0 1 4 5 5 6 6 7 7 7 9 9 9 9"
    view = cfsim.position(hand="8-3 6-3 4-4 7-0 3-2 2-0", ends=ends, opponents="7,8,5")
    assert 0 < view.yard_size <= 55 - 26 - 25
    for number in range(10):
        table = guessed_table(view, number, is_yard_known=False).view
        assert len(table.played) == 55 - 26 - table.yard_size >= 25
        assert sum(tile.is_double for tile in table.played) == 6
        assert not set(table.played) & set(view.hand)


@pytest.mark.slow
def test_points_decide_a_tie_in_the_chance_of_winning():
    facts = {"hand": "5-5 9-8 5-2 7-1 6-6 3-4", "ends": "5 9 2 3 3 1", "opponents": "5,4,6"}
    facts |= {"scores": "210,170,175,190", "round": "last", "samples": 2048}
    assert {str(cfsim.advise(**facts, seed=seed).moves[0].tile) for seed in range(6)} == {"5-5"}


@pytest.mark.slow
def test_empty_arms_that_were_listed_as_ends_are_pointed_out():
    hand = "9-1 9-8 9-0 0-0 8-8 5-4 7-2 3-1 6-5 4-2"
    view = cfsim.position(hand=hand, ends="9 9 9 3", opponents="9,9,10", round="9-9")
    assert "the foot as 9, the toes as 3, and the ends as 3" in " ".join(view.assumptions)
    late = cfsim.position(hand="9-4 6-6 3-0", ends="6 4 4 0", opponents="3,5", round="0-0")
    assert "the opening" not in " ".join(late.assumptions)


@pytest.mark.slow
def test_advice_that_hangs_on_what_was_left_out_says_so():
    def typed(view):
        opponents = [view.tiles_of(k) for k in range(1, 4)]
        ends = view.board.listed_ends
        return cfsim.advise(hand=view.hand, ends=ends, opponents=opponents, samples=1024)

    doubtful = [typed(view) for view in views(16, 4) if not view.toes_left]
    doubtful = [advice for advice in doubtful if "It would help most to know" in advice.verdict]
    assert doubtful and all(advice.is_close for advice in doubtful)


def test_a_position_comes_from_standard_input(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(FACTS).encode())))
    assert cli("advise - --samples 256").out.startswith("Play 0-0")
    assert cfsim.parse_tiles("9 4, 6 6, nine four") == [(9, 4), (6, 6), (9, 4)]
    assert cfsim.parse_tiles("12 10, 3 0", 12) == [(12, 10), (3, 0)]


@pytest.mark.slow
def test_rollouts_agree_with_the_readable_game_for_any_compiled_players():
    def by_order(view, move):
        try:
            return 1 // (view.hand_size - 2) + move.low
        except ZeroDivisionError:  # so that Python is asked too
            return view.played[-2].low * move.high % 5

    rules = cfsim.Rules(set=6, rounds="one", hand_size=14)  # nothing is hidden
    game, players = cfsim.Game(seed=3, rules=rules), [by_order, "expert"]
    found = cfsim.rollouts(view := game.view(), players, samples=32)
    for move in view.moves:
        trial = after(game, move)
        while not trial.is_over:
            trial.play(cfsim.find_strategy(players[trial.seat != view.seat]).choose(trial.view()))
        margin = trial.totals[1 - view.seat] - trial.totals[view.seat]
        assert found.margin[str(move.tile), move.covers] == margin
    with pytest.raises(cfsim.CfsimError, match="only with compiled strategies"):
        cfsim.rollouts(view, "champion")


def test_a_foot_needs_no_ends(cli):
    ran = cli("advise --foot 6 --toes 2 --samples 32 --hand", "6-1 6-2")
    assert ran.out.startswith("Play 6-")
    assert "Only the foot is known" in ran.out and "0 open ends" not in ran.out


@pytest.mark.parametrize(
    ("gap", "text"),
    [
        ((0.0, -0.002, 0.002), "about the same"),
        ((6.0, 5.998, 6.002), "about 6.0"),
        ((6.0, 6.0, 6.0), "6.0"),
        ((0.1, -1.9, 2.1), "0.1 [-1.9, 2.1]"),
    ],
)
def test_a_hint_shows_no_needless_decimals(gap, text):
    assert gap_text(Estimate(*gap), Outcome.MARGIN) == text


def test_advice_says_when_no_table_fits():
    advice = cfsim.advise(**FACTS | {"yard": 30}, samples=32)
    assert "No legal sequence of moves" in advice.verdict
    assert advice.to_dict()["reachable"] is False
    assert "Rules:" not in str(advice)
