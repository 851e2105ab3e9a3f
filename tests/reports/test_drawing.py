from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import DATA, lay, opened, play_randomly, seeds, tables, views
from hypothesis import given, settings
from matplotlib.figure import Figure
from matplotlib.path import Path

import cfsim
from cfsim.reports import style
from cfsim.reports.arranging import arrange, arrangement_of
from cfsim.reports.dominoes import _pips
from cfsim.stats.intervals import Estimate

HOSTILE = "</script><b>$x^$ & _y"


def assert_apart(tiles):
    """Checked with matplotlib's geometry, not ours."""
    rings = [np.array([tile.corners[k] for k in (0, 1, 3, 2, 0)]) for tile in tiles]
    grid = np.add.outer(np.linspace(-1, 1, 41), 1j * np.linspace(-0.5, 0.5, 21)).ravel()
    spots = np.concatenate([tile.centre + tile.axis * grid for tile in tiles])
    owners = np.arange(len(tiles)).repeat(len(grid))
    for index, ring in enumerate(rings):
        inside = Path(np.c_[ring.real, ring.imag]).contains_points(np.c_[spots.real, spots.imag])
        assert set(owners[inside]) == {index}


@settings(max_examples=15)
@given(tables([6, 9, 12]), seeds)
@pytest.mark.slow
def test_tiles_never_overlap(table, seed):
    game = cfsim.Game(table[0], seed=seed, rules=table[1].replace(rounds="one"))
    list(play_randomly(game, seed))
    table = arrangement_of(game.record().rounds[0].events, game.rules)
    assert_apart(table.tiles)
    assert all(tile.near == table.ends[tile.end].number for tile in table.tiles[1:])
    board = game.view().board
    assert sorted(table.ends[end].number for end in table.open_ends) == sorted(
        [n for n, count in enumerate(board.ends) for _ in range(count)]
        + [board.foot] * board.toes_left
    )


@pytest.mark.slow
def test_a_full_double_twelve_table():
    rules = cfsim.Rules(set=12, hand_size=45)
    record = cfsim.simulate("doubles-first*2", 2, seed=1, rules=rules).replay(0)
    fullest = max((arrange(each.events, rules) for each in record.rounds[:5]), key=len)
    assert len(fullest) >= 88
    assert_apart(fullest)


def test_a_tile_goes_on_the_chosen_end_and_no_tile_moves():
    round_ = opened("9-9 9-2 4-1 8-8 | 9-4 4-2 7-7", opening_arms=2)
    before = arrangement_of(lay(round_, "9-4", "9-2", "4-2 on 2").events, round_.rules)
    lay(round_, "4-1")
    assert len(before.ends_for(4)) == 2
    for end in before.ends_for(4):
        after = arrangement_of(round_.events, round_.rules, {4: end})
        assert after.tiles == (*before.tiles, before.place(end, 1))


@pytest.mark.parametrize("number", range(19))
def test_a_half_has_its_number_of_pips(number):
    assert len(set(_pips(number)[0])) == number


def test_positions_draw_themselves():
    for view in views(1)[0], cfsim.position(hand="9-4 6-6", ends="4 4", foot=3):
        drawn = [
            e for e in ElementTree.fromstring(view._repr_svg_()).iter() if e.get("class") == "tile"
        ]
        assert len(drawn) == view.hand_size + (len(view.played) if view.events else 0)


@pytest.fixture
def hostile(folder):
    (folder / "w.toml").write_text(f"name = '{HOSTILE}'\ncost = 1\n")
    return cfsim.simulate("w.toml,doubles-first", 2000, seed=1)


def test_figures_are_labelled_and_keep_names_as_text(hostile):
    figure = hostile.plot()
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert all(ax.get_xlabel() and ax.get_title("left") for ax in figure.axes)
    assert [bar.get_width() for bar in figure.axes[0].patches] == list(hostile.summary().win_rate)
    assert "<b>" not in hostile._repr_html_()


@pytest.mark.slow
def test_the_report_fits_a_phone(hostile, folder, page):
    cfsim.report(hostile, "report.html")
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto((folder / "report.html").as_uri())
    text = page.inner_text("body")
    assert all(part in text for part in (hostile.verdict, hostile.command, HOSTILE, "0-0 costs 50"))
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 2


@pytest.mark.slow
def test_the_replay_page_steps_with_the_keyboard(hostile, cli, folder, page):
    (record := hostile.replay(0)).save("game.json")
    assert cli("replay game.json --review --seat 0 --html game.html").status == 0
    page.goto((folder / "game.html").as_uri())

    def after(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.locator(".board .tile").count()

    events = record.rounds[0].events
    assert after(*["ArrowRight"] * 9, "ArrowLeft") == sum(e.action == "play" for e in events[:9])
    assert after("ArrowDown") == sum(event.action == "play" for event in events)
    after("End")
    totals = page.locator(".scores tfoot").inner_text().split()
    assert totals == ["Total", *map(str, record.totals)]
    after("Home", "m")
    assert HOSTILE in page.inner_text(".coach")
    page.get_by_role("button", name="Show the answer").click()
    assert "Best is" in page.inner_text(".coach")


@pytest.mark.slow
def test_two_games_in_one_notebook_step_separately(hostile, folder, page):
    outputs = [hostile.replay(number)._repr_html_() for number in (0, 1)]
    assert all(len(output) < 250_000 and "<b>" not in output for output in outputs)
    (folder / "notebook.html").write_text("".join(outputs), encoding="utf-8")
    page.goto((folder / "notebook.html").as_uri())
    first, second = (page.frame_locator("iframe").nth(k) for k in (0, 1))
    first.get_by_role("button", name="End of the round").click()
    plays = sum(event.action == "play" for event in hostile.replay(0).rounds[0].events)
    assert first.locator(".board .tile").count() == plays
    assert second.get_by_role("slider").input_value() == "0"


@pytest.mark.parametrize("kind", ["run-1", "compare-1", "tournament-1", "sweep-1"])
@pytest.mark.slow
def test_plots_take_axes_and_embed_truetype(kind, folder):
    result, figure = cfsim.load(DATA / kind), Figure()
    ours, spare = figure.subplots(2)
    assert result.plot(ax=ours) is figure
    assert ours.has_data() and not spare.has_data()
    result.plot().savefig("figure.pdf")
    content = (folder / "figure.pdf").read_bytes()
    assert b"/FontFile2" in content and b"/Type3" not in content


@pytest.mark.slow
def test_undecided_cells_have_no_colour():
    found = cfsim.tournament(["random", "greedy", lambda view, move: move.cost], 400, seed=1)
    matrix = found.plot().axes[1]
    assert sum(text.get_text().endswith("?") for text in matrix.texts) == 2
    assert matrix.images[0].get_array().count() == 4


def test_the_compare_plot_is_scaled_to_its_answer():
    found = cfsim.compare("greedy", "greedy", seed=1)
    assert max(map(abs, found.plot().axes[0].get_ylim())) < 0.03


def test_long_names_that_are_alike_are_told_apart():
    names = [f"{'x' * 60}:weight={k}:{'y' * 60}" for k in range(2)] + ["a:b=1", "a:b=2"]
    assert len(set(style.labels(names))) == 4


@pytest.mark.slow
def test_figures_on_a_users_axes_keep_their_titles_to_themselves():
    figure = Figure((10, 4), layout="constrained")
    left, right = figure.subplots(1, 2)
    long = cfsim.find_strategy("greedy").as_new("a_strategy_with_a_very_long_name" * 2, "x")
    cfsim.compare(long, "random", seed=1, rules="quick").plot(left)
    cfsim.simulate("greedy,random", 100, seed=1, rules="quick").plot(right)
    figure.draw_without_rendering()
    titles = [ax._left_title.get_window_extent() for ax in (left, right)]
    assert not titles[0].overlaps(titles[1])
    assert not figure.get_suptitle()
    assert "an even share" in [text.get_text() for text in right.texts]


def test_long_sentences_beside_bars_do_not_overlap():
    sentences = [f"{number}. {'a long sentence ' * 16}" for number in range(6)]
    figure, (ax,) = style.stacked(1.1 + style.sentences_height(sentences))
    style.bars(ax, dict.fromkeys(sentences, Estimate.exactly(1)), None)
    style.label_with_sentences(ax, sentences)
    style.title(ax, "Title")
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in ax.get_yticklabels()]
    assert not any(upper.overlaps(lower) for upper, lower in pairwise(boxes))
