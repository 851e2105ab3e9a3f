import re

from helpers import views

import cfsim
from cfsim.advice.reasons import line_between
from cfsim.cards.lines import line_from
from cfsim.reports.reasons import contrast

VIEW = cfsim.position(hand="9-4 9-3 4-4 3-3 9-0", ends="9 9 5 1", opponents=5, played="9-9")
MOVES = {str(move.tile): move for move in VIEW.moves}


def test_a_reason_is_never_true_of_both_moves():
    found = 0
    for view in views(20, 2) + views(10, 4):
        for better in view.moves:
            for worse in view.moves:
                if line := line_between(view, better, worse):
                    card = cfsim.card(str(line))
                    assert card(view, better) > card(view, worse)
                    found += 1
    assert found > 100


def test_a_contrast_names_the_numbers_that_make_it():
    def said(sentence):
        return contrast(line_from(sentence), VIEW, MOVES["9-4"], MOVES["9-0"])

    assert said("Open a new number whose double you keep.") == (
        "9-4 on 9 does that (the 4), and 9-0 on 9 does not."
    )
    assert said("Do not play your last tile of a number.") == (
        "9-0 on 9 breaks that rule (the blank), and 9-4 on 9 does not."
    )
    assert said("Leave the fewest open numbers whose double is unseen.") == (
        "The count is 2 after 9-4 on 9, and 3 after 9-0 on 9 (the blank)."
    )


def test_two_moves_that_no_line_tells_apart_are_said_to_be_so():
    assert line_between(VIEW, MOVES["9-4"], cfsim.KEEP) is None
    assert line_between(VIEW, MOVES["9-4"], MOVES["9-4"]) is None


def test_advice_speaks_of_one_rival():
    table = {"hand": "9-8 5-5 2-1", "ends": "5 8 1 3", "opponents": "1,4,3"}
    advice = cfsim.advise(**table, scores="120,118,200,210", round="last", samples=256)
    named = set(re.findall(r"\d-\d on \d", advice.verdict))
    assert named == {str(advice.moves[0]), str(advice.rival)}


def test_no_reason_is_one_that_the_rules_make_void():
    def reasons(rules):
        return {
            str(line_between(view, better, worse))
            for view in views(60, 2, rules, every=3) + views(30, 4, rules, every=3)
            for better in view.moves
            for worse in view.moves
        }

    for rules, words in [
        (cfsim.Rules(double_blank=0), "when 0-0 is unseen"),
        (cfsim.Rules(toes=1), "a double of a number of which"),
    ]:
        assert any(words in each for each in reasons(None))
        assert not any(words in each for each in reasons(rules))
