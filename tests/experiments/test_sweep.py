import shlex
from itertools import product

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import cfsim
from cfsim.experiments.driver import Table
from cfsim.experiments.sweep import AtSetting, SweepData
from cfsim.experiments.sweep_axes import axes_of
from cfsim.reports.sweep_verdict import sweep_verdict
from cfsim.results.figures import ScoredStanding
from cfsim.stats.intervals import Estimate
from cfsim.strategies.lookup.finder import Finder

PAIR = "greedy,doubles-first"
FAMILY = cfsim.find_rules("family")


@pytest.mark.parametrize(
    ("over", "table", "rules"),
    [
        ({"toes": [3, 2]}, "block-with-chickie,greedy", {"toes": 2}),
        ({"players": [2, 4]}, "block-with-chickie,greedy," * 2, None),
        ({"keep": ["all", 1]}, "block-with-chickie:keep=1,greedy", None),
        ({"rules": ["standard", FAMILY]}, "block-with-chickie,greedy", FAMILY),
        ({"toes": [2], "rules": ["family"]}, "block-with-chickie,greedy", FAMILY.replace(toes=2)),
    ],
)
def test_each_setting_is_the_run_that_it_stands_for(over, table, rules):
    swept = cfsim.sweep("block-with-chickie,greedy", over, 1000, seed=1)
    direct = cfsim.simulate(table, 1000, seed=1, rules=rules)
    assert np.array_equal(swept.summary().tail(2), direct.summary())
    assert np.array_equal(swept.luck().tail(2), direct.luck())
    assert np.array_equal(swept.game_stats().tail(1), direct.game_stats())


@pytest.mark.parametrize(
    ("values", "meant"),
    [
        ("2..4", [2, 3, 4]),
        (" 0 .. 50:25, 70", [0, 25, 50, 70]),
        ("9..4:2", [9, 7, 5]),
        (range(0, 9, 4), [0, 4, 8]),
        (np.arange(2), [0, 1]),
        (7, [7]),
    ],
)
def test_ranges(values, meant):
    swept = cfsim.sweep(PAIR, {"blank_half": values}, 2, seed=1)
    assert list(swept.summary().index.unique("blank_half")) == meant


def test_a_range_of_fractions_reaches_its_end():
    swept = cfsim.sweep("show-scarce,greedy", {"weight": "0..0.3:0.1"}, 2, seed=1)
    assert list(swept.summary().index.unique("weight")) == [0, 0.1, 0.2, 0.3]


@pytest.mark.parametrize(
    ("over", "how", "words"),
    [
        ({"double_blank": range(10**12)}, {}, "at most 1,000"),
        ({"double_blank": f"0..{10**25}"}, {}, "at most 1,000"),
        ({"double_blank": range(40), "blank_half": range(40)}, {}, "at most 1,000"),
        ({"toes": []}, {}, "no values for toes"),
        ({"toes": "1..3:0"}, {}, "step of 0"),
        ({"players": [2], "Players": [3]}, {}, "twice"),
        ({"rules": ["standard", "famly"]}, {}, "Did you mean 'family'"),
        ({"rules": ["standard"]}, {"rules": "family"}, "add that preset"),
        ({"rules": ["standard", "quick"], "players": [4]}, {}, "At rules=quick, players=4"),
        ({"rules": {"toes": 2}}, {}, "toes is one rule"),
        ({"rules": "standard,toes=2"}, {}, "toes is one rule"),
        ({"rules": {" ": "family"}}, {}, "1 to 100 characters"),
        ({"field": ["random"]}, {"field": "greedy"}, "leave field"),
        ({"players": [3, 2]}, {"field": "random*2"}, "at least 3 players"),
    ],
)
def test_bad_sweeps_are_refused_before_any_game(over, how, words, monkeypatch):
    monkeypatch.delattr(Table, "play")
    with pytest.raises(cfsim.CfsimError, match=words):
        cfsim.sweep(PAIR, over, **how)


def test_a_field_means_what_it_does_in_a_tournament():
    by_size = cfsim.sweep(PAIR, {"players": [4]}, 400, field="greedy", seed=1).summary().loc[4]
    by_field = cfsim.sweep(PAIR, {"field": ["greedy*3"]}, 400, seed=1).summary().loc["greedy*3"]
    ranked = cfsim.tournament(PAIR, 400, field="greedy*3", seed=1).summary().loc[by_size.index]
    assert by_size.equals(by_field)
    assert np.allclose(by_size.iloc[:, :6], ranked.iloc[:, :6])


def test_a_candidates_parameter_leaves_its_copies_in_the_field_alone():
    swept = cfsim.sweep("show-scarce", {"weight": [-9]}, 100, field="show-scarce", seed=1)
    direct = cfsim.simulate("show-scarce:weight=-9,show-scarce", 100, seed=1)
    assert np.array_equal(swept.summary(), direct.summary())


def test_a_lone_candidate_is_held_against_an_even_share():
    swept = cfsim.sweep("greedy", {"field": "random,doubles-first"}, 1000, seed=1)
    assert swept.verdict == (
        "greedy wins more than an even share against random, and less against doubles-first."
    )


@pytest.mark.parametrize("listed", [PAIR, "doubles-first,greedy,random"])
@pytest.mark.slow
def test_every_strategy_has_equally_many_seats_at_every_table_size(listed):
    swept = cfsim.sweep(listed, {"players": "2..5"}, 300, seed=1)
    groups = swept.games.groupby(["players", "strategy"], observed=True)
    assert set(groups.size().unstack().nunique(axis=1)) == {1}
    summary = swept.summary().loc[groups.size().index]
    assert np.allclose(summary[["win_rate", "mean_score"]], groups[["win", "score"]].mean())


@pytest.mark.parametrize(
    ("over", "how"),
    [
        ({"rules": ["ours.toml", FAMILY.replace(hand_size={2: 9, 3: 8}), {"blank_half": 3}]}, {}),
        ({"rules": ["ours.toml", "family"], "players": range(2, 4)}, {"rules": {"toes": 3}}),
        ({"rules": {"our own": "ours.toml", "Amy's, mostly": {"toes": 1}}}, {}),
        ({"field": [["random", "greedy"], "random,doubles-first"]}, {"rules": "family"}),
        ({"hand_size": [None, 9, {2: 8, 3: 7}]}, {"field": "random", "keep_order": True}),
    ],
)
def test_the_printed_command_gives_the_same_figures(over, how, cli, folder):
    (folder / "ours.toml").write_text("toes = 2\n")
    swept = cfsim.sweep(PAIR, over, 12, seed=1, **how)
    again = cli("", *shlex.split(swept.command)[1:], "--json").json["points"]
    first = swept.to_dict()["points"]
    assert [point["strategies"] for point in again] == [point["strategies"] for point in first]


def test_sets_of_rules_take_the_names_that_they_are_given():
    named = cfsim.sweep(PAIR, {"rules": {"family": {"toes": 2}, "ours": FAMILY}}, 12, seed=1)
    typed = cfsim.sweep(PAIR, {"rules": "family=standard+toes=2,ours=family"}, 12, seed=1)
    assert list(named.summary().index.unique("rules")) == ["family", "ours"]
    assert named.summary().equals(typed.summary())
    assert "family is double-9, toes=2." in str(named)


def test_a_value_that_prints_on_many_lines_has_a_title_of_one():
    frames = [pd.DataFrame({"a": [value]}) for value in (1, 2)]
    values = axes_of({"table": frames}, Finder())["table"]
    assert [value.name for value in values] == ["<DataFrame>", "<DataFrame> #2"]


def test_a_rule_changes_every_swept_set_even_to_its_standard_value(cli, folder):
    (folder / "ours.toml").write_text("toes = 2\n")
    line = f"sweep {PAIR} --over rules=standard,ours.toml --rule toes=3 --games 20 --json"
    standard, ours = cli(line).json["points"]
    assert standard["strategies"] == ours["strategies"]


def verdict_of(axes, winner):
    row = ScoredStanding("a", *[Estimate.exactly(0)] * 3)
    settings = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    points = [AtSetting(at, "", 1, [row, row], winner(**at)) for at in settings]
    facts = {"games": 1, "seed": 1, "rules": {}, "interrupted": False, "command": ""}
    return sweep_verdict(SweepData(**facts, over=list(axes), points=points))


def test_the_verdict_gives_the_pattern():
    axes = {"players": range(2, 7), "rules": ["standard", "family"]}
    assert verdict_of(axes, lambda players, rules: {2: "a", 3: None}.get(players, "b")) == (
        "a is best with 2 players, and b with 4 to 6 players; "
        "it is too close to call with 3 players."
    )
    assert verdict_of(axes, lambda players, rules: "ab"[players > 2 or rules == "standard"]) == (
        "b is best with 3 to 6 players and also under standard rules, "
        "and a with 2 players under family rules."
    )
    assert verdict_of({"x": [5, 1, 3, 2, 4]}, lambda x: None if x == 4 else "a") == (
        "a is best at x=1 to 3 and also at x=5; it is too close to call at x=4."
    )
    assert verdict_of({"x": range(5), "y": range(5)}, lambda x, y: "ab"[(x + y) % 2]) == (
        "a is best at 13 of the 25 settings, and b at 12 of the 25 settings."
    )


def test_identical_play_is_said_and_is_no_wider_than_a_real_gap():
    over = {"keep": "0,1,all"}
    swept = cfsim.sweep("block-with-chickie", over, 2000, field="doubles-first", seed=1)
    own = swept.summary().xs("block-with-chickie", level="strategy")
    assert list(own.index) == [0, 1, "all"]
    for measure in "margin", "win_rate":
        widths = own[f"{measure}_high"] - own[f"{measure}_low"]
        assert 0 < widths.loc[0] < min(widths.loc[1], widths.loc["all"])
    assert "no deal differed at keep=0." in swept.verdict
    assert "None" not in f"{swept} {swept.command}"
    twins = cfsim.simulate("block-with-chickie:keep=0,doubles-first", 2000, seed=1)
    assert twins.verdict.startswith("No deal differed")


def test_the_best_value_is_named_with_those_that_are_not_significantly_worse():
    weights = {"weight": [-4, 0, 100, 120]}  # the last two play alike
    one = cfsim.sweep("show-scarce,doubles-first", weights, 2000, seed=1)
    assert "most with weight=100, but not significantly more than with weight=120." in one.verdict
    two = cfsim.sweep("show-scarce,doubles-first", weights | {"toes": [2, 3]}, 2000, seed=1)
    assert [contest["at"] for contest in two.to_dict()["best_values"]] == ["toes=2", "toes=3"]
    assert two.verdict.endswith("never does significantly better than with weight=100.")


def test_two_axes_are_panels_with_even_shares():
    swept = cfsim.sweep(PAIR, {"toes": [1, 3], "players": [2, 3, 4]}, 24, seed=1)
    panels = Figure().subplots(2)
    swept.plot(panels)
    for ax, toes in zip(panels, [1, 3], strict=True):
        drawn = [list(line.get_ydata()) for line in ax.lines]
        assert [1 / 2, 1 / 3, 1 / 4] in drawn
        assert list(swept.summary().loc[toes].xs("greedy", level=1).win_rate) in drawn


def test_many_settings_are_a_heat_map_of_the_significant_leads():
    swept = cfsim.sweep(PAIR, {"toes": "1..5", "double_finish": "0..50:10"}, 100, seed=1)
    ax = Figure().subplots()
    swept.plot(ax)
    own = swept.summary().xs("greedy", level="strategy")
    leads = (own.win_rate - 0.5).where((own.win_rate_low > 0.5) | (own.win_rate_high < 0.5))
    assert np.allclose(ax.images[0].get_array().filled(np.nan), leads.unstack(), equal_nan=True)
