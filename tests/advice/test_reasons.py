import json
import re
from itertools import permutations

import pytest
from helpers import views

import cfsim
from cfsim.advice.advise import judgement_of
from cfsim.advice.card_lines import cards_move, line_between
from cfsim.advice.continuations import continuations_of
from cfsim.advice.serving import Server
from cfsim.game.record import decisions
from cfsim.game.replay import replay_with_hands

FACTS = {"hand": "9-4 6-6 3-0 0-0", "ends": "6 4 4 0", "opponents": [3, 5]}
SLOW = pytest.mark.slow


def sentences(reason):
    return re.split(r"(?<=\.) ", reason.text)


def open_position(hand, ends, theirs, yard="", **facts):
    """Two players, with every other tile on the table."""
    in_play = cfsim.parse_tiles(f"{hand} {theirs} {yard}")
    played = [tile for tile in cfsim.Rules().tiles if tile not in in_play]
    sizes = {"opponents": len(theirs.split()), "yard": len(yard.split())}
    return cfsim.position(hand=hand, ends=ends, played=played, **sizes, **facts)


@pytest.fixture(scope="module")
def advice():
    return cfsim.advise(**FACTS, samples=64)


def test_the_first_sentence_names_the_largest_part_and_the_parts_add_up(advice):
    found = advice.to_dict()
    parts = found["reason"]["parts"]
    assert parts[0] == {"cause": "own_double_blank", "points": pytest.approx(49, abs=4)}
    assert sum(part["points"] for part in parts) == pytest.approx(found["moves"][1]["behind_best"])
    assert found["reason"]["text"].startswith("0-0 on 0 gets rid of the double blank")
    assert found["reason"]["text"] in advice.verdict
    assert json.loads(json.dumps(found)) == found


def test_intervals_are_only_for_those_who_ask(advice, cli):
    assert "[" not in str(advice) and "What the others probably hold" in str(advice)
    words = "--hand", FACTS["hand"], "--ends", FACTS["ends"], "--opponents", "3,5"
    printed = cli("advise --details --samples 32", *words).out
    assert all(part in printed for part in ("behind the best", "in all", "One typical deal"))
    assert advice._repr_html_().count("<svg") == 3


def test_asking_for_a_reason_first_changes_no_figure():
    (view,) = views(1, 3)
    first, second = (cfsim.advise(view, samples=32) for _ in range(2))
    text = first.why_not(first.moves[-1]).to_dict()
    assert first.summary().equals(second.summary())
    assert second.why_not(second.moves[-1]).to_dict() == text
    with pytest.raises(cfsim.CfsimError, match="not an alternative"):
        first.why_not(first.moves[0])


def test_a_solved_position_is_explained_by_its_best_play():
    advice = cfsim.advise(open_position("3-3 5-3", "3 5 1 1", "9-8"))
    reason = advice.why_not(advice.moves[-1])
    assert reason.parts[0] == ("own_double_finish", 50)
    assert "penalty for ending on a double" in sentences(reason)[0]
    assert [each.record.scores for each in reason.continuations] == [(0, 17), (50, 17)]
    assert advice.lacks[0].chance == 1 and advice.likely == []


def test_a_sure_block_is_called_one():
    advice = cfsim.advise(open_position("2-2 4-1 3-0", "2 4 9 9", "9-8 9-7 8-7"))
    assert sentences(advice.reason)[0].startswith("2-2 on 2 blocks the round, so your opponent")
    assert advice.reason.parts[0].cause == "their_pips"


@SLOW
def test_the_hidden_double_that_matters_is_named_with_its_chance():
    record = cfsim.simulate("master*4", 4, seed=7).replay(0)
    hand = tuple(cfsim.parse_tiles("0-0 9-4 1-1"))
    view = next(
        each.view
        for each in decisions(record)
        if each.view.hand == hand and len(each.view.moves) > 1
    )
    advice = cfsim.advise(view)
    reason = advice.why_not(next(move for move in advice.moves if str(move) == "9-4 on 4"))
    assert "keeps your last 9 as a toe for 9-9" in sentences(reason)[0]
    assert "whether an opponent holds 9-9 (50% likely)" in reason.text
    held = sum(chance for _, tile, chance in advice.likely if tile == (9, 9))
    assert reason.hidden_fact.chance == pytest.approx(held, abs=1e-4)


def test_equal_moves_are_said_to_be_so_and_nothing_more():
    advice = cfsim.advise(open_position("5-3", "3 5 1 1", "9-8"))
    assert advice.reason.text == "It is close: 5-3 on 3 is about as good as 5-3 on 5."
    assert (advice.reason.gap, advice.reason.footnote) == (0, "")


@pytest.mark.parametrize(("hand", "words"), [("6-1 2-2", "only legal"), ("2-2", "Nothing")])
def test_without_a_choice_there_are_no_parts(hand, words):
    advice = cfsim.advise(hand=hand, ends="6 4 4 0", opponents=3, samples=32)
    assert words in advice.to_dict()["reason"]["text"]
    assert advice.reason.parts == []
    assert "<svg" in advice._repr_html_()


@pytest.mark.parametrize(
    ("players", "rules"),
    [
        (3, {}),
        pytest.param(2, {"drawn_tile": "optional"}, marks=SLOW),
        pytest.param(4, {"draw": "until-fits", "yard_reserve": 2}, marks=SLOW),
        pytest.param(3, {"drawn_tile": "wait", "round_ends": "first-pass"}, marks=SLOW),
        pytest.param(8, {"hand_size": 5, "round_ends": "dead-table", "toes": 1}, marks=SLOW),
        pytest.param(
            2, {"opening": "set-aside", "double_finish_on": "last-tile-played"}, marks=SLOW
        ),
    ],
)
def test_the_readable_game_repeats_every_rollout(players, rules):
    view = views(2, players, cfsim.Rules(**rules))[-1]
    judged = judgement_of(cfsim.advise(view, samples=32))
    moves = judged.moves[:2]
    traces = next(judged.playouts.traces(moves))
    for batch in range(32):
        for index, each in enumerate(continuations_of(traces, moves, batch, 0)):
            assert list(each.record.scores) == list(traces.points[:, index, batch, 0])
            draws = sum(event.action == "draw" for event in each.events)
            assert draws == traces.draws[:, index, batch, 0].sum()
            assert each.branch == len(view.events)
            whole = [
                (step.after, *held) for step, held in replay_with_hands(view.rules, each.record)
            ]
            rebuilt = [
                (board, list(map(set, hands))) for board, hands, _ in whole[each.branch - 1 :]
            ]
            assert rebuilt == [(step.board, list(map(set, step.hands))) for step in each.steps()]


@SLOW
@pytest.mark.parametrize(
    ("players", "rules", "void"),
    [
        (2, {"double_blank": 0}, "left with 0-0|when 0-0"),
        (4, {"double_finish_on": "none"}, "penalty|_finish"),
        (6, {"yard_reserve": 20}, r"draws?\b"),
        (3, {"drawn_tile": "optional", "blank_half": 25}, "KEEP|-1--1"),
    ],
)
def test_every_reason_is_short_adds_up_and_fits_the_rules(players, rules, void):
    for view in views(10, players, cfsim.Rules(rounds="one", **rules), every=3):
        advice = cfsim.advise(view, samples=128)
        margins = advice.summary().margin.to_numpy()
        for place, move in enumerate(advice.moves[1:], 1):
            reason = advice.why_not(move)
            assert sum(points for _, points in reason.parts) == pytest.approx(
                margins[0] - margins[place]
            )
            assert len(sentences(reason)) <= 4
            assert not re.search(void, f"{reason} {reason.footnote} {reason.parts}")
            assert not reason.footnote or cards_move(view) == advice.moves[0]


@SLOW
def test_keeping_a_drawn_tile_is_explained_too():
    game = cfsim.Game(2, seed=2, rules=cfsim.Rules(drawn_tile="optional", rounds="one"))
    while not game.view().can_keep:
        game.play(game.moves[0])
    advice = cfsim.advise(game.view())
    reason = advice.reason if advice.moves[0] == cfsim.KEEP else advice.why_not(cfsim.KEEP)
    assert "keeping the tile" in reason.text.lower()
    kept = next(each for each in reason.continuations if each.move == cfsim.KEEP)
    assert kept.events[0].seat != game.seat


def test_the_engine_gives_the_same_reason_on_request():
    view = {"hand": "3-3 5-3", "ends": "3 5 1 1", "opponents": 1}
    view["played"] = list(map(str, open_position("3-3 5-3", "3 5 1 1", "9-8").played))
    server = Server("greedy", None, [], [])
    assert "reason" not in server.answer(json.dumps(view))
    reply = server.answer(json.dumps(view | {"reason": True}))
    found = cfsim.advise(view).to_dict()
    assert all(reply[key] == found[key] for key in ("reason", "likely", "lacks"))
    assert server.answer(json.dumps(view | {"reason": "yes"}))["code"] == "bad_line"


def test_what_the_others_hold_follows_from_their_draws():
    advice = cfsim.advise(**FACTS, drew="1:4", samples=32)
    chances = {(seat, str(tile)): chance for seat, tile, chance in advice.likely}
    assert chances[1, "4-4"] == 0 < chances[2, "4-4"]
    assert (1, 4, 1.0) in advice.lacks


def test_no_move_is_faulted_for_a_line_that_an_earlier_line_overrides():
    card = cfsim.find_strategy("pocket-card")
    found = 0
    for view in views(12, 2) + views(6, 4):
        assert cards_move(view) == card.choose(view)
        for better, worse in permutations(view.moves, 2):
            if line_between(view, better, worse):
                assert worse != cards_move(view)
                assert line_between(view, worse, better) is None
                found += 1
    assert found > 40


@SLOW
def test_no_line_is_quoted_that_the_rules_make_void():
    def lines(rules):
        return {
            line.feature.form
            for view in views(60, 2, rules, every=3)
            for better, worse in permutations(view.moves, 2)
            if (line := line_between(view, better, worse))
        }

    assert {"blank", "double"} <= lines(None)
    assert "blank" not in lines(cfsim.Rules(double_blank=0))
    assert "double" not in lines(cfsim.Rules(toes=1))


def test_advice_speaks_of_one_rival():
    table = {"hand": "9-8 5-5 2-1", "ends": "5 8 1 3", "opponents": "1,4,3"}
    advice = cfsim.advise(**table, scores="120,118,200,210", round="last", samples=256)
    named = set(re.findall(r"\d-\d on \d", advice.verdict))
    assert named == {str(advice.moves[0]), str(advice.rival)}
