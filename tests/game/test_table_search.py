"""Assumed tables, held against real games and against laying their tiles by brute force."""

import random
from collections import Counter
from functools import cache

import pytest
from helpers import play_randomly, seeds, tables
from hypothesis import given, settings

import cfsim
from cfsim.advice.tables import assumed_tables
from cfsim.game.board import Board
from cfsim.game.layouts import Layout
from cfsim.game.position import known_facts
from cfsim.game.round import legal_moves
from cfsim.search.completions import guessed_table


def can_be_replayed(rules, tiles, board, openings):
    """Try every order of laying the tiles, by the game's own rules."""

    @cache
    def leads_there(now, left):
        if not left:
            return now == board
        moves = legal_moves(rules, left, now.playable)
        return any(leads_there(now.after(move), left - {move.tile}) for move in moves)

    return any(
        leads_there(Board.opened_with(rules, double), frozenset(tiles) - {double})
        for double in openings
    )


def typed(view, *, played=(), has_yard=False):
    facts = {"hand": view.hand, "opponents": [view.tiles_of(k) for k in range(1, view.players)]}
    facts["ends"] = [n for n, count in enumerate(view.board.ends) for _ in range(count)]
    if view.toes_left:
        facts |= {"foot": view.foot, "toes": view.toes_left}
    yard = view.yard_size if has_yard else None
    return cfsim.position(**facts, played=played, yard=yard, rules=view.rules)


def assert_counts_hold(table):
    """Hold a whole table to what every real one obeys."""
    rules = table.rules
    doubles = [tile.high for tile in table.played if tile.is_double]
    halves = Counter(n for tile in table.played if not tile.is_double for n in tile)
    assert len({*table.played, *table.hand}) == len(table.played) + table.hand_size
    assert len(table.played) + sum(table.hand_sizes) + table.yard_size == len(rules.tiles)
    assert table.board.places == rules.opening_arms + (len(doubles) - 1) * (rules.toes - 1)
    dealt = rules.tiles_dealt(table.players) * table.players
    assert 0 <= table.yard_size <= len(rules.tiles) - dealt

    def halves_pair_up(opening):
        spare = Counter(halves)
        spare.subtract(dict(enumerate(table.board.ends)))
        spare.subtract({n: rules.opening_arms if n == opening else rules.toes + 1 for n in doubles})
        spare[table.foot] += table.toes_left
        return all(count >= 0 and count % 2 == 0 for count in spare.values())

    assert any(map(halves_pair_up, doubles))


@pytest.mark.slow
@settings(max_examples=30)
@given(tables([6, 9, 12], most_players=6), seeds)
def test_a_position_from_a_real_game_always_gets_a_table(table, seed):
    players, rules = table
    game = cfsim.Game(players, seed=seed, rules=rules)
    for turn, _ in enumerate(play_randomly(game, seed)):
        if turn > 60:
            break
        if turn % 7 != seed % 7:
            continue
        view = game.view()
        for position in (
            typed(view),
            typed(view, played=view.played[::3], has_yard=True),
            typed(view, played=view.played, has_yard=True),
        ):
            assert known_facts(position).is_reachable, view
            guess = guessed_table(position, 0, is_yard_known=known_facts(position).has_yard)
            if guess.is_reachable:
                assert_counts_hold(guess.view)


@pytest.mark.parametrize(("arms", "toes"), [(4, 3), (2, 2), (1, 1), (1, 3)])
def test_assumed_tables_can_be_laid_tile_by_tile(arms, toes):
    rules = cfsim.Rules(set=6, opening_arms=arms, toes=toes, hand_size=7)
    checked = 0
    for seed in range(6):
        game = cfsim.Game(2, seed=seed, rules=rules.replace(rounds="one"))
        for turn, _ in enumerate(play_randomly(game, seed)):
            if turn in (2, 6, 9):
                for table in assumed_tables(typed(game.view())).views[:2]:
                    assert can_be_replayed(rules, table.played, table.board, [cfsim.Tile(6, 6)])
                    checked += 1
    assert checked >= 12


@pytest.mark.slow
def test_a_layout_can_be_laid_just_if_brute_force_lays_it():
    rules = cfsim.Rules(set=6, opening_arms=2, toes=2)
    opening = cfsim.Tile(6, 6)
    others = [tile for tile in rules.tiles if tile != opening]
    dice = random.Random(1)
    answers = Counter()
    while min(answers[True], answers[False]) < 10:
        tiles = [opening, *dice.sample(others, dice.randint(4, 9))]
        listed = dice.choices(range(7), k=1 + sum(tile.is_double for tile in tiles))
        ends = tuple(map(listed.count, range(7)))
        layout = Layout(rules, opening, ends, tiles)
        if not layout.mismatch:
            answer = can_be_replayed(rules, tiles, Board(ends, -1, 0, 2), [opening])
            assert layout.can_be_laid() == answer
            answers[answer] += 1


@pytest.mark.parametrize(
    "facts",
    [
        {"hand": "0-0 9-8 7-6", "ends": "0 0 9 7", "opponents": 1},
        {"hand": "9-4 6-6 3-0 0-0", "ends": "6 4 4 0", "opponents": "3,5", "drew": "1:6,4"},
        {"hand": "8-3 6-3 4-4 7-0 3-2 2-0", "ends": "0 1 4 5 5 6 6 7 7 7 9 9 9 9"},
        {"hand": "9-4 6-6 3-0", "ends": "6 4 0"},
        {"hand": "6-1 6-2", "foot": 6, "toes": 2},
        {"hand": "9-1 9-8 9-0 0-0 8-8 5-4 7-2 3-1 6-5 4-2", "foot": 9, "toes": 3, "ends": "3"},
    ],
)
def test_what_is_left_out_is_filled_in_as_play_could_have(facts):
    position = cfsim.position(**facts)
    found = assumed_tables(position)
    assert known_facts(position).is_reachable and found.are_reachable
    for table in found.views:
        assert_counts_hold(table)
        assert table.moves == position.moves


@pytest.mark.parametrize(
    "changes",
    [
        {"ends": "0 9 7 7 1", "rules": cfsim.Rules(toes=1)},  # such a foot makes no further end
        {"yard": 1},  # fifty tiles, with one double among them
        {"yard": 30},  # more than was left after the deal
        {"yard": 13},  # nobody drew, and yet one hand is two tiles shorter
        {"played": "5-5 4-4"},  # a foot would have made more ends
    ],
)
def test_it_is_said_where_no_table_fits(changes):
    facts = {"hand": "0-0 9-8 7-6", "ends": "0 0 9 7", "opponents": 1}
    position = cfsim.position(**facts | changes)
    assert "no legal sequence of moves" in position.assumptions[-1]
    assert not assumed_tables(position).are_reachable
