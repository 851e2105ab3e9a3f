"""What does not compile is refused in words, at the line that is to blame."""

import gc
import linecache
import weakref

import pytest

import cfsim
from cfsim.compiler import policies, trial
from cfsim.compiler.flow import RefusalError
from cfsim.simd.emitter import builder

SEEN = []


def order_of_a_set(view, move):
    halves = {move.high, move.low}
    return list(halves)[0]  # to blame  # noqa: RUF015


def outside_change(view, move):
    SEEN.append(move.cost)  # to blame
    return move.cost


def used_twice(view, move):
    lows = (tile.low for tile in view.hand)
    total = sum(lows)
    return total + max(lows, default=0)  # to blame


def grown_in_its_loop(view, move):
    halves = [move.high]
    for half in halves:
        halves.append(half)  # to blame
    return len(halves)


def _hidden(view):
    return len(view.unseen_tiles)  # to blame


def in_a_helper(view, move):
    return move.cost + _hidden(view)


@pytest.mark.parametrize(
    ("function", "construct"),
    [
        (order_of_a_set, "a result that depends on the order of a set"),
        (outside_change, "a change to an object that lives outside the function"),
        (used_twice, "using a generator twice"),
        (grown_in_its_loop, "changing a collection while looping over it"),
        (in_a_helper, "view.unseen_tiles"),
    ],
)
def test_a_refusal_names_the_construct_and_its_line(function, construct):
    with pytest.raises(RefusalError) as raised:
        cfsim.strategy(function).policy(cfsim.Rules(set=6), 2)
    assert raised.value.construct == construct
    assert "# to blame" in linecache.getline(*raised.value.place)


@pytest.mark.parametrize("is_refused", [False, True])
@pytest.mark.slow
def test_what_was_emitted_is_let_go(is_refused, monkeypatch):
    def function(view, move):
        if is_refused:
            SEEN.append(view.held(move.shows))
        return view.held(move.shows) + 17 // move.cost if move.cost else 0

    def view_and_note(*arguments):
        emitted.append(weakref.ref(builder().module))
        return view_of_lanes(*arguments)

    emitted, view_of_lanes = [], policies.view_of_lanes
    monkeypatch.setattr(policies, "view_of_lanes", view_and_note)
    for _ in range(2):
        assert bool(cfsim.strategy(function).way(cfsim.Rules(set=6), 2).obstacle) == is_refused
    gc.collect()
    assert emitted
    assert not any(module() for module in emitted)


def test_the_trial_stops_when_its_time_is_up(monkeypatch):
    rules = cfsim.Rules(set=6)
    policy = cfsim.find_strategy("long-suit").policy(rules, 2)
    whole = sum(1 for _ in trial.trial_turns(policy, rules, 2))
    monkeypatch.setattr(trial, "_MOST_SECONDS", 1e-9)
    checked = [len(sample) for _, _, sample in trial.trial_turns(policy, rules, 2)]
    assert sum(checked) == 1
    assert len(checked) < whole / 10
