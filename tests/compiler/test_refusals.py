"""What does not compile is refused in words, at the line that is to blame."""

import linecache

import pytest

import cfsim
from cfsim.compiler.flow import RefusalError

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
        (outside_change, "a change that outlasts the turn"),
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
