import os
import pickle

import numpy as np
import pytest
from helpers import fast_and_plain, seeds, tables, views
from hypothesis import given, settings
from hypothesis import strategies as st

import cfsim
from cfsim.cli.bench import checksum
from cfsim.network.seated import SeatedNetwork
from cfsim.network.weights import OVERALL, Network, Shape
from cfsim.search.evidence import slots_of
from cfsim.search.inference import likelihoods
from cfsim.search.worlds import Worlds
from cfsim.simd.functions import c_function
from cfsim.training import learner, trainer

MASTER = cfsim.find_strategy("master")
SHORT = cfsim.Rules(set=6)


@pytest.mark.parametrize("highest", [pytest.param(6, marks=pytest.mark.slow), 9])
@settings(max_examples=8)
@given(st.data(), seeds)
def test_master_plays_alike_on_the_engine_and_from_views(highest, data, seed):
    players, rules = data.draw(tables([highest], most_players=6))
    seated = ["master", *["random"] * (players - 1)]
    fast, plain = fast_and_plain(seated, players, seed=seed, rules=rules.replace(rounds="one"))
    assert fast.rounds.equals(plain.rounds)


def test_whole_numbers_give_what_the_floats_were_trained_to():
    seated = MASTER.seated(cfsim.Rules(), 2)
    inputs = []
    values = []
    for view in views(30):
        position = seated.position_of(view)
        c_function(seated.valuer, 1)(position.address)
        overall = position["overall"][: OVERALL // 2].view("i4")
        words = np.concatenate([overall, position["rows"].T[:10].ravel().view("i4")])
        inputs.append(words.view(np.int16))
        values.append(seated.values(view)[-1])
    floats = learner.values_of(MASTER.network_for(2).floats, np.array(inputs))
    # The unit is 2.5 average tiles: 495 pips, 50 for the 0-0 and 50 for a finish, among 55.
    unit = 2.5 * 595 / 55
    assert np.abs(floats * unit - np.array(values)).max() < 0.5


def value_in_whole_numbers(network, position, highest):
    """Work out with numpy the value of the move whose inputs are in the position."""
    w = {name: array.astype(np.int64) for name, array in network.arrays.items()}
    overall = position["overall"][: OVERALL // 2].view(np.int16)
    rows = position["rows"].T[: highest + 1].copy().view(np.int16)

    def hidden(sums):
        return np.clip((sums + 2**10) >> 11, 0, 2**15 - 1)

    sums = rows @ w["number"] + overall @ w["context"] + 256 * w["context_bias"]
    pooled = hidden((np.maximum(sums, 0) >> 2).sum(axis=0))
    lower = hidden(pooled @ w["lower"] + overall @ w["direct"] + 256 * w["lower_bias"])
    return hidden(lower @ w["upper"] + 256 * w["upper_bias"]) @ w["last"]


@pytest.mark.parametrize(
    ("shape", "highest"),
    [
        (Shape(), 9),
        pytest.param(Shape(), 18, marks=pytest.mark.slow),
        pytest.param(Shape(16, 16, 16), 6, marks=pytest.mark.slow),
        pytest.param(Shape(336, 48, 32), 12, marks=pytest.mark.slow),
    ],
)
def test_many_moves_valued_together_get_what_numpy_gives_each_alone(shape, highest):
    generator = np.random.default_rng(1)
    network = Network({k: generator.integers(-500, 500, size) for k, size in shape.arrays.items()})
    rules = cfsim.Rules(set=highest)
    hand = [tile for tile in rules.tiles if 0 < tile.low < tile.high <= 6]
    view = cfsim.position(hand=" ".join(map(str, hand)), ends="1 2 3 4 5 6", rules=rules)
    seated = SeatedNetwork(network, rules, 2)
    together = seated.position_of(view)
    c_function(seated.valuer, 1)(together.address)
    expected = []
    for place in range(len(view.moves)):
        alone = seated.position_of(view)
        alone["wanted"] = place
        c_function(seated.valuer, 1)(alone.address)
        expected.append(value_in_whole_numbers(network, alone, highest))
        assert alone["values"][place] == expected[-1]
    assert len(set(expected)) > 16
    assert together["values"][: len(expected)].tolist() == expected


@pytest.mark.slow
@pytest.mark.parametrize(("table", "least"), [("master,expert", 0.87), ("master,expert*3", 0.32)])
def test_master_is_strong(table, least):
    assert cfsim.simulate(table, 1200, seed=77).summary().win_rate_low.iloc[0] > least


def test_the_networks_keep_their_games():
    """Stored runs replay them, so these totals may never change."""
    rules = cfsim.Rules(rounds="one")
    tables = "master,expert", "grandmaster,master", "grandmaster,master,expert"
    totals = [cfsim.simulate(t, 6, seed=1, rules=rules).games.score.sum() for t in tables]
    assert [checksum(), *totals] == ["4eea7b812a51d5b2", 172, 590, 217]


def test_the_true_hand_explains_an_opponents_moves_better_than_most():
    network = MASTER.seated(cfsim.Rules(), 2)
    beaten = []
    for seed in range(12):
        game = cfsim.Game(seed=seed)
        for _ in range(12):
            game.play(MASTER.choose(game.view()))
        view = game.view()
        round_ = game.record().rounds[-1]
        slots = slots_of(view, {})
        other = 1 - view.seat
        fillings = Worlds(view, slots, seed).fillings(100)
        drawn = [e.tile for e in round_.events if e[:2] == (other, "draw")]
        fillings[0, slots.of_seat[other]] = [
            view.rules.tiles.index(t) for t in (*round_.hands[other], *drawn)
        ]
        chances = likelihoods(view, network, slots, fillings, 6)
        beaten.append((chances[0] > chances[1:]).mean())
    assert np.mean(beaten) > 0.75


@pytest.mark.slow
def test_training_learns_is_resumed_and_writes_a_file_that_plays(cli, folder, monkeypatch):
    monkeypatch.setattr(trainer, "_TILES_FOR_THE_TEST", 200_000)
    monkeypatch.setattr(trainer, "_TILES_FOR_A_POINT", 5000)
    first = cli("train --set 6 --minutes 0.05 --seed 1 --out mine.npz --json").json
    assert first["margin_lead_low"] > 0
    assert "trained before" in cli("train --out mine.npz").err
    assert "rules changed" in cli("train --out mine.npz --resume").err
    longer = cli("train --set 6 --minutes 0.06 --out mine.npz --resume --json --plot c.png").json
    assert longer["curve"][: len(first["curve"]) - 1] == first["curve"][:-1]
    assert longer["curve"][-1]["positions"] > first["curve"][-1]["positions"]
    cli("run --strategies mine.npz,greedy --set 6 --games 20 --out kept")
    assert cli("replay kept --strategies mine.npz").status == 0
    on = cfsim.train("mine.npz", field="greedy", players=3, minutes=0.01, rules=SHORT)
    assert on.to_dict()["field"] == ["greedy", "greedy"]


def test_without_the_extra_one_line_says_what_to_install(cli, monkeypatch):
    monkeypatch.setattr("cfsim.extras.find_spec", lambda name: None)
    ran = cli("train")
    assert (ran.status, ran.err.count("\n")) == (2, 1) and "[train]" in ran.err


class Runs:
    def __reduce__(self):
        return os.mkdir, ("it ran",)


def test_a_damaged_or_foreign_file_is_named_and_never_run(cli, folder):
    good = MASTER.network_for(2)
    whole = good.to_bytes()
    (folder / "cut.npz").write_bytes(whole[:5000])
    (folder / "flipped.npz").write_bytes(whole[:3000] + bytes([whole[3000] ^ 1]) + whole[3001:])
    (folder / "pickle.npz").write_bytes(pickle.dumps(Runs()))
    (folder / "short.npz").write_bytes(Network(dict(list(good.arrays.items())[1:])).to_bytes())
    np.savez("objects.npz", cfsim_network=1, number=np.array([Runs()]))
    np.savez("foreign.npz", weights=np.ones(3))
    np.savez("newer.npz", cfsim_network=2, **good.arrays)
    for name in [*(path.name for path in folder.glob("*.npz")), "missing.npz"]:
        ran = cli(f"run --strategies {name},greedy")
        assert (ran.status, ran.err.count("\n")) == (2, 1) and name in ran.err
    assert not (folder / "it ran").exists()
