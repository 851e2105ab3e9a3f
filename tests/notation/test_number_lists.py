import pytest

import cfsim
from cfsim.notation.tiles import parse_scores


@pytest.mark.parametrize(
    ("text", "scores"),
    [
        ("240,160,200", [240, 160, 200]),
        ("95,120,130", [95, 120, 130]),
        ("240,160 200", [240, 160, 200]),
        ("1040, 980", [1040, 980]),
        ("0,120", [0, 120]),
        ("05, 10", [5, 10]),
    ],
)
def test_scores_that_read_in_one_way(text, scores):
    assert parse_scores(text) == scores


@pytest.mark.parametrize(
    "text", ["1,040, 980", "1,040,980", "980 1,140", "1,140; 1,200", "1 040, 980", ["1,140", 980]]
)
def test_what_may_be_a_thousands_separator_is_refused(text):
    with pytest.raises(cfsim.CfsimError, match="could be one number or two"):
        parse_scores(text)


@pytest.mark.parametrize(
    "words",
    [
        ["chances", "1,040, 980", "--rounds-left", "0"],
        ["advise", "--hand", "6-4", "--ends", "6 4 4 0", "--scores", "1,040, 980"],
        ["advise", "--hand", "6-4", "--ends", "6 4 04"],
        ["sweep", "greedy,random", "--over", "double_blank=50,1,000"],
    ],
)
def test_each_command_says_what_is_ambiguous(words, cli):
    assert "could be one number" in cli("", *words).err
