import hashlib
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import cfsim
from cfsim.progress import Progress

TABLE = "random,greedy*2,doubles-first"


@pytest.fixture(scope="module")
def result():
    return cfsim.simulate(TABLE, 4000, seed=1)


# From an independent simulator in C: scores of the first two, their error, and the first's wins.
@pytest.mark.parametrize(
    ("table", "highest", "scores", "error", "wins"),
    [
        ("greedy,doubles-first", 9, (239.61, 214.53), 0.11, 0.3684),
        ("random,greedy", 9, (678.04, 405.26), 0.15, 0.0090),
        ("doubles-first,block-with-chickie", 9, (387.50, 593.26), 0.12, 0.9850),
        ("doubles-first*2", 9, (75.51,), 0.09, 0.5),
        ("greedy*2", 9, (324.31,), 0.16, 0.5),
        ("greedy,doubles-first", 6, (120.37, 89.99), 0.06, 0.2950),
        ("greedy,doubles-first", 12, (343.85, 294.67), 0.33, 0.3010),
        ("greedy,doubles-first,greedy,doubles-first", 9, (199.61, 173.47), 0.11, 0.1533),
        ("greedy,doubles-first,greedy,doubles-first", 12, (282.72, 247.19), 0.22, 0.1519),
        ("block-with-chickie:keep=1,doubles-first", 9, (321, 143), 2, None),
    ],
)
def test_reference_figures(table, highest, scores, error, wins):
    rules = cfsim.Rules(set=highest)
    summary = cfsim.simulate(table, 200_000, seed=1, rules=rules, keep_order=True).summary()
    ours = (summary.mean_score_high - summary.mean_score) / 1.96
    assert (abs(summary.mean_score - list(scores)) < 4 * np.hypot(ours, error)).all()
    assert wins is None or summary.win_rate.iloc[0] == pytest.approx(wins, abs=0.004)


def test_reference_figures_over_all_seatings_and_endings():
    table = "random,greedy,doubles-first,block-with-chickie"
    summary = cfsim.simulate(table, 200_000, seed=1).summary()
    assert list(summary.mean_score) == pytest.approx([356.38, 221.62, 205.52, 344.38], abs=0.8)
    assert list(summary.win_rate) == pytest.approx([0.0143, 0.3921, 0.5798, 0.0139], abs=0.005)
    greedy = cfsim.simulate("greedy*2", 200_000, seed=1).breakdown().iloc[0]
    assert greedy.rounds_blocked == pytest.approx(0.589, abs=0.002)
    assert 2 * greedy.double_finish / 50 / 10 == pytest.approx(0.108, abs=0.002)


def test_a_seed_keeps_its_games(result):
    digest = hashlib.sha256(result.games.score.to_numpy("<i4").tobytes()).hexdigest()
    assert digest[:16] == "15925ebc4defd41d"


def test_any_number_of_threads_and_any_length_give_the_same_games(result):
    runs = [cfsim.simulate(TABLE, 60_000, seed=1, threads=threads) for threads in (1, 3)]
    assert runs[0].summary().equals(runs[1].summary())
    assert runs[1].games.head(len(result.games)).equals(result.games)
    assert not cfsim.simulate(TABLE, 4000, seed=2).games.equals(result.games)


def test_frames_agree_with_the_sums_and_the_replays(result):
    games, rounds, summary = result.games, result.rounds, result.summary()
    assert list(games) == ["game", "deal", "seat", "strategy", "score", "win"]
    assert np.allclose(games.groupby("game").win.sum(), 1)
    assert (games.win == 0.5).any()
    margin = (games.groupby("game").score.transform("sum") - games.score) / 3 - games.score
    means = games.assign(margin=margin).groupby("strategy", observed=True)[
        ["win", "margin", "score"]
    ]
    assert np.allclose(means.mean(), summary[["win_rate", "margin", "mean_score"]])
    assert np.array_equal(rounds.groupby(["game", "seat"]).score.sum(), games.score)
    assert rounds.score.equals(rounds.pips + rounds.double_blank + rounds.double_finish)
    record, rows = result.replay(17), games[games.game == 17]
    assert (list(record.seats), list(record.totals)) == (list(rows.strategy), list(rows.score))


def test_intervals_are_taken_over_deals(result):
    by_deal = result.games[result.games.strategy == "greedy"].groupby("deal").score.mean()
    expected = stats.t.interval(0.95, len(by_deal) - 1, by_deal.mean(), by_deal.sem())
    assert tuple(
        result.summary().loc["greedy", ["mean_score_low", "mean_score_high"]]
    ) == pytest.approx(expected)


def test_the_breakdown_agrees_with_the_rounds(result):
    rounds = result.rounds.assign(blocked=result.rounds.ending == "blocked")
    by_round = rounds.groupby(["game", "round"]).score
    is_lowest = rounds.score == by_round.transform("min")
    rounds["won"] = is_lowest & (
        is_lowest.groupby([rounds.game, rounds["round"]]).transform("sum") == 1
    )
    means = rounds.groupby("strategy", observed=True).mean(numeric_only=True)
    parts, causes = result.breakdown(), ["pips", "double_blank", "double_finish"]
    assert np.allclose(parts[causes], 10 * means[causes])
    assert np.allclose(
        parts[["rounds_won", "rounds_out", "rounds_blocked"]], means[["won", "went_out", "blocked"]]
    )
    assert np.allclose(
        result.by_round().mean_score,
        rounds.groupby(["strategy", "round"], observed=True).score.mean(),
    )
    assert np.allclose(
        result.by_seat().win_rate,
        result.games.groupby(["strategy", "seat"], observed=True).win.mean(),
    )


def test_variance_is_all_the_deal_between_twins_and_mostly_skill_in_a_rout():
    twins = cfsim.simulate(["greedy", lambda view, move: move.cost], 2000, seed=1)
    assert twins.variance_shares() == pytest.approx(
        {"skill": 0, "luck_of_the_deal": 1, "later_luck": 0}
    )
    rout = cfsim.simulate("random,greedy", 2000, seed=1).variance_shares()
    assert rout["skill"] > 0.8
    assert sum(rout.values()) == pytest.approx(1)


def test_every_strategy_holds_every_hand_and_every_cycle_is_as_likely():
    table = "greedy,doubles-first,block-with-chickie,random"
    games = cfsim.simulate(table, 12_000, seed=1).games
    assert (games.groupby(["deal", "seat"]).strategy.nunique() == 4).all()
    cycles = Counter(map(tuple, games.strategy.cat.codes.to_numpy().reshape(-1, 16)[:, :4]))
    assert len(cycles) == 6
    assert stats.chisquare(list(cycles.values())).pvalue > 0.001
    kept = cfsim.simulate(table, 400, seed=1, keep_order=True).games
    assert set(kept[kept.game % 4 == 0].groupby("game").strategy.agg(",".join)) == {table}


def test_house_rules_do_not_change_the_deal():
    first, second = (
        cfsim.simulate("greedy*2", 2, seed=1, rules=rules).replay(0).rounds[3]
        for rules in (cfsim.Rules(), cfsim.Rules(toes=2, blank_half=25))
    )
    assert (first.hands, first.yard) == (second.hands, second.yard)


@pytest.mark.parametrize("table", ["greedy,greedy", "greedy,doubles-first"])
@pytest.mark.parametrize("games", [1, 6])
def test_tiny_runs_and_twins_are_honest(table, games):
    tiny = cfsim.simulate(table, games, seed=1)
    summary = tiny.summary()
    assert np.isfinite(summary).all(axis=None)
    assert all((summary[f"{n}_low"] < summary[f"{n}_high"]).all() for n in ("win_rate", "margin"))
    assert "better" not in tiny.verdict


def test_a_margin_that_disagrees_is_pointed_out():
    rules = cfsim.Rules(rounds="one", double_blank=1000, double_finish=25)
    found = cfsim.simulate("greedy,doubles-first", 200_000, seed=1, rules=rules)
    wins, margins = found.summary().win_rate, found.summary().margin
    assert (wins.idxmax(), margins.idxmax()) == ("doubles-first", "greedy")
    assert "The margin disagrees" in found.verdict


def test_an_interrupted_run_keeps_a_prefix_of_whole_deals(monkeypatch, result):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Progress, "advance", interrupt)
    cut = cfsim.simulate(TABLE, 10**9, seed=1)
    monkeypatch.undo()
    assert cut.interrupted
    assert 4000 <= cut.game_count == 4 * cut.deal_count < 10**6
    assert cut.games.head(len(result.games)).equals(result.games)
