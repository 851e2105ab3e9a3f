"""The four parts of `cfsim web`, in Chromium, at a phone's size and a laptop's."""

import os
import re
from pathlib import Path

import pytest
from helpers import ROOT
from playwright.sync_api import expect
from web_helpers import command, last_move

import cfsim

pytestmark = pytest.mark.slow
AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
SIZES = {"phone": (360, 640, "light"), "laptop": (1280, 800, "dark")}
expect.set_options(timeout=40_000)  # the first start compiles


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    """Game 1 is over, and has been reviewed."""
    if not AXE.exists():
        pytest.skip("Run npm install")
    with command(tmp_path_factory.mktemp("web")) as client:
        client("preferences", pace="fast", rules={"changes": {"rounds": "one"}})
        client.play(client.deal())
        client.review()
        yield client


@pytest.fixture(params=SIZES)
def page(browser, web, request):
    width, height, scheme = SIZES[request.param]
    size = {"width": width, "height": height}
    opened = browser.new_page(viewport=size, color_scheme=scheme, reduced_motion="reduce")
    opened.set_default_timeout(40_000)
    problems = []
    opened.on("pageerror", problems.append)
    opened.on("console", lambda message: "Policy" in message.text and problems.append(message))
    opened.on("request", lambda r: r.url.startswith(web.address) or problems.append(r.url))
    yield opened
    assert not problems


def check(page, name):
    """The screen fits, and axe finds nothing serious. CFSIM_PICTURES is a folder for pictures."""
    width = page.viewport_size["width"]
    if folder := os.environ.get("CFSIM_PICTURES"):
        page.screenshot(path=Path(folder, f"{width}-{name}.png"))
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text("utf-8"))
    found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert not [(each["id"], each["nodes"][0]["html"][:200]) for each in serious]


def button(page, name):
    return page.get_by_role("button", name=name).first


def new_number(web):
    return len(web("games")) + 1


def assert_in_view(page, selector):
    size = page.viewport_size
    boxes = page.eval_on_selector_all(selector, "all => all.map(e => e.getBoundingClientRect())")
    assert boxes
    for box in boxes:
        assert 0 <= box["left"] < box["right"] <= size["width"]
        assert 0 <= box["top"] < box["bottom"] <= size["height"]


def test_play(web, page):
    page.goto(web.address)
    expect(button(page, "Deal")).to_be_visible()
    check(page, "setup")
    button(page, "Deal").dblclick()
    expect(page.locator(".playable").first).to_be_visible()

    number = new_number(web)
    web.deal(number)
    page.goto(f"{web.address}#/play/{number}")
    page.reload()
    playable = page.locator(".playable").first
    tile = playable.get_attribute("data-key")
    playable.click()
    assert page.locator(".held").count() == 21
    assert_in_view(page, ".held, .target, .panel .button")
    check(page, "play")
    end = page.locator(".target").last
    chosen = int(end.get_attribute("data-end"))
    end.click()
    expect(playable).to_be_visible()
    (scene,) = web("game/state", game=number)["scenes"]
    assert sorted(scene["tiles"][scene["ends"][chosen][5]][:2]) == sorted(*cfsim.parse_tiles(tile))
    place = page.locator(f'[data-tile="{tile}"]').get_attribute("transform")

    dragged = playable.get_attribute("data-key")
    playable.hover()
    page.mouse.down()
    page.mouse.move(100, 200)
    page.locator(".target").first.hover()
    page.mouse.up()
    expect(page.locator(f'[data-tile="{dragged}"]')).to_be_visible()
    expect(playable).to_be_visible()

    page.reload()  # and from here on, the keyboard alone
    expect(playable).to_be_focused()
    page.keyboard.press("h")
    expect(page.locator(".verdict")).to_contain_text("Play")
    check(page, "hint")
    while not page.locator(".result").count():
        page.keyboard.press("Enter")
        expect(page.locator(".target:focus")).to_have_count(1)
        page.keyboard.press("Enter")
        expect(page.locator(".playable:focus, .result")).to_have_count(1)
    assert page.locator(f'[data-tile="{tile}"]').get_attribute("transform") == place
    assert page.locator(".scores tfoot").inner_text().split()[1:] == [
        str(total) for total in cfsim.load(web.path(number)).totals
    ]
    check(page, "result")


def test_a_double_twelve_table_late_in_a_round(web, page):
    number = new_number(web)
    state = web.deal(number, seed=3, set=12, hand_size=30)
    web.play(state, number, until=lambda state: len(state["scenes"][0]["tiles"]) > 72)
    page.goto(f"{web.address}#/play/{number}")
    page.locator(".playable").first.click()
    assert page.locator(".board .tile").count() > 72
    assert_in_view(page, ".board .tile, .end, .held, .panel .button")
    check(page, "double-twelve")


def test_keeping_a_tile_and_then_a_second_tab(web, page):
    number = new_number(web)
    state = web.deal(number, drawn_tile="optional")
    state = web.play(state, number, until=lambda state: state["choice"]["canKeep"])
    tile = state["choice"]["moves"][0]["tile"]
    page.goto(f"{web.address}#/play/{number}")
    button(page, "Keep the tile").dblclick()
    expect(page.locator(".playable").first).to_be_visible()
    expect(page.locator(f'.held[data-key="{tile}"]')).to_be_visible()

    moved = web("game/move", **last_move(web("game/state", game=number), number))
    page.locator(".playable").first.click()
    button(page, "Play on").click()
    expect(page.locator("#notice")).to_contain_text("another tab")
    expect(page.locator(".board .tile")).to_have_count(len(moved["scenes"][0]["tiles"]))
    assert web("game/state", game=number) == moved


def test_the_tutor_and_undo(web, page):
    number = new_number(web)
    mistake = next(each for each in web.review()["mistakes"] if each["grade"] != "slip")
    played = mistake["played"]
    web("game/branch", game=1, key=str(number), round=0, step=mistake["step"])
    page.goto(f"{web.address}#/play/{number}")
    page.get_by_label("Tutor").check()
    for answer in "Take it back", "Play it anyway":
        page.locator(f'.playable[data-key="{played["tile"]}"]').click()
        button(page, f"Play on {played['on']}").click()
        expect(page.locator(".coach")).to_contain_text("would cost")
        assert_in_view(page, ".panel .button")
        check(page, "tutor")
        button(page, answer).click()
    page.get_by_label("Tutor").uncheck()
    expect(page.locator(".playable").first).to_be_visible()
    button(page, "Undo").click()
    expect(page.locator(".board .tile")).to_have_count(mistake["scene"]["start"]["laid"])


def test_a_move_that_a_killed_server_never_got_is_taken_back(browser, folder):
    page = browser.new_page()
    with command(folder) as web:
        web.deal()
        page.goto(f"{web.address}#/play/1")
        page.locator(".playable").first.click()
    button(page, "Play on").click()
    expect(page.locator("#notice")).to_contain_text("Your games are saved")
    expect(page.locator(".held")).to_have_count(21)


def test_review(web, page):
    mistake = web.review()["mistakes"][0]
    best = mistake["answer"]["moves"][0]
    page.goto(f"{web.address}#/review/1")
    expect(page.locator(".graph")).to_be_visible()
    page.keyboard.press("ArrowDown")
    assert_in_view(page, ".browsing .button")
    check(page, "review")
    page.keyboard.press("m")
    assert best["label"] not in page.inner_text("main")
    check(page, "retry")
    for move, words in (mistake["played"], "Try again"), (best, "is best"):
        page.locator(f'.held[data-key="{move["tile"]}"]').click()
        button(page, f"Play on {move['on']}").click()
        expect(page.locator(".coach")).to_contain_text(words)
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".lesson")).to_contain_text("2 of")
    assert_in_view(page, ".retry > .row .button")
    check(page, "lesson")
    button(page, "Play from here").click()
    expect(page.locator(".prompt")).to_contain_text(re.compile("Your turn|You drew"))
    assert page.locator(".board .tile").count() == mistake["scene"]["start"]["laid"]


def test_practise(web, page):
    page.goto(f"{web.address}#/practise")
    expect(page.locator(".playable:focus")).to_have_count(1)
    check(page, "practise")
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(button(page, "Next position")).to_be_focused()
    check(page, "answer")
    page.get_by_role("link", name="Your progress").click()
    expect(page.get_by_text("Practice, day by day")).to_be_visible()
    check(page, "progress")


def test_at_a_real_table(web, page):
    (web.folder / "real-table.json").unlink(missing_ok=True)
    page.goto(f"{web.address}#/table")
    for name in "9-4", "6-6", "3-0", "0-0", *(f"Add an end of {n}" for n in (6, 4, 4, 0)):
        button(page, name).press("Enter")
    check(page, "entry")
    button(page, "Get advice").press("Enter")
    expect(page.locator(".verdict")).to_have_text("Play 0-0 on 0.")
    check(page, "advice")
    button(page, "I played 0-0 on 0").press("Enter")
    button(page, "Drew a tile").dblclick(delay=60)
    button(page, "5-0 on 0").press("Enter")
    expect(page.locator(".verdict")).to_contain_text("Play 3-0 on 0")
    expect(page.get_by_role("textbox", name="Player 2").first).to_have_value("4")

    page.get_by_role("link", name="Score pad").click()
    page.get_by_text("Name the players").click()
    page.get_by_role("textbox", name="Player 2").fill("<b>Al</b>")
    page.get_by_role("spinbutton", name="<b>Al</b>").fill("80")
    page.keyboard.press("Enter")
    expect(page.locator(".chances b").first).to_have_text(re.compile("[6-9].%"))
    page.reload()
    expect(page.locator(".scores")).to_contain_text("<b>Al</b>")
    expect(page.locator(".chances")).to_be_visible()
    check(page, "scores")
