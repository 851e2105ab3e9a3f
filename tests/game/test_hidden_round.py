"""A round with hidden hands agrees with the readable round, under any rules."""

import copy
import random

import pytest
from helpers import play_randomly, seeds, tables, tiles
from hypothesis import given, settings

import cfsim
from cfsim.game.game import rounds_of
from cfsim.game.hidden_round import HiddenRound


def report(hidden, event):
    seat, action, tile, on, _ = event.seen_by(hidden.me)
    if action == "draw":
        hidden.draw(seat, tile)
    elif action == "pass":
        hidden.pass_turn(seat)
    elif on is None:
        hidden.open(seat, tile)
    else:
        hidden.play(seat, tile, on)


def accepts(hidden, action, *arguments):
    trial = copy.copy(hidden)
    vars(trial).update({k: v.copy() for k, v in vars(hidden).items() if hasattr(v, "copy")})
    try:
        getattr(trial, action)(*arguments)
    except cfsim.CfsimError:
        return False
    return True


@settings(max_examples=60)
@given(tables([6, 9], most_players=5), seeds)
def test_it_shows_allows_and_ends_what_the_readable_round_does(table, seed):
    players, rules = table
    game = cfsim.Game(players, seed=seed, rules=rules.replace(rounds="one"))
    (real,) = rounds_of(game)
    me = seed % players
    hidden = HiddenRound(game.rules, "abcde"[:players], me, real.dealt.hands[me])

    def catch_up():
        for event in real.events[len(hidden.events) :]:
            assert hidden.ending is None
            report(hidden, event)

    for _ in play_randomly(game, seed):
        catch_up()
        hidden.start_turn(game.seat, "play")
        view = game.view(me)
        assert hidden.view(0, view.opening_doubles, view.totals) == view
        if game.seat == me:
            tile = random.Random(len(view.played)).choice(view.hand)
            allowed = {on for on in tile if accepts(hidden, "play", me, tile, on)}
            assert allowed == {move.covers for move in view.moves if move.tile == tile}
            assert accepts(hidden, "pass_turn", me) == view.can_keep
            assert not any(accepts(hidden, "draw", me, each) for each in real.yard[:1])
    catch_up()
    assert hidden.events == list(game.view(me).events)
    is_public = real.ending == "out" or (
        rules.round_ends == "first-pass" and real.events[-1].action == "pass"
    )
    assert hidden.ending in ([real.ending] if is_public else [real.ending, None])


def test_once_everybody_has_passed_the_round_is_blocked():
    rules = cfsim.Rules(set=6, hand_size=2, yard_reserve=28)
    hidden = HiddenRound(rules, ["me", "Ann"], 0, tiles("6-6 1-0"))
    hidden.open(0, cfsim.Tile(6, 6))
    assert hidden.ending is None
    hidden.pass_turn(1)
    assert hidden.ending == "blocked"
    assert accepts(hidden, "pass_turn", 0)  # people write the passes that make them notice
    with pytest.raises(cfsim.CfsimError, match="Ann has passed .* blocked"):
        hidden.play(1, cfsim.Tile(6, 2), None)
