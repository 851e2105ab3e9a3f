"""A position built by hand for each sentence of the rules."""

import pytest
from helpers import history, lay, opened, tiles

import cfsim
from cfsim.game.openings import opening_doubles


def scores(round_):
    return round_.record().scores


def moves(round_):
    return [str(move) for move in round_.moves]


@pytest.mark.parametrize(("highest", "count"), [(6, 28), (9, 55), (12, 91), (15, 136), (18, 190)])
def test_a_set_holds_each_pair_once(highest, count):
    assert len(set(cfsim.Rules(set=highest).tiles)) == count


def test_standard_hand_sizes():
    assert [cfsim.Rules().tiles_dealt(n) for n in range(2, 7)] == [21, 14, 10, 8, 7]
    assert [cfsim.Rules(set=6).tiles_dealt(n) for n in (2, 3)] == [10, 7]


@pytest.mark.parametrize(
    ("rounds", "doubles"),
    [("down", "6543210"), ("down-and-up", "6543210123456"), ("one", "6")],
)
def test_rounds_open_with_their_doubles_from_fresh_hands(rounds, doubles):
    game = cfsim.Game(2, seed=1, rules=cfsim.Rules(set=6, rounds=rounds))
    while not game.is_over:
        game.play(game.moves[0])
    played = game.record().rounds
    firsts = [next(e.tile for e in each.events if e.action == "play") for each in played]
    assert "".join(str(tile.high) for tile in firsts) == doubles
    assert all(len(hand) == 10 for each in played for hand in each.hands)
    assert len({each.hands for each in played}) == len(played)


def test_the_holder_lays_the_double_and_the_next_seat_moves():
    round_ = opened("9-1 2-1 | 9-9 3-1 | 9-2 4-1")
    assert (history(round_), round_.seat) == (["seat 1 opens with 9-9"], 2)


def test_players_draw_in_turn_for_the_double_and_keep_their_draws():
    round_ = opened("9-1 | 9-2 | 9-3", "2-1 3-1 9-9 4-1", first_seat=1)
    assert history(round_) == [
        "seat 1 draws 2-1", "seat 2 draws 3-1", "seat 0 draws 9-9", "seat 0 opens with 9-9",
    ]  # fmt: skip
    assert round_.hands[1] == tiles("9-2 2-1")


def test_the_first_draw_passes_round_the_table_with_the_rounds():
    firsts = set()
    for seed in range(6):
        game = cfsim.Game(3, seed=seed)
        while not game.is_over:
            game.play(game.moves[0])
        for number, round_ in enumerate(game.record().rounds):
            if round_.events[0].action == "draw":
                assert round_.events[0].seat == number % 3
                firsts.add(round_.events[0].seat)
    assert firsts == {0, 1, 2}


def test_arms_come_first_and_their_far_halves_open_afterwards():
    round_ = opened("9-9 9-2 9-4 2-1 | 9-1 9-3 9-5 3-1")
    lay(round_, "9-1", "9-2")
    assert moves(round_) == ["9-5 on 9", "9-3 on 9"]
    lay(round_, "9-3", "9-4")
    assert moves(round_) == ["3-1 on 3", "3-1 on 1"]


def test_an_end_takes_one_tile():
    round_ = lay(opened("9-9 4-1 8-8 | 9-4 4-2 1-0", opening_arms=1), "9-4", "4-1")
    assert moves(round_) == ["1-0 on 1"]


def test_a_drawn_tile_that_fits_must_be_played_and_one_that_does_not_ends_the_turn():
    round_ = opened("9-9 2-1 | 3-1", "4-1 9-5 9-6")
    assert history(round_)[1:] == ["seat 1 draws 4-1", "seat 0 draws 9-5"]
    assert (round_.seat, moves(round_)) == (0, ["9-5 on 9"])


def test_an_empty_yard_means_a_pass_and_not_the_end():
    round_ = opened("9-9 9-1 2-1 | 3-1")
    assert (history(round_)[1:], round_.ending, round_.seat) == (["seat 1 passes"], None, 0)


def test_toes_come_first_and_then_all_ends_are_open_again():
    round_ = opened("9-9 9-2 4-1 4-5 8-8 | 9-4 4-4 4-3 2-1 7-7", opening_arms=2)
    lay(round_, "9-4", "9-2", "4-4", "4-1")
    assert moves(round_) == ["4-3 on 4"]
    lay(round_, "4-3", "5-4")
    assert moves(round_) == ["2-1 on 2", "2-1 on 1"]


def test_a_foot_that_cannot_be_filled_drains_the_yard_and_blocks():
    round_ = lay(opened("9-9 4-4 8-1 | 9-4 7-1", "2-1 3-1 5-1", opening_arms=1), "9-4", "4-4")
    assert (round_.ending, round_.yard, scores(round_)) == ("blocked", [], (13, 17))


def test_going_out_ends_the_round_at_once_even_in_a_foot():
    round_ = lay(opened("9-9 9-2 | 9-1"), "9-1")
    assert (round_.ending, round_.moves, scores(round_)) == ("out", (), (11, 0))


def test_pips_the_double_blank_and_blank_halves():
    assert scores(lay(opened("9-9 7-2 6-0 5-5 | 9-1"), "9-1")) == (25, 0)
    assert scores(lay(opened("9-9 0-0 6-0 | 9-1"), "9-1")) == (56, 0)
    assert scores(lay(opened("9-9 0-0 6-0 | 9-1", blank_half=25, double_blank=7), "9-1")) == (38, 0)


@pytest.mark.parametrize(
    ("charged_on", "out", "blocked"),
    [("going-out", 50, 0), ("last-tile-played", 50, 50), ("none", 0, 0)],
)
def test_the_penalty_for_a_last_double(charged_on, out, blocked):
    rules = {"opening_arms": 1, "double_finish_on": charged_on}
    assert scores(lay(opened("9-9 4-4 | 9-4 2-1", **rules), "9-4", "4-4")) == (out, 3)
    assert scores(opened("9-9 | 2-1", **rules)) == (out, 3)
    assert scores(lay(opened("9-9 4-4 1-0 | 9-4 2-1", **rules), "9-4", "4-4")) == (1 + blocked, 3)


def test_draw_together_finishes_the_circuit_while_the_yard_lasts():
    hands = "9-1 | 9-2 | 9-3"
    rules = {"opening": "draw-together"}
    assert history(opened(hands, "9-9 2-1 3-1 4-1", **rules))[1:] == [
        "seat 1 draws 2-1", "seat 2 draws 3-1", "seat 0 opens with 9-9",
    ]  # fmt: skip
    assert opened(hands, "9-9 2-1 3-1 4-1", yard_reserve=2, **rules).yard == tiles("3-1 4-1")


def test_a_double_that_is_set_aside_is_laid_by_nobody():
    round_ = opened("9-1 2-1 | 9-2 3-1", first_seat=1, opening="set-aside")
    assert (round_.events[0].to_dict(), round_.seat) == ({"seat": None, "play": "9-9"}, 1)


def test_highest_held_passes_over_used_doubles_until_the_turn_of_the_game():
    rules = cfsim.Rules(set=6, opening="highest-held", rounds="down-and-up")
    assert opening_doubles(rules, tiles("6-6 2-2 5-5 0-0 1-1")) == tiles("4-4 3-3")
    assert len(opening_doubles(rules, tiles("6-6 2-2 5-5 0-0 1-1 3-3 4-4"))) == 7
    round_ = opened("6-6 3-3 4-1 | 4-4 2-1", double="4-4 3-3", opening="highest-held")
    assert history(round_) == ["seat 1 opens with 4-4"]


@pytest.mark.parametrize(
    ("hands", "happens"),
    [
        ("6-6 4-1 | 4-4 3-3", ["seat 1 opens with 4-4"]),
        ("6-6 1-1 | 2-2 5-5", ["seat 1 opens with 2-2"]),
        ("5-5 4-1 | 6-6 2-1", ["seat 1 opens with 6-6"]),
        ("5-1 4-1 | 6-1 2-1", ["seat 0 draws 3-1", "seat 1 draws 0-0", "seat 1 opens with 0-0"]),
    ],
)
def test_the_next_double_down_opens_the_round_of_four(hands, happens):
    rules = cfsim.Rules(set=6, opening="next-lower")
    doubles = opening_doubles(rules, tiles("5-5 5-5"))  # whichever opened the two rounds before
    round_ = opened(hands, "3-1 0-0 4-0", " ".join(map(str, doubles)), set=6, opening="next-lower")
    assert history(round_)[: len(happens)] == happens


def test_until_fits_and_a_drawn_tile_that_waits():
    hands = "9-9 9-1 2-1 | 3-1"
    yard = "4-1 5-1 9-5 6-1"
    drawing = opened(hands, yard, draw="until-fits")
    assert (drawing.seat, drawing.yard) == (1, tiles("6-1"))
    waiting = opened(hands, yard, draw="until-fits", drawn_tile="wait")
    assert (waiting.seat, waiting.yard) == (0, tiles("6-1"))


def test_the_reserve_is_drawn_only_for_the_opening_double():
    round_ = opened("2-1 | 3-1", "4-1 9-9 9-5", yard_reserve=3)
    assert (round_.ending, round_.yard) == ("blocked", tiles("9-5"))


def test_first_pass_and_dead_table():
    assert opened("9-9 9-1 | 3-1", round_ends="first-pass").ending == "blocked"
    assert opened("9-9 9-1 | 3-1", "4-1", round_ends="first-pass").ending is None
    dead = opened("9-9 2-1 | 3-1", "4-1 5-1", round_ends="dead-table")
    assert (dead.ending, len(dead.yard)) == ("blocked", 2)


def test_an_illegal_move_is_refused():
    game = cfsim.Game(2, seed=1)
    with pytest.raises(cfsim.CfsimError, match="not a legal move"):
        game.play(cfsim.Move(1, 0, 1, False, 1, 0))
