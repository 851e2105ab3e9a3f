import json
import re

import pytest
from helpers import play_randomly, scoresheet, seeds, tables
from hypothesis import given, settings

import cfsim
from cfsim.advice.card_lines import line_between
from cfsim.advice.sheets import Sheet
from cfsim.advice.sources import view_of
from cfsim.game.record import decisions, turns
from cfsim.reports.narration import story

SHEET = """players: me, left, right
hand: 9-4 6-6 3-0 0-0 8-2 7-7 5-1 4-3 8-6 2-1 7-0 6-5 5-3 1-1
left 9-9
right 9-2
me 9-4
left draws
right 9-5
me draws 9-0
me 9-0
left 5-2 on 5
right 2-0 on 2
"""
AS_TYPED = """# Sunday, at Gran's
Players: Me, Left Hand, Right

HAND: [9|4], 6/6, 3 0, double blank, 82, 7–7, five-one, 4-3 8-6 2-1 7-0 6-5 5-3 1-1
1. LH: opens with 9-9
2. R plays 2-9   // quickly
i 4|9
Left Hand draws, passes
r. 9:5
ME draws 0-9 and plays it.
l (5, 2) on five
RIGHT 20 on 2
"""


@settings(max_examples=25)
@given(tables([6, 9], most_players=5), seeds)
@pytest.mark.slow
def test_a_sheet_gives_the_views_that_its_writer_had(table, seed):
    players, rules = table
    game = cfsim.Game(players, seed=seed, rules=rules)
    for _ in play_randomly(game, seed):
        if game.round > 2:
            break
    record, seat = game.record(), seed % players
    sheet = Sheet(scoresheet(record, seat), "it", rules)
    real = [(k, view, move) for k, (view, move) in enumerate(turns(record), 1) if view.seat == seat]

    def known(number, view, move):
        table = view.board.ends, view.hand_sizes, view.foot, view.yard_size
        return number, move, view.round, view.hand, view.played, view.events, view.moves, table

    laid = [each for each in sheet.choices if each.move != cfsim.KEEP]
    assert [known(k, view, move) for k, _, view, move in laid] == [known(*each) for each in real]


def test_a_sheet_that_opens_on_the_next_double_down_is_placed_in_its_game():
    sheet = "players: me, you\nrule: opening=next-lower, hand_size=3\n{}hand: {} 5-1 4-1\nyou 5-5"

    def round_of(heading, double):
        return Sheet(sheet.format(heading, double), "it").own_turn().round

    assert round_of("", "2-2") == 0
    assert round_of("== The 6-6 round ==\n", "8-8") == 3
    for heading in "", "== The 12-12 round ==\n":
        with pytest.raises(cfsim.CfsimError, match="Name the round above its hand"):
            round_of(f"{heading}scores: 40, 90\n", "2-2")
    with pytest.raises(cfsim.CfsimError, match="Your 8-8 would have opened the 9-9 round"):
        round_of("", "8-8")


@pytest.mark.parametrize(
    ("heading", "double"),
    [("", "8-8"), ("the 8-8 round", "8-8"), ("the 5-5 round", "8-8"), ("the 6-6 round", "6-6")],
)
def test_a_round_is_named_after_its_own_double_whichever_opens_it(heading, double):
    round_ = "hand: 2-2 5-1 4-1\nyou 5-5\n"
    text = f"players: me, you\nrule: opening=next-lower, hand_size=3\n{round_}{heading}\n{round_}"
    assert list(map(str, Sheet(text, "it").round_doubles)) == ["9-9", double]


def test_a_replay_names_rounds_after_their_own_doubles():
    rules = cfsim.Rules(set=6, opening="next-lower", hand_size=3)
    record = cfsim.simulate("greedy,greedy", 2, seed=1, rules=rules).replay(0)
    assert record.openings != record.round_doubles
    assert re.findall(r"== The (\d)-\d round", story(record)) == list("6543210")


def test_each_of_several_moves_on_one_line_is_placed_on_that_line():
    sheet = Sheet(f"{SHEET}me 7-0, left 4-2 on 2, right 7-3 on 7\n", "it")
    assert [sheet.line_of_move[move] for move in (6, 7, 8, 9)] == [11, 12, 12, 12]


@pytest.mark.slow
def test_a_round_with_neither_scores_nor_an_own_move_has_no_margin_to_split(cli, folder):
    (folder / "sheet.txt").write_text(SHEET.partition("me 9-4")[0])
    assert cli("review sheet.txt").out.strip() == "You never had more than one move to choose from."


def test_a_remark_that_names_a_tile_is_told_how_to_stand():
    with pytest.raises(cfsim.CfsimError, match="put # before a remark"):
        Sheet(f"{SHEET}me 7-0 - nobody had 8-8", "it")


def test_a_sheet_reads_as_people_type_it():
    assert Sheet(AS_TYPED, "it").own_turn() == Sheet(SHEET, "it").own_turn()


@pytest.mark.parametrize(
    ("line", "wrong", "reason"),
    [
        (2, "hand: 9-4 6-6", "are dealt 14"),
        (3, "left 9-8", "opens with a double"),
        (4, "right 8-3", "9-9 still needs 4"),
        (4, "right 9-4", "in your own hand"),
        (4, "middle 9-2", "not start with a player's name"),
        (5, "left 9-3", "next to play is me"),
        (5, "me 9-3", "not in your hand"),
        (5, "me draws 9-3", "9-4 fits"),
        (6, "left passes", "yard holds 13"),
        (7, "right 9-2", "on the table already"),
        (8, "me draws", "Name the tile that you drew"),
        (9, "left 9-3", "9-0 that you drew fits"),
        (10, "left 5-2", "fits two ends"),
        (10, "left 8-7", "open ends show 0, 2, 4 or 5"),
        (10, "left 9-5", "on the table already"),
        (10, "left 5-banana", "Cannot read"),
    ],
)
def test_a_line_that_cannot_be_true_is_named(line, wrong, reason):
    lines = SHEET.split("\n")
    lines[line - 1] = wrong
    with pytest.raises(cfsim.CfsimError, match=f"line {line} .*{reason}"):
        Sheet("\n".join(lines), "it")


@pytest.mark.parametrize(
    "text",
    [
        f"Chicken Foot at Gran's\nDate: 3 March\n\n{SHEET}",
        f"Scores from Sunday\n{SHEET}",
        SHEET.replace("hand:", "Round 1\n-----\nhand:"),
        SHEET.replace("left 9-9", "== The 9-9 round ==\nleft 9-9"),
        SHEET.replace("left 9-9", "Round 1: left 9-9"),
        SHEET.replace("left", "J.R."),
        SHEET.replace("left", "J.R.", 1).replace("left", "jr"),
        SHEET.replace("left", "Player #1")
        .replace("right", "Player #2")
        .replace("9-2", "9-2 # lucky"),
        SHEET.replace("left 9-9", "left 9-9 - chicken foot!").replace("9-5", "9-5 (about time)"),
        SHEET.replace("left 9-9", "left 9-9 chicken foot"),
        SHEET.replace("9-9\n", "9-9, ").replace("9-2\n", "9-2; ").replace("draws\n", "draws "),
        SHEET.replace("left", "\x1b[1;31mleft\x1b[0m"),
        SHEET.replace("left 9-9", "\n" * 300_000 + "left 9-9"),
        "\n" * 300_000 + SHEET + "." * 4000,
    ],
    ids=range(14),
)
def test_a_sheet_as_people_keep_it_reads_like_the_clean_one(text, folder):
    (folder / "sheet.txt").write_text(text, encoding="utf-8")
    assert view_of("sheet.txt", None, None, {}) == Sheet(SHEET, "it").own_turn()


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"rlues: family\n{SHEET}", "Did you mean 'rules'"),
        (f"toes = 2\n{SHEET}", "rule: toes="),
        (SHEET.replace("me, left, right", "#1, #2, #3"), "# starts a comment"),
        (SHEET.replace("hand:", "left 9-9\nhand:"), "hand comes before"),
        (SHEET + "me" + "." * 200_000, "over the limit"),
        (SHEET.replace("left draws", "left draws 6-6"), "line 6 .*in your own hand"),
        (SHEET.replace("left draws", "left draws 2-0"), "line 11 .*left drew 2-0"),
        (SHEET.replace("left draws", "left draws 9-1"), "line 7 .*No deal allows"),
        (SHEET.replace("9-2", "9-x").replace("5-2", "5-y"), "(?s)line 4 .*line 10 "),
    ],
    ids=range(9),
)
def test_the_true_cause_is_named(text, reason):
    with pytest.raises(cfsim.CfsimError, match=reason):
        Sheet(text, "it")


def test_a_tile_that_was_seen_drawn_is_in_that_hand():
    view = Sheet(SHEET.replace("left draws", "left draws 8-8"), "it").own_turn()
    assert all(cfsim.Tile(8, 8) in cfsim.redeal(view, seed).view(1).hand for seed in range(20))


def test_a_tile_that_its_player_was_seen_to_lack_is_named():
    text = "players: me, x\nhand: 6-6 6-5 6-4 6-3\nme 6-6\nx draws\nme 6-5\nx 6-2\nme 6-4\nx 6-1"
    rules = cfsim.Rules(set=6, hand_size=4, opening_arms=6)
    with pytest.raises(cfsim.CfsimError, match="line 6 .*No deal allows"):
        Sheet(text, "it", rules)


@pytest.mark.slow
def test_advice_from_a_sheet_knows_the_history(cli, folder):
    (folder / "sheet.txt").write_text(SHEET, encoding="utf-16")
    advice = cli("advise sheet.txt --json --samples 512").json
    view = Sheet(SHEET, "it").own_turn()
    assert advice["assumptions"] == [] and view.lacks(1, 9)
    assert advice["moves"] == cfsim.advise(view, samples=512).to_dict()["moves"]
    (folder / "sheet.txt").write_text(SHEET + "me 0-0")
    assert "next to play is left" in cli("advise sheet.txt").err


@pytest.fixture(scope="module")
def record():
    rules = cfsim.Rules(rounds="one")
    return cfsim.simulate("random,expert*2", 3, seed=4, rules=rules).replay(0)


def test_a_review_places_the_player_and_grades_mistakes(record, cli, folder):
    (folder / "sheet.txt").write_text(scoresheet(record, 0))
    found = cli("review sheet.txt --json").json
    assert found["choices"] == len(found["moves"]) > 3
    assert found["points_lost"] == pytest.approx(sum(move["cost"] for move in found["moves"]))
    assert found["level_low"] == 1
    assert all(move["reason"] and move["cost_low"] > 0 for move in found["moves"] if move["grade"])
    habit = found["habits"][0]
    choices = {each.number: each for each in decisions(record)}
    broke_it = []
    for move in found["moves"]:
        view, played = choices[move["move"]][2:]
        best = next(m for m in view.moves if str(m) == f"{move['best']} on {move['best_on']}")
        if move["grade"] and str(line_between(view, best, played)) == habit["habit"]:
            broke_it.append(move["cost"])
    assert habit["times"] == len(broke_it)
    assert habit["points_lost"] == pytest.approx(sum(broke_it))
    assert "rules of thumb" in cli("review sheet.txt --samples 64").out
    assert list(cfsim.review("sheet.txt", samples=32).choices.index) == [
        move["move"] for move in found["moves"]
    ]


@pytest.fixture(scope="module")
def short_record():
    game = cfsim.Game(seed=1)
    for _ in range(10):
        game.play(game.moves[-1])
    return game.record(["Ann", "you"])


@pytest.mark.slow
def test_python_gets_all_that_the_command_shows(short_record, cli, folder):
    short_record.save("game.json")
    review = cfsim.review("game.json", samples=32)
    found = cli("review game.json --samples 32 --json").json
    assert review.to_dict() == found
    assert str(review) == cli("review game.json --samples 32").out.rstrip("\n")
    assert (review.player, review.seat) == ("you", 1) and str(review).startswith(review.verdict)
    assert review.rounds.to_dict("records") == found["rounds"]
    assert review.habits.reset_index().to_dict("records") == found["habits"]
    assert review.summary().points_lost["you"] == found["points_lost"]
    graded = [move["cost"] for move in found["moves"] if move["grade"]]
    assert graded and list(review.mistakes.cost) == sorted(graded, reverse=True)
    cfsim.report(review, "review.html")
    assert review.verdict in (folder / "review.html").read_text(encoding="utf-8")


def test_without_a_seat_the_choices_are_those_of_every_seat_in_order(short_record):
    whole = cfsim.review(short_record, samples=32).choices
    real = [k for k, (view, _) in enumerate(turns(short_record), 1) if len(view.moves) > 1]
    assert list(whole.index) == real and set(whole.seat) == {0, 1}
    own = cfsim.review(short_record, seat="Ann", samples=32).choices
    assert own.equals(whole[whole.seat == 0])
    with pytest.raises(cfsim.CfsimError, match=r"game\.record\(\)"):
        cfsim.review(cfsim.Game())


def is_shown_draw(step):
    return step["action"] == "draw" and "tile" in step


@pytest.mark.slow
def test_the_page_keeps_to_one_seat_and_fits_a_phone(record, cli, folder, page):
    record.save("game.json")
    assert cli("review game.json --html own.html").status == 0
    assert cli("review game.json --html all.html --all-hands --numerals").status == 0
    for name, kinds in ("own", [list, int, int, int]), ("all", [list] * 4):
        page.set_viewport_size({"width": 360, "height": 740})
        page.goto((folder / f"{name}.html").as_uri())
        scenes = json.loads(page.locator("#game").text_content())["scenes"]
        for start in (scene["start"] for scene in scenes):
            assert list(map(type, [*start["hands"], start["yard"]])) == kinds
        drawn = {step["seat"] for s in scenes for step in s["steps"] if is_shown_draw(step)}
        assert (drawn == {0}) == (name == "own")
    assert page.locator(".graph .line").count() == 1
    page.get_by_role("button", name="Try the next mistake").click()
    page.get_by_role("button", name="Show the answer").click()
    assert "Best is" in page.inner_text(".coach")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.slow
def test_a_mistake_is_named_by_its_line_and_a_sheet_is_no_record(cli, folder):
    (folder / "sheet.txt").write_text(f"# Sunday\n\n{SHEET}me 7-0\n")
    printed = cli("review sheet.txt").out
    assert "Move 7 (line 14)" in printed
    assert re.search(r"You lost [\d.]+ \[0.0, [1-9]", printed)  # one choice gives a wide interval
    assert "Use `cfsim review`" in cli("replay sheet.txt").err


@pytest.mark.slow
def test_a_sheet_that_ends_on_a_draw_weighs_keeping_the_tile(cli, folder):
    (folder / "sheet.txt").write_text(SHEET.split("me 9-0")[0])
    assert "keep" in cli("advise sheet.txt --rule drawn_tile=optional --samples 32").out
    assert "keep" not in cli("advise sheet.txt --samples 32").out
    keeper = cfsim.keeping("greedy", when=lambda view, move: True)
    rules = cfsim.Rules(drawn_tile="optional", rounds="one")
    explained = cfsim.explain(keeper, "greedy", games=40, seed=1, rules=rules)
    assert "comes from keeping drawn tiles" in explained.verdict


@pytest.mark.parametrize(
    ("line", "changes"),
    [
        ("House rules: double_blank=0", {"double_blank": 0}),
        ("Game rules: double blank = 0 and blank_half=25.", {"double_blank": 0, "blank_half": 25}),
        (
            "our rules: costly-blanks, double_finish=1,000",
            {"blank_half": 25, "double_finish": 1000},
        ),
        ("rule: hand_size=2:21,3:14; toes=2", {"hand_size": {2: 21, 3: 14}, "toes": 2}),
    ],
)
def test_house_rules_are_read_above_or_below_the_players(line, changes):
    for text in f"{line}\n{SHEET}", SHEET.replace("hand:", f"{line}\nhand:"):
        assert Sheet(text, "it").rules.changes() == changes


@pytest.mark.parametrize(
    "line",
    [
        "We play double_blank=0",
        "Gran's rules: no penalty",
        "House rules: dubble_blank=0",
        "Family rules tonight",
        "This game has 2 toes",
        "0-0 counts 25",
        "After round 1: me 10, left 25, right 0",
    ],
)
def test_a_heading_that_tells_rules_or_scores_is_never_skipped(line):
    with pytest.raises(cfsim.CfsimError, match="line 1 "):
        Sheet(f"{line}\n{SHEET}", "it")


def test_turns_in_plain_words():
    text = SHEET.replace("left 9-9", "left started with 9-9").replace("me 9-4", "me put down 9-4")
    for words in "had to draw", "couldn't go, drew a tile from the boneyard":
        plain = text.replace("left draws", f"left {words}").replace("right", "Tom")
        assert Sheet(plain, "it").own_turn() == Sheet(SHEET, "it").own_turn()


@pytest.mark.parametrize(
    "line",
    [
        "Scores: me 0, Left 9, right 1040",
        "Totals: right: 1,040; L = 9; me nil",
        "Scores after round 1: me 0 left 9 and right 1040.",
    ],
)
def test_scores_go_to_the_players_who_are_named(line):
    text = SHEET.replace("hand:", f"{line}\nhand:")
    assert Sheet(text, "it").own_turn().totals == (0, 9, 1040)


@pytest.mark.parametrize("scores", ["me 0, left 9", "me 0, me 1, left 9", "me 0, left -9, right 3"])
def test_named_scores_need_one_total_each(scores):
    with pytest.raises(cfsim.CfsimError, match="line 2 .*one total"):
        Sheet(SHEET.replace("hand:", f"scores: {scores}\nhand:"), "it")


@pytest.mark.parametrize("command", ["advise", "review"])
def test_each_bad_line_is_an_error_of_its_own(command, cli, folder):
    (folder / "sheet.txt").write_text(SHEET + "me 7-x\n" * 6)
    ran = cli(f"{command} sheet.txt")
    assert ran.status == 2
    starts = [line.partition(" (")[0] for line in ran.err.splitlines()]
    assert starts == [f"Error: sheet.txt, line {number}" for number in range(12, 18)]


def test_advice_can_be_asked_for_a_numbered_move_of_a_sheet(cli, folder):
    record = cfsim.simulate("greedy,random", 2, seed=1, rules={"rounds": "one"}).replay(0)
    (folder / "sheet.txt").write_text("rules: rounds=one\n" + scoresheet(record, 0))
    views = {number: record.view(move=number) for number in range(5, 9)}
    own = next(n for n, view in views.items() if view.seat == 0 and len(view.moves) > 1)
    theirs = next(n for n, view in views.items() if view.seat == 1)
    assert cfsim.advise("sheet.txt", move=own, samples=16).view.hand == views[own].hand
    assert "is not one of your own" in cli(f"advise sheet.txt --move {theirs}").err
