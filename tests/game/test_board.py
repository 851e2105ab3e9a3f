"""Boards and replays, with values worked by hand."""

import pytest
from helpers import lay, opened, tiles

import cfsim
from cfsim import Tile
from cfsim.game.board import Board
from cfsim.game.board_counts import feet_on_table, fewest_on_table, unexplained_ends
from cfsim.game.events import Event
from cfsim.game.replay import Holdings, replay, replay_with_hands
from cfsim.game.round import move_of

RULES = cfsim.Rules(set=6, opening_arms=2, toes=2)


def as_told(board):
    return board.listed_ends, board.foot, board.toes_left, board.playable


def test_nothing_is_playable_before_the_opening_and_only_its_number_after_it():
    assert as_told(Board.empty(RULES)) == ("none", -1, 0, set())
    assert as_told(Board.opened_with(RULES, Tile(6, 6))) == ("none", 6, 2, {6})


def test_a_board_through_its_arms_a_foot_and_a_plain_move():
    board = Board.opened_with(RULES, Tile(6, 6))
    for tile, on, expected in [
        (Tile(6, 4), 6, ("4", 6, 1, {6})),
        (Tile(6, 1), 6, ("4 1", -1, 0, {4, 1})),
        (Tile(4, 4), 4, ("1", 4, 2, {4})),
        (Tile(4, 1), 4, ("1 1", 4, 1, {4})),
        (Tile(4, 0), 4, ("1 1 0", -1, 0, {1, 0})),
        (Tile(5, 1), 1, ("5 1 0", -1, 0, {5, 1, 0})),
    ]:
        board = board.after(move_of(RULES, tile, on))
        assert as_told(board) == expected


def test_a_toe_does_not_close_another_end_of_its_number_and_the_old_board_stays():
    before = Board(ends=(0, 0, 0, 1, 0, 0, 0), foot=3, toes_left=2, toes=2)
    after = before.after(move_of(RULES, Tile(5, 3), 3))
    assert as_told(after) == ("5 3", 3, 1, {3})
    assert as_told(before) == ("3", 3, 2, {3})
    assert after.open_numbers == {5, 3}
    assert after.places == before.places == 3


@pytest.mark.parametrize(
    ("places", "feet", "fewest"), [(4, 0, 5), (6, 1, 9), (10, 3, 17), (5, None, 0), (2, None, 0)]
)
def test_the_feet_and_tiles_behind_so_many_ends(places, feet, fewest):
    assert feet_on_table(cfsim.Rules(), places) == feet
    assert fewest_on_table(cfsim.Rules(), places) == fewest


def test_a_double_explains_no_end():
    board = Board(ends=(1, 0, 0, 0, 2, 0, 1), foot=-1, toes_left=0, toes=2)
    assert unexplained_ends(board, tiles("6-4 0-0")) == [0, 4]


def test_a_replay_changes_the_board_only_where_a_tile_is_laid():
    events = [
        Event(0, "draw", Tile(6, 6)),
        Event(0, "play", Tile(6, 6)),
        Event(1, "play", Tile(6, 2), 6),
        Event(0, "draw", Tile(6, 3)),
        Event(0, "play", Tile(6, 3), 6),
        Event(1, "pass"),
        Event(0, "play", Tile(5, 2), 2),
    ]
    steps = list(replay(RULES, events))
    assert [step.event for step in steps] == events
    assert [as_told(step.after) for step in steps] == [
        ("none", -1, 0, set()),
        ("none", 6, 2, {6}),
        ("2", 6, 1, {6}),
        ("2", 6, 1, {6}),
        ("3 2", -1, 0, {3, 2}),
        ("3 2", -1, 0, {3, 2}),
        ("5 3", -1, 0, {5, 3}),
    ]
    assert [step.before for step in steps[1:]] == [step.after for step in steps[:-1]]


def held(first, second, yard):
    return Holdings((tuple(tiles(first)), tuple(tiles(second))), tuple(tiles(yard)))


def test_a_replay_follows_the_hands_and_the_yard():
    round_ = lay(opened("9-9 9-4 2-1 | 3-1", "8-7 4-0 6-5", opening_arms=1), "9-4")
    assert [holdings for _, holdings in replay_with_hands(round_.rules, round_.record())] == [
        held("9-4 2-1", "3-1", "8-7 4-0 6-5"),
        held("9-4 2-1", "3-1 8-7", "4-0 6-5"),
        held("2-1", "3-1 8-7", "4-0 6-5"),
        held("2-1", "3-1 8-7 4-0", "6-5"),
    ]


def test_an_event_can_be_taken_back():
    now = held("2-1", "3-1 4-0", "6-5")
    assert now.before(Event(1, "draw", Tile(4, 0))) == held("2-1", "3-1", "4-0 6-5")
    assert now.before(Event(0, "play", Tile(9, 4), 9)) == held("2-1 9-4", "3-1 4-0", "6-5")
    assert now.before(Event(None, "play", Tile(9, 9))) == now
