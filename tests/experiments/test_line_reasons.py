import pytest

import cfsim
from cfsim.cards.card import Card
from cfsim.experiments.driver import Driver
from cfsim.experiments.fitting.changes_in_play import MEASURES, Change, explained_lines
from cfsim.reports.line_reasons import line_reason
from cfsim.stats.intervals import Estimate


def reason(players=2, rules=None, noise=0.001, **figures):
    changes = []
    for measure in MEASURES:
        with_line, without = figures.get(measure, (1, 1))
        gap = with_line - without
        changes.append(Change(measure, with_line, without, Estimate(gap, gap - noise, gap + noise)))
    return line_reason(changes, rules or cfsim.Rules(), players)


def test_a_reason_names_what_gains_most_once_both_sides_are_counted():
    figures = {"their_pips": (31, 28), "own_pips": (31, 29), "their_double_blank": (0.09, 0.04)}
    assert reason(**figures) == (
        "With this line, an opponent is left with 0-0 in 9% of rounds instead of 4%."
    )
    assert reason(rules=cfsim.Rules(double_blank=0), **figures).endswith(
        "31 pips a round instead of 28 (you: 31 instead of 29)."
    )


def test_draws_are_per_opponent_and_a_drawback_or_noise_is_no_reason():
    assert "draws 5.0 tiles a round instead of 4.0" in reason(4, their_draws=(15, 12))
    assert reason(own_draws=(5, 4)).startswith("No single change")
    assert reason(noise=2, own_draws=(4, 5)).startswith("No single change")


@pytest.mark.slow
def test_the_changes_are_those_in_the_rounds_of_the_same_games(monkeypatch):
    monkeypatch.setattr("cfsim.game.chance.sub_seed", lambda seed, _: seed)
    driver = Driver({"seed": 1})
    with driver.working():
        field = [cfsim.find_strategy("easy")] * 2
        [line] = explained_lines(driver, Card.read(["Play a double."]), field, 300)
    changes = {change.measure: change for change in line.changes}
    for player, side in ("doubles-first", "with_line"), ("greedy", "without_line"):
        rounds = cfsim.simulate([player, "easy*2"], 900, seed=1).rounds
        own, theirs = rounds[rounds.strategy == player], rounds[rounds.strategy != player]
        expected = {
            "own_draws": own.draws.mean(),
            "own_out": own.went_out.mean(),
            "own_double_finish": (own.double_finish > 0).mean(),
            "their_pips": 2 * theirs.pips.mean(),
            "their_double_blank": 2 * (theirs.double_blank > 0).mean(),
            "blocked": (own.ending == "blocked").mean(),
        }
        assert {name: getattr(changes[name], side) for name in expected} == pytest.approx(expected)
