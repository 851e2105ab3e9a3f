import numpy as np
import pytest
from helpers import scoresheet
from scipy.stats import linregress

import cfsim
from cfsim.advice import grading, review_cache
from cfsim.advice.game_files import in_order
from cfsim.advice.outcomes import Outcome
from cfsim.advice.review import seat_review_of
from cfsim.stats.trends import Point, common_slope


def played(seed, names=("you", "Ben"), moves=8, rules=None):
    game = cfsim.Game(seed=seed, rules=rules)
    for _ in range(moves):
        game.play(game.moves[-1])
    return game.record(names)


@pytest.fixture
def games(folder):
    (folder / "games").mkdir()
    for number in 1, 2, 10:
        played(number).save(f"games/game-{number}.json")
    return folder / "games"


@pytest.fixture
def judged(monkeypatch, tmp_path):
    """The views that were judged, starting from an empty cache."""
    views, judge = [], grading.judge
    monkeypatch.setattr(review_cache, "folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(
        grading,
        "judge",
        lambda view, *rest, **named: views.append(view) or judge(view, *rest, **named),
    )
    return views


def test_a_folder_gives_the_totals_of_its_games_in_the_order_of_their_numbers(games, cli):
    (games / "photo.png").write_bytes(b"\x89PNG\0")
    series = cfsim.review("games", samples=32)
    assert [name[6:] for name in series.reviews] == ["game-1.json", "game-2.json", "game-10.json"]
    alone = [cfsim.review(name, seat=0, samples=32).to_dict() for name in series.reviews]
    found = cli("review games --samples 32 --json").json
    assert found == series.to_dict()
    for key in "choices", "points_lost", "margin", "from_luck":
        assert found[key] == pytest.approx(sum(each[key] for each in alone))
    assert found["from_choices"] == pytest.approx(-found["points_lost"]) != 0
    assert len(series.choices) == found["choices"] and series.choices.index.names == [
        "game",
        "move",
    ]
    assert series.games.level_so_far_high.iloc[-1] == found["level_high"]
    assert str(series) == cli("review games --samples 32").out.rstrip("\n")


def test_an_unreadable_file_is_named_and_the_rest_are_reviewed(games, cli):
    (games / "game-3.json").write_text("{")
    (games / "notes.txt").write_text("players: me, Ben\nmilk\neggs 9-x\nbread 9-y")
    ran = cli("review games lost.json --samples 32")
    assert ran.status == 2 and "in 3 games" in ran.out
    errors = ran.err.splitlines()
    assert len(errors) == 3
    for name, error in zip(["game-3.json", "notes.txt", "lost.json"], errors, strict=True):
        assert name in error
    with pytest.raises(cfsim.CfsimError, match="(?s)lost.json.*gone.json"):
        cfsim.review(["lost.json", "gone.json"])


def test_a_game_counts_once_in_its_most_complete_copy(folder):
    (folder / "sheet.txt").write_text(scoresheet(played(1), 0))
    series = cfsim.review([played(1, moves=4), played(1), "sheet.txt", played(2)], samples=32)
    assert series.duplicates == {"game 1": "game 2", "sheet.txt": "game 2"}


def test_one_player_is_followed_from_seat_to_seat():
    def seats(*tables, **named):
        records = [played(seed, names, moves=2) for seed, names in enumerate(tables)]
        series = cfsim.review(records, samples=32, **named)
        return [each.seat for each in series.reviews.values()]

    assert seats(["Ann", "Ben"], ["Cy", "Ann"]) == [0, 1]
    assert seats(["Ann", "Ben"], ["ben", "Ann"], ["Cy", "Di"], seat="Ben") == [1, 0]
    assert seats(["Ann", "you"], ["Ann", "Ben"]) == [1]
    with pytest.raises(cfsim.CfsimError, match="Ann or Ben. Say whom, as in seat='Ann'"):
        seats(["Ann", "Ben"], ["Ben", "Ann"])


def test_only_a_shells_order_is_corrected():
    assert in_order(["g1.txt", "g10.txt", "g2.txt"]) == ["g1.txt", "g2.txt", "g10.txt"]
    assert in_order(["g10.txt", "g1.txt", "g2.txt"]) == ["g1.txt", "g2.txt", "g10.txt"]
    for chosen in ["g2.txt", "g1.txt"], ["monday.txt", "friday.txt"]:
        assert in_order(chosen) == chosen


def test_a_change_of_rules_is_no_trend():
    records = [played(1), played(2, rules={"toes": 2}), played(3, rules={"toes": 4})]
    series = cfsim.review(records, samples=32)
    assert series.to_dict()["trend"] is None and "toes=4: game 3" in str(series)
    low, high = ([Point(x + shift, shift, 5) for x in range(3)] for shift in (0, 3))
    assert common_slope([low, high]).value == 0


def test_the_trend_is_a_least_squares_slope():
    means = np.random.default_rng(1).normal(size=12)
    slope = common_slope([[Point(x, mean, 7) for x, mean in enumerate(means)]])
    expected = linregress(range(12), means)
    assert slope.value == pytest.approx(expected.slope)
    assert slope.high - slope.value == pytest.approx(2.228 * expected.stderr, rel=1e-3)


@pytest.mark.slow
def test_a_player_who_improves_is_told_so_and_a_level_narrows():
    def game_of(level, seed):
        table = {"Ann": f"level:n={level}", "Ben": "master"}
        return cfsim.simulate(table, 2, seed=seed, rules="quick").replay(0)

    rising = [game_of(level, level) for level in range(1, 8)]
    assert "improving" in cfsim.review(rising, seat="Ann", samples=64).verdict
    steady = cfsim.review([game_of(3, seed) for seed in range(10)], seat="Ann", samples=64).games
    widths = steady.level_so_far_high - steady.level_so_far_low
    assert widths.iloc[-1] < widths.iloc[0]
    assert steady.level_so_far_low.iloc[-1] <= 3 <= steady.level_so_far_high.iloc[-1]


@pytest.mark.slow
def test_a_second_review_judges_nothing_and_says_the_same(judged):
    calls = []
    first = cfsim.review(played(1), samples=32, progress=lambda *counts: calls.append(counts))
    count = len(judged)
    assert calls == [(done + 1, count) for done in range(count)]
    again = cfsim.review(played(1), samples=32)
    assert (again.to_dict(), str(again)) == (first.to_dict(), str(first))
    assert again.choices.equals(first.choices) and len(judged) == count
    assert "<svg" in again._repr_html_()
    for move in seat_review_of(again).choices:
        assert "_judged_again" not in vars(move.judgement)
        live = grading.judge(move.judgement.view, 32)
        for outcome in Outcome.MARGIN, Outcome.BLOCKED:
            assert move.judgement.figure(move.played, outcome) == live.figure(move.played, outcome)


def test_the_cache_is_not_used_if_anything_differs(judged, monkeypatch):
    def is_judged(record, **changes):
        judged.clear()
        cfsim.review(record, **{"seat": 0, "samples": 32} | changes)
        return bool(judged)

    record = played(1, moves=2)
    assert is_judged(record) and not is_judged(record)
    assert is_judged(played(2, moves=2))
    assert is_judged(played(1, moves=2, rules={"double_blank": 10}))
    for change in {"seat": 1}, {"samples": 64}, {"against": "level:n=2"}, {"against": "level:n=3"}:
        assert is_judged(record, **change)
    monkeypatch.setattr(review_cache, "_PACKAGE_DIGEST", "another version")
    assert is_judged(record)


@pytest.mark.slow
def test_nothing_is_kept_for_an_opponent_that_the_user_wrote(judged):
    def heaviest(view, move):
        return move.cost

    cfsim.review(played(1, moves=2), samples=32, against=heaviest)
    assert judged and not review_cache.folder().exists()


def test_a_damaged_entry_is_replaced_and_the_cache_stays_small(judged, monkeypatch):
    def review(seed):
        return cfsim.review(played(seed, moves=2), seat=0, samples=32).to_dict()

    first = review(1)
    [entry] = review_cache.folder().iterdir()
    whole = entry.read_bytes()
    for damaged in b"", whole[:-9], whole[:90] + bytes([whole[90] ^ 1]) + whole[91:]:
        entry.write_bytes(damaged)
        assert review(1) == first and entry.read_bytes() == whole
    monkeypatch.setattr(review_cache, "MOST_BYTES", len(whole))
    review(2)
    assert not entry.exists()


def test_names_stay_text_on_the_page(folder):
    series = cfsim.review([played(1, ["<b>Ann", "Ben"]), "<i>.txt"], samples=32)
    cfsim.report(series, "page.html")
    for html in series._repr_html_(), (folder / "page.html").read_text(encoding="utf-8"):
        assert "&lt;b&gt;Ann" in html and "<b>" not in html and "<i>" not in html
