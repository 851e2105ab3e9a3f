"""Every derived figure, against what plain pandas makes of the games' records."""

import numpy as np
import pandas as pd
import pytest
from helpers import DATA, seeds, tables
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import stats

import cfsim
from cfsim.storage import upgrades

DEALS = 3
NAMES = st.sampled_from(["greedy", "doubles-first", "block-with-chickie"])


def rounds_from_records(result):
    """The score's parts are found from the tiles, and not by the game's own scoring."""
    rules, rows = result.rules, []
    for game in range(result.game_count):
        record = result.replay(game)
        for number, round_ in enumerate(record.rounds):
            last = [event for event in round_.events if event.action == "play"][-1]
            for seat, dealt in enumerate(round_.hands):
                own = [event for event in round_.events if event.seat == seat]
                hand = {*dealt, *(e.tile for e in own if e.action == "draw")}
                hand -= {e.tile for e in own if e.action == "play"}
                pays = {"going-out": not hand, "last-tile-played": True, "none": False}
                is_fined = (
                    pays[rules.double_finish_on] and last.seat == seat and last.tile.is_double
                )
                rows.append({
                    "game": game, "deal": game // len(record.seats), "seat": seat,
                    "strategy": record.seats[seat], "round": number, "score": round_.scores[seat],
                    "pips": sum(sum(t) + rules.blank_half * (t.low == 0) for t in hand if t.high),
                    "double_blank": rules.double_blank * ((0, 0) in hand),
                    "double_finish": rules.double_finish * is_fined,
                    "went_out": not hand, "ending": round_.ending,
                    "opened": any(e.action == "play" and e.on is None for e in own),
                    "draws": sum(e.action == "draw" for e in own),
                    "passes": sum(e.action == "pass" for e in own), "tiles_left": len(hand),
                })  # fmt: skip
    return pd.DataFrame(rows)


def lowest_and_ties(frame, keys):
    is_lowest = frame.score == frame.groupby(keys).score.transform("min")
    return is_lowest, frame.assign(low=is_lowest).groupby(keys).low.transform("sum")


def assert_agrees(figures, name, frame, column, *, is_rate=False):
    by_deal = frame.groupby([*figures.index.names, "deal"])[column].mean().unstack("deal")
    by_deal = by_deal.loc[figures.index].astype(float)
    value, low, high = (figures[name + suffix].to_numpy() for suffix in ("", "_low", "_high"))
    assert np.allclose(value, by_deal.mean(axis=1)), name
    assert (low <= value + 1e-9).all() and (value <= high + 1e-9).all(), name
    if is_rate:
        assert low.min() >= 0 and high.max() <= 1, name
    else:
        reach = stats.t.ppf(0.975, DEALS - 1) * by_deal.sem(axis=1).to_numpy()
        assert np.allclose(low[reach > 1e-9], np.maximum(value - reach, 0)[reach > 1e-9]), name


@pytest.mark.slow
@settings(max_examples=20)
@given(tables(), seeds, st.lists(NAMES, min_size=12, max_size=12))
@example((2, cfsim.find_rules("family")), 1, ["greedy", "doubles-first"])
def test_every_column_follows_from_the_records(table, seed, names):
    players, rules = table
    if players * rules.set > 50:  # or replaying would take seconds
        rules = rules.replace(rounds="one")
    result = cfsim.simulate(names[:players], DEALS * players, seed=seed, rules=rules)
    rounds = rounds_from_records(result)
    assert result.rounds.astype(object).equals(rounds.astype(object))

    causes = ["pips", "double_blank", "double_finish"]
    games = rounds.groupby(["game", "deal", "seat", "strategy"])[["score", *causes]].sum()
    games = games.reset_index()
    games["win"] = np.divide(*lowest_and_ties(games, "game"))
    assert result.games.astype(object).equals(games.drop(columns=causes).astype(object))

    is_lowest, ties = lowest_and_ties(rounds, ["game", "round"])
    rounds = rounds.assign(
        won=is_lowest & (ties == 1), out=rounds.went_out, blocked=rounds.ending == "blocked"
    )
    for name in causes:
        assert_agrees(result.breakdown(), name, games, name)
    for name in "won", "out", "blocked":
        assert_agrees(result.breakdown(), f"rounds_{name}", rounds, name, is_rate=True)
    assert_agrees(result.by_round(), "mean_score", rounds, "score")
    assert_agrees(result.by_seat(), "win_rate", games, "win", is_rate=True)
    assert_agrees(result.summary(), "win_rate", games, "win", is_rate=True)
    assert_agrees(result.summary(), "mean_score", games, "score")


@pytest.mark.parametrize(
    ("rule", "absent", "present"),
    [
        ("double_finish_on=none", "on a double", "0-0"),
        ("double_finish=0", "on a double", "0-0"),
        ("double_blank=0", "0-0", "on a double"),
    ],
)
def test_a_rule_that_is_not_in_force_is_not_mentioned(rule, absent, present, cli, folder):
    shown = cli(f"run --strategies greedy,doubles-first --games 200 --why --out run --rule {rule}")
    legend = " ".join(cfsim.load("run").plot_breakdown().axes[0].get_legend_handles_labels()[1])
    for text in shown.out, legend:
        assert present in text and absent not in text
    hand, reason = (
        ("5-5 6-5", 'double_finish",') if "finish" in rule else ("0-0 6-0 1-1", 'double_blank",')
    )
    position = "--hand", hand, "--ends", "6 5 4 3 2 0", "--opponents", "8"
    assert reason in cli("advise --json", *position).out
    assert reason not in cli(f"advise --json --rule {rule}", *position).out


@pytest.mark.parametrize("can_replay", [True, False])
def test_a_penalty_that_release_1_counted_in_error_goes_back_to_the_pips(can_replay, monkeypatch):
    if not can_replay:
        monkeypatch.setattr(upgrades, "_MOST_PLAYED_AGAIN", 0)
    stored = cfsim.load(DATA / "release-1" / "family").breakdown()
    fresh = cfsim.simulate("greedy,doubles-first", 400, seed=1, rules="family").breakdown()
    assert not stored[["double_finish", "double_finish_high"]].to_numpy().any()
    assert stored.pips.equals(fresh.pips)
    assert (stored.pips_high >= fresh.pips_high).all()
    assert stored.equals(fresh) == can_replay


def test_one_strategy_in_every_seat_gets_a_verdict_on_the_seats():
    rules = cfsim.Rules(rounds="one", opening="set-aside")
    assert "matters: seat 0 wins" in cfsim.simulate("greedy*4", 80_000, seed=1, rules=rules).verdict
    assert "No seat differs significantly" in cfsim.simulate("greedy*4", 40, seed=1).verdict


@pytest.mark.slow
def test_a_strategy_with_most_of_a_large_table_has_a_fittingly_narrow_interval():
    result = cfsim.simulate("doubles-first,greedy*11", 2400, seed=1, rules="big-table")
    by_deal = result.games.groupby(["strategy", "deal"], observed=True).win.mean().unstack()
    width = result.summary().win_rate_high - result.summary().win_rate_low
    assert (width / (2 * 1.96 * by_deal.sem(axis=1))).between(1, 1.15).all()
