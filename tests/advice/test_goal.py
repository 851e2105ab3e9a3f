"""Late in a game, advice, the tutor, reviews and the engine all go by the chance of winning."""

import json

import pytest

import cfsim
from cfsim.advice.advise import judgement_of
from cfsim.advice.grading import grade_of
from cfsim.advice.serving import Server
from cfsim.advice.sheets import Sheet
from cfsim.reports.advice import warning

LAST_ROUND = """rule: set=6
players: me, left
scores: 129, 148
hand: 0-0 6-5 6-4 5-3 4-4 5-2 4-3 4-2 3-3 1-1
me 0-0, left 5-0, me draws 3-1, left 1-0, me draws 3-2, left 3-0, me draws 6-6, left draws
me draws 2-0, me 2-0, left 5-5, me 6-5, left 5-4, me 5-3, left 2-2, me 5-2, left 6-2, me 4-2
left 2-1 on 1, me 4-4, left 4-1, me 4-3, left draws, left 4-0
"""


@pytest.fixture(scope="module")
def advice():
    return cfsim.advise(Sheet(LAST_ROUND, "it").own_turn())


def test_the_table_agrees_with_itself(advice):
    rows = advice.summary()
    gaps = rows.win_chance.iloc[0] - rows.win_chance
    assert list(rows.behind_best) == pytest.approx(list(gaps))
    assert (rows.behind_best >= 0).all() and (rows.behind_best_high <= 1).all()
    assert rows.win_chance["6-4", 6] == pytest.approx(1)
    assert rows.win_chance["3-1", 3] == pytest.approx(0.92, abs=0.03)
    assert "Rules: double-6" in str(advice)


def test_the_tutor_warns_of_the_move_that_risks_the_game(advice):
    moves = {str(move): move for move in advice.moves}
    assert grade_of(judgement_of(advice), moves["3-1 on 3"]) == "mistake"
    assert grade_of(judgement_of(advice), moves["6-4 on 6"]) == ""
    assert "of the chance of winning" in warning(advice, moves["3-1 on 3"])


@pytest.mark.parametrize(
    ("move", "grade", "chance"), [("3-1 on 3", "mistake", 0.08), ("6-4 on 6", "", 0.0)]
)
def test_a_review_grades_by_the_chance_of_winning(move, grade, chance, cli, folder):
    (folder / "sheet.txt").write_text(f"{LAST_ROUND}me {move}")
    last = cfsim.review("sheet.txt", samples=256).choices.iloc[-1]
    assert (last.grade, last.graded_by) == (grade, "win_chance")
    assert last.win_chance_cost == pytest.approx(chance, abs=0.04)
    printed = cli("review sheet.txt --samples 256").out
    assert ("Move 18" in printed) == bool(grade)
    assert "Rules: double-6" in printed


def test_the_engine_gives_the_chance_that_it_orders_by(advice):
    request = json.dumps({"history": LAST_ROUND, "values": True})
    reply = Server("master", None, [], []).answer(request)
    assert reply["ranked_by"] == "win_chance"
    assert [move["win_chance"] for move in reply["moves"]] == list(advice.summary().win_chance)
