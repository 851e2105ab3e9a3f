import pickle
import sys

import pytest
from helpers import DATA

import cfsim
from cfsim.simd import functions
from cfsim.strategies.lookup.finder import find_strategies

MINE = """
import cfsim
import liking

@cfsim.strategy
def mine(view, move, power=1):
    return power * liking.of(move)
"""


def scores(strategy):
    return cfsim.simulate([strategy, "doubles-first"], 200, seed=1).games.score


def test_lists_repeats_and_parameters():
    found = find_strategies(" Greedy * 2, DOUBLES_FIRST,block with chickie:keep=1:Threshold=2,")
    assert [each.label for each in found] == [
        "greedy", "greedy", "doubles-first", "block-with-chickie:threshold=2:keep=1",
    ]  # fmt: skip


@pytest.mark.slow
def test_editing_a_file_or_its_neighbour_is_seen_and_the_engine_is_kept(folder):
    (folder / "my code").mkdir()
    (folder / "my code" / "mine.py").write_text(MINE, encoding="utf-8-sig")
    neighbour = folder / "my code" / "liking.py"
    neighbour.write_text("def of(move):\n    return +move.cost\n")
    assert scores("my code/mine.py:mine").equals(scores("greedy"))
    kept = set(functions._loaded)
    neighbour.write_text("def of(move):\n    return -move.cost\n")
    assert not scores("my code/mine.py").equals(scores("greedy"))
    assert scores("my code/mine.py:mine:power=-1").equals(scores("greedy"))
    assert kept == set(functions._loaded)


def test_a_drive_letter_is_part_of_the_path():
    with pytest.raises(cfsim.CfsimError, match=r"Cannot read C:\\nowhere\\mine.py:"):
        cfsim.find_strategy(r"C:\nowhere\mine.py:mine:a=1")


@pytest.fixture
def install(folder, monkeypatch):
    """Install a package that offers the `offered` of this source as feather_weight."""

    def install(source):
        (folder / "toepack.py").write_text(source)
        info = folder / "toepack-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text("Name: toepack\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(
            "[cfsim.strategies]\nfeather_weight = toepack:offered\n"
        )
        monkeypatch.syspath_prepend(folder)

    yield install
    sys.modules.pop("toepack", None)


def test_an_installed_package_can_offer_a_strategy(install):
    install("def offered(view, move):\n    return -move.cost\n")
    view = cfsim.position(hand="6-4 6-1 6-5", ends="6")
    assert str(cfsim.find_strategy("Feather Weight").choose(view)) == "6-1 on 6"


def test_a_package_that_offers_a_built_in_does_not_rename_it(install):
    install("import cfsim\noffered = cfsim.find_strategy('greedy')\n")
    assert cfsim.find_strategy("feather-weight").label == "feather-weight"
    assert cfsim.find_strategy("greedy").label == "greedy"


@pytest.mark.parametrize(
    "content",
    [b"[weights]\ncost = 1\nheld = 4\n", 'Cost = "0.25"\r\nHELD = 1\r\n'.encode("utf-16")],
    ids=["whole", "fractional"],
)
def test_a_weights_file_plays_as_its_sum(content, folder):
    (folder / "mine.toml").write_bytes(content)
    found = pickle.loads(pickle.dumps(cfsim.find_strategy("mine.toml")))
    assert found.label == "mine"
    assert scores(found).equals(scores(lambda view, move: move.cost + 4 * view.held(move.shows)))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.toml", "coast = 1", "Did you mean 'cost'"),
        ("a.toml", "cost = nan", "must be a number"),
        ("a.toml", "", "lists no weights"),
        ("a.toml", 'strategy = "block-with-chickie"\nparameters.keep = ""', "whole number"),
        ("a.toml", 'strategy = "endgame-switch"\nparameters.threshold = "all"', "whole number"),
        ("a.toml", 'strategy = "long-suit"\nparameters.weight = "none"', "number like 2.0"),
        ("a.toml", 'strategy = "champion"\nparameters.learns = "maybe"', "true or false"),
        ("a.toml", "version = 9\ncost = 1", "newer cfsim"),
        ("a.py", "def f(view, move:\n", "a.py, line 1"),
        ("a.py", "x = 1\n1 / 0\n", "a.py, line 2: ZeroDivisionError"),
        ("a.py:g", "def f(view, move): pass", "no strategy 'g'"),
        ("a.py:f", "def f(view, move, more): pass", r"f\(view, move\)"),
    ],
)
def test_bad_files(name, content, message, folder):
    (folder / name.partition(":")[0]).write_text(content)
    with pytest.raises(cfsim.CfsimError, match=message):
        cfsim.find_strategy(name)


def test_strategy_files_of_format_1_open():
    assert cfsim.find_strategy(DATA / "weights-1.toml").params == {"cost": 1, "double": 100}
    tuned = cfsim.find_strategy(DATA / "parameters-1.toml")
    assert scores(tuned).equals(scores("block-with-chickie:keep=1"))
