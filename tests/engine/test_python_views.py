"""The engine's lazy view can be used wherever a plain one can."""

import copy
import pickle
from dataclasses import FrozenInstanceError, replace
from typing import ClassVar

import pytest

import cfsim
from cfsim.engine.python_views import LazyView
from cfsim.runs.backends import EngineBackend
from cfsim.runs.batches import Detail, play_batch
from cfsim.runs.match import Match
from cfsim.runs.readable import play_game

RULES = cfsim.Rules(set=6)


class Collector:
    views: ClassVar = []

    def choose(self, view):
        self.views.extend([view, view.after(view.moves[0])])
        return view.moves[0]


@pytest.fixture(scope="module")
def lazy_and_plain():
    match = Match.seat([cfsim.strategy(Collector)] * 2, RULES, 1)
    backend = EngineBackend(match, [match.entrants[0].way(RULES, 2)])
    play_batch(backend, range(1), Detail.SUMS)
    lazy = [view for view in Collector.views if isinstance(view, LazyView)]
    Collector.views.clear()
    for game in range(2):
        play_game(match, game)
    return lazy, Collector.views


def test_it_equals_and_hashes_as_the_readable_games_view(lazy_and_plain):
    lazy, plain = lazy_and_plain
    assert set(lazy) == set(plain)
    assert lazy[0] != lazy[1]


def test_it_can_be_copied_and_amended_but_not_changed(lazy_and_plain):
    view = lazy_and_plain[0][0]
    assert copy.deepcopy(view) == pickle.loads(pickle.dumps(view)) == view
    assert replace(view, hand=()).unseen_count == view.unseen_count + view.hand_size
    with pytest.raises(FrozenInstanceError):
        view.hand = ()


def test_a_misspelt_name_is_said_to_be_missing_from_a_view(lazy_and_plain):
    with pytest.raises(AttributeError, match="'View' object has no attribute 'hands'"):
        _ = lazy_and_plain[0][0].hands
