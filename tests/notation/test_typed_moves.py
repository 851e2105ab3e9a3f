import pytest
from helpers import typed

import cfsim
from cfsim.notation.typed_moves import moves_meant

HAND = "8-8 8-3 7-7 7-6 7-5 6-6 6-5 6-4 6-1 5-5 5-4 5-2 4-1 1-0"
VIEW = cfsim.position(hand=HAND, ends="8 8 6 6 4 4 1 0", opponents=13)
BOTH_ENDS = moves_meant("1-0", VIEW)


@pytest.mark.parametrize(
    ("answer", "move"),
    [("1", "1-0 on 1"), ("on 0", "1-0 on 0"), ("blank", "1-0 on 0"), ("88", "8-8 on 8")],
)
def test_after_which_end_a_number_is_an_end(answer, move):
    assert list(map(str, moves_meant(answer, VIEW, BOTH_ENDS))) == [move]


@pytest.mark.parametrize("answer", ["2", "13", ""])
def test_after_which_end_no_number_picks_from_the_list(answer):
    with pytest.raises(cfsim.CfsimError, match="Type 1 or 0"):
        moves_meant(answer, VIEW, BOTH_ENDS)


@pytest.mark.parametrize(("answer", "tile"), [("10", "1-0"), ("14", "4-1")])
def test_a_number_that_is_in_the_list_and_a_tile_in_the_hand_is_asked_about(answer, tile):
    with pytest.raises(cfsim.CfsimError, match=f"move {answer} or the tile {tile}"):
        moves_meant(answer, VIEW)
    assert moves_meant("12", VIEW) == [VIEW.moves[11]]


def test_the_game_plays_on_the_end_that_was_answered(cli, monkeypatch):
    typed(monkeypatch, "94", "", "80", "82", "62", "63", "53", "1-0", "1", "quit")
    printed = cli("play --rule rounds=one --seed 7 --against expert").out
    assert "you play 1-0 on 1" in printed and "you play 8-8" not in printed
