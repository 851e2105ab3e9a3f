import pytest
from helpers import DATA, ROOT, fast_and_plain, seeds, tables
from hypothesis import given, settings
from hypothesis import strategies as st

import cfsim
from cfsim.cards import standard
from cfsim.cards.card import MOST_IN_ORDER, Card
from cfsim.cards.lines import Line, all_features
from cfsim.cards.vocabulary import CONDITIONS, FORMS
from cfsim.strategies.kinds.cards import CardStrategy


@st.composite
def cards(draw):
    has_points = draw(st.booleans())
    weights = st.sampled_from([-999, -7, 2, 40] if has_points else [1, -1])
    lines = []
    for form in draw(st.lists(st.sampled_from(list(FORMS)), min_size=4, max_size=MOST_IN_ORDER)):
        feature = draw(st.sampled_from([each for each in all_features() if each.form == form]))
        condition = draw(st.sampled_from(["", "", *CONDITIONS]))
        lines.append(Line(feature, draw(weights), condition, has_points))
    return Card(tuple(line for line in lines if has_points or FORMS[line.feature.form].more))


@pytest.mark.parametrize("highest", [6, 9, pytest.param(18, marks=pytest.mark.slow)])
@settings(max_examples=20)
@given(st.data(), cards(), seeds)
def test_any_card_plays_on_the_engine_as_in_python(highest, data, card, seed):
    _, rules = data.draw(tables([highest], most_players=2))
    table = [CardStrategy(card), "random"]
    fast, plain = fast_and_plain(table, 2, seed=seed, rules=rules.replace(rounds="one"))
    assert fast.rounds.equals(plain.rounds)
    assert fast.to_dict()["strategies"][0]["way"] == "vector"


def test_a_later_line_only_breaks_ties_and_the_highest_scoring_tile_comes_last():
    def scores(player):
        return cfsim.simulate([player, "random"], 200, seed=1).games.score

    assert scores(cfsim.card(["Play a double."])).equals(scores("doubles-first"))
    idle = ["Play a double.", "Do not play a double.", "Play the highest-scoring tile."]
    idle.append("Close a number.")
    assert not scores(cfsim.card(idle)).equals(scores("doubles-first"))
    assert scores(cfsim.card(idle[:3])).equals(scores("doubles-first"))


def cheapest(view, move):
    return -move.cost


@pytest.mark.slow
def test_a_card_before_a_strategy_leaves_its_ties_to_it():
    def scores(player):
        return cfsim.simulate([player, "random"], 10, seed=1, rules="quick").games.score

    spelt_out = scores(lambda view, move: (move.is_double, -move.cost))
    assert scores(cfsim.card("Play a double.", then=cheapest)).equals(spelt_out)
    view = cfsim.position(hand="9-4 4-1 6-6 4-4", ends="6 4 4 0")
    last = cfsim.card("Do not play a double.", then=lambda view: view.moves[-1])
    first = cfsim.card("Play a double.", then=lambda view: view.moves[-1])
    assert [str(each.choose(view).tile) for each in (last, first)] == ["4-1", "6-6"]


def test_a_card_file_plays_and_a_stored_run_replays_without_it(cli, folder):
    (folder / "mine.toml").write_text('Lines = [\n  "play a double",\n]\n', encoding="utf-16")
    assert cli("run --strategies mine.toml,greedy --games 20 --seed 1 --out kept").status == 0
    (folder / "mine.toml").write_text('lines = ["Do not play a double."]')
    assert "changed" in cli("run --strategies mine.toml,greedy --games 40 --out kept --resume").err
    (folder / "mine.toml").unlink()
    same = cfsim.simulate("doubles-first,greedy", 20, seed=1)
    assert cfsim.load("kept").replay(3).rounds == same.replay(3).rounds


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('lines = ["Play doubles."]', "mine.toml: .*nearest is 'Play a double.'"),
        ('lines = ["Play a double.", "Add 5 for closing a number."]', "one kind"),
        ('lines = ["Add 0 for closing a number."]', "not a line"),
        (f"lines = {['Play a double.'] * 10}", "at most 9 lines"),
        (f"lines = ['{'play ' * 5000}']", "at most 400 characters"),
        ("lines = [1]", "list of sentences"),
        ("lines = []\nnmae = 'x'", "Did you mean 'name'"),
        ("lines = []\nversion = 2", "newer cfsim"),
    ],
    ids=range(8),
)
def test_a_bad_card_gets_a_way_out(text, message, folder):
    (folder / "mine.toml").write_text(text)
    with pytest.raises(cfsim.CfsimError, match=message):
        cfsim.find_strategy("mine.toml")


def test_a_card_displays_as_a_numbered_list():
    for card in cfsim.card("Play a double.", name="<b>"), cfsim.card("Play a double.", then="easy"):
        html = card._repr_html_()
        assert "<ol><li>Play a double.</li></ol>" in html and "<b>" not in html
    assert cfsim.find_strategy("pocket-card")._repr_html_().count("<li>") == 10


def test_a_released_card_keeps_its_play():
    result = cfsim.simulate([DATA / "card-1.toml", "greedy"], 200, seed=1)
    assert result.games.score.sum() == 164244


@pytest.mark.parametrize("name", ["pocket-2", "pocket-4", "points-2", "points-4"])
def test_advice_gives_its_reasons_from_the_published_cards(name):
    published = ROOT / "results" / f"{name}.toml"
    assert (standard.FOLDER / published.name).read_bytes() == published.read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "field", "least"),
    [("pocket-2", "expert", 0.33), ("pocket-2", "table-card", 0.7), ("points-2", "expert", 0.5)],
)
def test_the_published_cards_are_strong(name, field, least):
    result = cfsim.simulate([ROOT / "results" / f"{name}.toml", field], 10_000, seed=5)
    assert result.summary().win_rate[name] > least
