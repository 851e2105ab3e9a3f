"""Any rules and any legal play, checked against an audit that shares no code with the game."""

from collections import Counter

from helpers import DATA, lay, opened, play_randomly, seeds, tables
from hypothesis import given, settings

import cfsim
from cfsim.game.record import turns


def audit(rules, round_):
    """Yields, before each play, what the legal moves were; then checks the ending and scores."""
    hands = [set(hand) for hand in round_.hands]
    yard = list(round_.yard)
    table = []
    ends = Counter()
    owed = []
    last = None

    def options(tiles):
        numbers = set(owed) or set(+ends)
        return {(tile, n) for tile in tiles for n in tile if n in numbers}

    for seat, action, tile, on, _ in round_.events:
        assert all(hands)
        if action == "draw":
            assert not options(hands[seat])
            assert not table or len(yard) > rules.yard_reserve
            assert tile == yard.pop(0)
            hands[seat].add(tile)
        elif action == "pass":
            assert not options(hands[seat])
            assert len(yard) <= rules.yard_reserve
        else:
            if on is not None:
                yield options(hands[seat])
                ends[on] -= 0 if owed else 1
                ends[sum(tile) - on] += not tile.is_double
            owed = (
                [tile.high] * (rules.toes if table else rules.opening_arms)
                if tile.is_double
                else owed[1:]
            )
            if seat is not None:
                hands[seat].remove(tile)
            table.append(tile)
            last = seat if tile.is_double else None
    assert sorted([*table, *yard, *(t for hand in hands for t in hand)]) == sorted(rules.tiles)
    assert (round_.ending == "out") == (not all(hands))
    if round_.ending == "blocked" and rules.round_ends != "first-pass":
        assert not any(map(options, hands))
        assert len(yard) <= rules.yard_reserve or (
            rules.round_ends == "dead-table" and not options(yard)
        )
    for seat, hand in enumerate(hands):
        pips = sum(
            sum(t) + rules.blank_half * (t.low == 0) if t.high else rules.double_blank for t in hand
        )
        pays = {"going-out": not hand, "last-tile-played": True, "none": False}[
            rules.double_finish_on
        ]
        assert round_.scores[seat] == pips + rules.double_finish * (pays and last == seat)


@given(tables(), seeds)
def test_any_legal_play_keeps_the_rules(table, seed):
    game = cfsim.Game(table[0], seed=seed, rules=table[1])
    offered = {}
    for each in play_randomly(game, seed):  # a drawn tile that is kept leaves the table as it was
        offered[each.round, len(each.view().played)] = [(m.tile, m.covers) for m in each.moves]
    record = game.record()
    laid = [sum(e.action == "play" for e in round_.events) for round_ in record.rounds]
    offered = [moves for (number, count), moves in offered.items() if count < laid[number]]
    legal = [moves for round_ in record.rounds for moves in audit(game.rules, round_)]
    assert list(map(sorted, offered)) == list(map(sorted, legal))
    assert len(record.rounds) == game.rules.round_count
    assert record.totals == game.totals


@settings(max_examples=15)
@given(tables([6, 9], 5), seeds)
def test_a_record_gives_back_the_views_that_its_players_had(table, seed):
    players, rules = table
    game = cfsim.Game(players, seed=seed, rules=rules)
    had = {}
    for each in play_randomly(game, seed):  # a view in which the tile was kept is overwritten
        view = each.view()
        had[view.round, len(view.played)] = view
    for view, move in turns(game.record()):
        assert view == had[view.round, len(view.played)]
        assert move in view.moves


def test_a_view_hides_what_others_drew_and_is_a_copy():
    game = cfsim.Game(3, seed=4)
    hidden = 0
    for each in play_randomly(game, 1):
        view = each.view()
        draws = [event for event in view.events if event.action == "draw"]
        assert all((event.tile is None) == (event.seat != view.seat) for event in draws)
        assert not any(isinstance(value, cfsim.Game | list) for value in vars(view).values())
        hidden += len(draws)
    assert hidden


def test_lacks_and_still_lacks():
    round_ = opened("9-9 9-4 4-2 8-8 7-7 | 3-1 6-5", "2-1 8-1", opening_arms=1)
    game = cfsim.Game(2, seed=1)
    game._rounds = [lay(round_, "9-4")]  # seat 1 has drawn on 9, and then on 4
    view = game.view(0)
    assert [n for n in range(10) if view.lacks(1, n)] == [4, 9]
    assert [n for n in range(10) if view.still_lacks(1, n)] == [4]
    assert (view.tiles_of(1), view.tiles_of(2), view.unseen(4), view.held(4)) == (4, 3, 8, 1)


def test_a_copy_goes_its_own_way():
    game = cfsim.Game(2, seed=1)
    twin = game.copy()
    before = game.record()
    list(play_randomly(twin, 1))
    assert twin.is_over
    assert game.record() == before


def test_one_whole_game_as_text():
    record = cfsim.simulate("greedy,random", 2, seed=1, rules="quick").replay(1)
    assert f"{record}\n" == (DATA / "playthrough.txt").read_text()
    assert set(record.to_dict()) == {"seats", "totals", "rounds"}
    assert set(record.to_dict()["rounds"][0]) == {"hands", "yard", "scores", "events"}
