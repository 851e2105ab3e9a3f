"""`coach` plays the move that advice gives."""

import json

import pytest
from helpers import typed, views

import cfsim
from cfsim.strategies.builtin.coach import coach

pytestmark = pytest.mark.slow
ONE_ROUND = cfsim.Rules(set=6, rounds="one", drawn_tile="optional")


def test_it_plays_the_move_that_advice_gives():
    for view in views(3, 3):
        assert coach.choose(view) == cfsim.advise(view).moves[0]


def test_a_change_to_the_judges_moves_needs_a_new_revision():
    quick = coach.with_params(samples=32)
    places = [view.moves.index(quick.choose(view)) for view in views(12, 3, every=2)]
    assert (coach.revision, places) == (1, [1, 0, 1, 1, 1, 2, 1, 4, 3, 1, 0, 0])


def test_its_stored_games_outlast_a_revision_that_cannot_resume_them(cli, monkeypatch):
    played = cfsim.simulate("coach:samples=16,greedy", 4, seed=1, rules=ONE_ROUND, out="run")
    rounds, record = played.rounds, played.replay(1)
    monkeypatch.setattr(type(coach), "revision", 2)
    monkeypatch.setattr("cfsim.advice.judge.judge", None)
    assert cfsim.load("run").rounds.equals(rounds)
    assert cfsim.load("run").replay(1) == record
    assert "another version of coach. Start a new run" in cli("run --out run --resume").err


def test_the_engine_offers_it_within_the_limits_of_a_search(cli, monkeypatch):
    position = {"hand": "9-4 6-6 3-0 0-0", "ends": "6 4 4 0", "opponents": [3, 5]}
    requests = [position | {"strategy": name} for name in ("coach", "coach:samples=99999")]
    typed(monkeypatch, *map(json.dumps, requests))
    answer, refusal = map(json.loads, cli("engine").out.splitlines())
    assert answer["tile"] == str(cfsim.advise(**position).moves[0].tile)
    assert refusal["code"] == "too_costly"
