"""Nothing is lost or played twice, and hidden tiles stay hidden."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pytest
from helpers import DATA
from web_helpers import command, last_move, serving

import cfsim
from cfsim.game.rules import SETTINGS
from cfsim.web import adviser, history

slow = pytest.mark.slow
TABLE = {"rules": {"changes": {"rounds": "one"}}, "players": 2}


@pytest.fixture
def web(folder):
    with serving(folder) as client:
        yield client


def test_a_second_tab_cannot_overwrite_the_score_pad(web):
    web("table/save", revision=0, scores=[[3, 0]])
    assert web.answer("table/save", revision=0, scores=[])[0] == 409
    assert web("table/load")["scores"] == [[3, 0]]


@pytest.mark.parametrize(
    ("content", "words"),
    [("{", "damaged"), ('{"format": "cfsim-real-table", "version": 9}', "newer cfsim")],
)
def test_a_file_that_cannot_be_read_is_left_alone(web, content, words):
    (path := web.folder / "real-table.json").write_text(content)
    assert words in web.answer("table/save")[1]["error"]
    assert path.read_text() == content


def test_turns_at_a_real_table_change_the_facts(web):
    facts = {"hand": ["6-6", "6-1"], "ends": [6, 4], "others": [3]}
    for turn in {"action": "play", "tile": "6-6", "on": 6}, {"action": "draw"}:
        facts = web("table/turn", sitting={"facts": facts}, **turn)
    facts = web("table/turn", sitting={"facts": facts}, action="play", tile="6-2", on=6)
    expected = {"hand": ["6-1"], "ends": [2, 4], "foot": 6, "toes": 2, "others": [3], "turn": 0}
    assert facts == facts | expected


@pytest.mark.parametrize(
    ("rules", "seat", "tile", "goes_on"),
    [
        ({}, 0, "6-2", True),
        ({}, 0, "3-2", False),
        ({}, 1, "", True),
        ({"draw": "until-fits"}, 0, "3-2", True),
        ({"drawn_tile": "wait"}, 0, "6-2", False),
        ({"drawn_tile": "wait"}, 1, "", False),
    ],
)
def test_a_draw_at_a_real_table_ends_the_turn_as_the_rules_say(web, rules, seat, tile, goes_on):
    facts = {"hand": ["1-1"], "ends": [6, 4], "turn": seat, "yard": 5}
    sitting = {"rules": {"changes": rules}, "facts": facts}
    after = web("table/turn", sitting=sitting, action="draw", tile=tile)
    assert (after["turn"] == seat, after["yard"]) == (goes_on, 4)


@slow
def test_advice_at_a_real_table_weighs_keeping_the_drawn_tile(web):
    rules = {"changes": {"drawn_tile": "optional"}}
    facts = {"hand": ["0-0", "9-8"], "ends": [6, 6, 4, 4], "played": ["9-9"], "others": [5]}
    facts = web("table/turn", sitting={"rules": rules, "facts": facts}, action="draw", tile="6-3")
    assert web("table/options", rules=rules, facts=facts)["mayKeep"]
    ranked = web("table/advice", rules=rules, facts=facts)["grids"][-1]["rows"]
    assert {row[0] for row in ranked} == {"keep", "6-3 on 6"}


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ('"seat":0', '"seat":7'),
        ('"hand":["9-8",', '"hand":['),
        ('"9-0",9]', '"9-0",99]'),
        ('"stability":', '"stable":'),
        ('"evidence":[18', '"evidence":[0'),
        ('"rounds":"one"', '"rounds":[]'),
    ],
)
def test_a_damaged_practice_history_is_named(web, good, bad):
    content = (DATA / "practice-1.json").read_text().replace(good, bad).replace("2027-", "2020-")
    (web.folder / "practice.json").write_text(content)
    status, answer = web.answer("practice/next", table=TABLE)
    assert status == 400 and "practice.json is damaged" in answer["error"]


def test_a_damaged_game_is_named_and_the_others_are_listed(web):
    replace(cfsim.Game(seed=1).record(["you", "level:n=1"]), seed=1).save(web.path(1))
    web.path(2).write_text(web.path(1).read_text()[:200])
    assert {each["game"]: "error" in each for each in web("games")} == {1: False, 2: True}
    assert "game-2.json" in web.answer("game/state", game=2)[1]["error"]


def test_the_judge_refuses_a_long_queue(folder, monkeypatch):
    monkeypatch.setattr(adviser, "MOST_WAITING", 0)
    with serving(folder) as web:
        assert web.answer("table/chances")[0] == 429


def test_the_stored_practice_history_opens(web):
    shutil.copy(DATA / "practice-1.json", web.folder / "practice.json")
    progress = web("practice/progress")
    assert len(progress["games"]) == 1 and progress["days"][0]["tried"] == 1
    stored = json.loads((DATA / "practice-1.json").read_text())["exercises"]
    for exercise in stored.values():
        assert len(history.StoredView(**exercise["position"]).view().moves) > 1


@slow
def test_a_repeated_request_acts_once(web):
    request = {"key": "k", "opponents": ["level:n=3"], "rules": TABLE["rules"]}
    assert web("game/new", **request) == web("game/new", **request) == {"game": 1}
    move = last_move(web.deal(2), 2)
    with ThreadPoolExecutor(4) as threads:
        answers = threads.map(lambda _: web.answer("game/move", **move)[0], range(4))
    assert sorted(answers) == [200, 409, 409, 409]


@slow
def test_undo_restores_the_position_and_its_old_requests_are_refused(web):
    before = web.play(web.deal(), until=lambda state: len(state["choice"]["moves"]) > 1)
    after = web("game/move", **last_move(before))
    undone = web("game/undo", game=1, version=after["version"])
    assert (undone["scenes"], undone["choice"]) == (before["scenes"], before["choice"])
    assert web.answer("game/move", **last_move(before))[0] == 409


@slow
def test_a_killed_server_loses_nothing(folder, cli):
    with command(folder) as first:
        state = first.play(first.deal(), until=lambda state: len(state["scenes"][0]["tiles"]) > 9)
    with serving(folder) as second:
        assert second("game/state", game=1) == state
    assert cli("review --samples 32", second.path()).status == 0


@slow
def test_no_answer_depends_on_the_hidden_tiles_or_the_seed(web):
    """Two games that look the same to the player must get the same answers."""
    state = web.play(web.deal(), until=lambda state: len(state["scenes"][0]["tiles"]) > 12)
    record = cfsim.load(web.path())
    game = cfsim.Game(seed=1, rules=record.rules)
    for event in record.rounds[0].events:
        if event.on is not None:
            game.play(next(m for m in game.moves if (m.tile, m.covers) == (event.tile, event.on)))
    twin = cfsim.redeal(game.view(0), seed=5).record(record.seats)
    assert twin.rounds[0].hands != record.rounds[0].hands
    replace(twin, seed=5).save(web.path(2))
    stored = json.loads(web.path(2).read_text()) | {
        "web": json.loads(web.path().read_text())["web"]
    }
    web.path(2).write_text(json.dumps(stored))

    def answers(number):
        position = {"game": number, "version": state["version"]}
        return [
            web("game/state", game=number),
            web("game/hint", **position),
            web("game/tutor", **last_move(state, number)),
            web.review(number),
            web.answer("game/branch", game=number, key="k", round=0, step=3),
            web("game/undo", **position),
        ]

    assert answers(1) == answers(2)
    assert all(each.keys().isdisjoint(["seed", "hands"]) for each in web("games"))


@slow
def test_a_failing_strategy_keeps_its_hand_off_the_page_and_the_game_as_it_was(folder):
    source = "import cfsim\n@cfsim.strategy\ndef bad(view, move):\n"
    (folder / "bad.py").write_text(source + "    return 1 / (view.hand_size > 19)\n")
    with serving(folder, ["bad.py"]) as web:
        state = web.deal(opponents=["bad"])
        while (answer := web.answer("game/move", **last_move(state)))[0] == 200:
            state = answer[1]
        assert "strategy failed" in answer[1]["error"] and "hand" not in answer[1]["error"]
        assert web("game/state", game=1) == state


@slow
@pytest.mark.parametrize("index", range(5))
def test_every_house_rule_can_be_played_with_two_to_six(web, index, monkeypatch):
    monkeypatch.setattr(adviser.Adviser, "prepare", lambda *_: None)
    monkeypatch.setattr("cfsim.web.reviewing.Reviewing.review", lambda *_: None)
    rules = {name: s.choices[index % len(s.choices)] for name, s in SETTINGS.items() if s.choices}
    rules |= {"set": 6, "hand_size": 3, "toes": index + 1, "opening_arms": 5 - index}
    state = web.deal(seed=2, opponents=["greedy"] * (index + 1), yard_reserve=index % 2, **rules)
    keeps = 0
    while state["choice"]:
        keeps += state["choice"]["canKeep"]
        keep = {"tile": "keep", "on": None} if state["choice"]["canKeep"] else {}
        state = web("game/move", **last_move(state) | keep)
    record = cfsim.load(web.path())
    assert [row["points"] for row in state["scores"]] == [list(r.scores) for r in record.rounds]
    assert len(record.rounds) == record.rules.round_count
    assert bool(keeps) == (rules["drawn_tile"] == "optional")


@slow
def test_a_mistake_is_practised_comes_back_and_can_be_played_on_from(web, monkeypatch):
    web.play(web.deal())
    mistakes = web.review()["mistakes"]
    exercise = web("practice/next", table=TABLE)
    (mistake,) = [m for m in mistakes if m["scene"]["start"] == exercise["scene"]["start"]]
    wrong = {"key": exercise["key"], "attempts": 0} | mistake["played"]
    marked = web("practice/answer", **wrong)
    assert marked["answer"]["moves"] == mistake["answer"]["moves"]
    assert web.answer("practice/answer", **wrong)[0] == 409
    assert web("practice/next", table=TABLE)["key"] != exercise["key"]
    later = history.now() + timedelta(minutes=11)
    monkeypatch.setattr(history, "now", lambda: later)
    assert web("practice/next", table=TABLE)["key"] == exercise["key"]
    assert web("practice/progress")["days"][0]["right"] == 0

    branch = web("game/branch", game=1, key="k", round=0, step=mistake["step"])["game"]
    assert web("game/state", game=branch)["choice"] == mistake["choice"]
    assert cfsim.load(web.path(branch)).seed != cfsim.load(web.path()).seed


@slow
def test_a_fresh_position_has_one_right_move_and_waits_until_it_is_answered(web):
    exercise = web("practice/next", table=TABLE)
    assert web("practice/next", table=TABLE) == exercise
    move = exercise["choice"]["moves"][0]
    ranked = web("practice/answer", key=exercise["key"], attempts=0, **move)["answer"]["moves"]
    assert sum(each["isRight"] for each in ranked) == 1


@slow
def test_the_coach_is_an_opponent_unless_the_hands_are_too_large(web):
    def new_game(**changes):
        return web.answer(
            "game/new", key=str(changes), opponents=["coach"], rules={"changes": changes}
        )

    assert "think too long" in new_game(set="12", hand_size="40")[1]["error"]
    game = new_game(set="6", rounds="one")[1]["game"]
    state = web("game/state", game=game)
    assert "Coach" in json.dumps(state)
    assert web("game/move", **last_move(state))["version"] != state["version"]
