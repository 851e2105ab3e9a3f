from collections import Counter
from itertools import permutations

import pytest
from helpers import play_randomly, seeds, tables, views
from hypothesis import given, settings
from scipy import stats

import cfsim
from cfsim.engine.rollouts import Rollouts
from cfsim.game import chance
from cfsim.game.game import rounds_of
from cfsim.game.openings import opening_doubles
from cfsim.game.round import Round
from cfsim.search.evidence import slots_of
from cfsim.search.worlds import Worlds

HIDDEN = 7


def doubles_first(tile):
    return tile.is_double


def small_view(seed):
    """A view late in a small round, where all the deals can be listed."""
    rules = cfsim.Rules(set=6, opening_arms=2, toes=2, rounds="one")
    game = cfsim.Game(3, seed=seed, rules=rules)
    while not game.is_over:
        view = game.view()
        if view.unseen_count <= HIDDEN and any(view.lacks(k, n) for k in (1, 2) for n in range(7)):
            return view
        game.play(max(game.moves, key=lambda move: move.is_double))
    return None


def exact_chances(view, habit):
    """By brute force: every way to deal the unseen tiles, weighted by the pasts that lead to it."""
    others = [seat for seat in range(3) if seat != view.seat]
    sizes = [view.hand_sizes[seat] for seat in others]
    chances = Counter()
    pasts = {}
    for order in permutations(view.unseen_tiles):
        now = frozenset(order[: sizes[0]]), frozenset(order[sizes[0] : sum(sizes)])
        weight = 1
        for seat, hand in zip(others, now, strict=True):
            if (seat, hand) not in pasts:
                pasts[seat, hand] = count_pasts(view, seat, hand, habit)
            weight *= pasts[seat, hand]
        chances[now] += weight
    return +chances


def count_pasts(view, seat, hand, habit):
    """How many orders of drawing explain what one seat did, given the hand that it holds now."""
    mine = [event for event in view.events if event.seat == seat]
    received = [*hand, *(event.tile for event in mine if event.action == "play")]
    count = 0
    for draws in permutations(received, sum(event.action == "draw" for event in mine)):
        held = set(received) - set(draws)
        queue = list(draws)
        for index, event in enumerate(view.events):
            if event.seat != seat:
                continue
            fitting = [tile for tile in held if set(tile) & event.playable]
            if event.action == "play":
                best = max(
                    fitting, key=lambda t: (t.is_double, view.rules.cost(t), t), default=None
                )
                if event.tile not in held or (
                    habit and event.on is not None and event.tile != best
                ):
                    break
                held.remove(event.tile)
            elif fitting:
                break
            elif event.action == "draw":
                tile = queue.pop(0)
                held.add(tile)
                goes_on = view.events[index + 1 :] and view.events[index + 1].seat == seat
                if set(tile) & event.playable and not goes_on:
                    break
        else:
            count += 1
    return count


@pytest.mark.slow
@pytest.mark.parametrize("habit", [None, doubles_first])
def test_the_sampler_agrees_with_exact_enumeration(habit):
    found = [view for view in map(small_view, range(60)) if view]
    checked = 0
    for view in found[:8]:
        exact = exact_chances(view, habit)
        others = [seat for seat in range(3) if seat != view.seat]
        worlds = Worlds(view, slots_of(view, dict.fromkeys(others, habit) if habit else {}), 1)
        sampled = Counter()
        for filling in worlds.fillings(30_000)[::10]:
            tiles = [view.rules.tiles[rank] for rank in filling]
            hands = ({tiles[slot] for slot in worlds._slots.of_seat[seat]} for seat in others)
            sampled[tuple(frozenset(hand - set(view.played)) for hand in hands)] += 1
        assert set(sampled) <= set(exact)
        if len(exact) > 1:
            expected = [3000 * weight / exact.total() for weight in exact.values()]
            assert stats.chisquare([sampled[world] for world in exact], expected).pvalue > 1e-4
            checked += 1
    assert checked >= 4


@settings(max_examples=30)
@given(tables([6, 9], 5), seeds)
def test_a_redealt_game_looks_the_same_and_could_have_happened(table, seed):
    players, rules = table
    for turn, game in enumerate(play_randomly(cfsim.Game(players, seed=seed, rules=rules), seed)):
        if turn % 23 != 3:
            continue
        view = game.view(turn % players)
        again = cfsim.redeal(view, turn)
        assert again.view(view.seat) == view
        round_ = Round(rules, *again._round.dealt)
        round_.open(opening_doubles(rules, view.opening_doubles[:-1]), view.round % players)
        while coming := view.events[len(round_.events) :]:
            moves = (m for m in round_.moves if (m.tile, m.covers) == coming[0][2:4])
            round_.play(next(moves) if coming[0].seat == round_.seat else cfsim.KEEP)
        assert round_.events == again._round.events


@pytest.mark.parametrize(
    ("players", "rules"),
    [(2, cfsim.Rules()), (4, cfsim.Rules(opening="set-aside", draw="until-fits", yard_reserve=2))],
)
def test_rollouts_equal_the_readable_game(players, rules):
    seated = [cfsim.find_strategy(name) for name in ("expert", "greedy")]
    rollouts = Rollouts(rules, players, [each.policy(rules, players) for each in seated])
    for view in views(8, players, rules, every=5):
        rollouts.start_from(view, [seat % 2 for seat in range(players)])
        decks = Worlds(view, slots_of(view, {}), chance.split(5, 1)).decks(1)
        points, _ = rollouts.play(decks, view.moves[:2])
        for index, move in enumerate(view.moves[:2]):
            game = cfsim.redeal(view, 5)
            game.play(move)
            while game.round == view.round and not game.is_over:
                game.play(seated[game.seat % 2].choose(game.view()))
            assert rounds_of(game)[0].record().scores == tuple(points[:, index, 0])
