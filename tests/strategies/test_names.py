"""An entrant is called what the user called it."""

import pytest

import cfsim
from cfsim.cards.standard import FOLDER

HEAVY = "def play(view, move):\n    return move.cost\n"
LIGHT = "def play(view, move):\n    return -move.cost\n"


def names_in(result):
    return list(result.summary().index)


@pytest.fixture
def bots(folder):
    for name, code in ("a/bot.py", HEAVY), ("b/bot.py", LIGHT), ("c.py", HEAVY), ("d.py", LIGHT):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(code)


@pytest.mark.parametrize(
    ("strategies", "names"),
    [
        ("dump-doubles-early,greedy", ["dump-doubles-early", "greedy"]),
        ("amy=c.py,greedy", ["amy", "greedy"]),
        ("amy=greedy,ben=greedy", ["amy", "ben"]),
        ("amy=long-suit:weight=3,long-suit:weight=5", ["amy", "long-suit:weight=5.0"]),
        ({"amy": "c.py", "ben": "greedy"}, ["amy", "ben"]),
        ("c.py,greedy", ["play", "greedy"]),
        ("c.py,d.py", ["c", "d"]),
        ("a/bot.py,b/bot.py", ["a", "b"]),
    ],
)
@pytest.mark.slow
def test_names_last_through_storing_resuming_and_the_command(bots, cli, strategies, names):
    result = cfsim.simulate(strategies, 20, seed=1, out="kept")
    assert names_in(result) == names
    assert names_in(cfsim.simulate(strategies, 40, out="kept", resume=True)) == names
    assert cfsim.load("kept", strategies=strategies).replay(0).seats == tuple(names)
    again = cli(result.command.removeprefix("cfsim") + " --json").json
    assert [each["name"] for each in again["strategies"]] == names


def test_experiments_take_a_mapping(bots):
    entrants = {"amy": "c.py", "ben": "d.py", "cy": "random"}
    assert set(names_in(cfsim.tournament(entrants, games=50, seed=1))) == set(entrants)
    swept = cfsim.sweep(entrants, {"toes": [2, 3]}, games=30, seed=1).summary()
    assert set(swept.index.get_level_values("strategy")) == set(entrants)


def test_one_name_for_two_strategies_is_refused():
    with pytest.raises(cfsim.CfsimError, match="amy"):
        cfsim.simulate("amy=greedy,amy=random", 10)


@pytest.mark.parametrize("series", ["pocket", "points"])
@pytest.mark.parametrize(("players", "card"), [(2, 2), (3, 4), (6, 4)])
@pytest.mark.slow
def test_a_shipped_card_plays_as_its_file(series, players, card):
    def scores(strategy):
        return cfsim.simulate([strategy, f"greedy*{players - 1}"], 60, seed=1).games["score"]

    assert scores(f"{series}-card").equals(scores(FOLDER / f"{series}-{card}.toml"))


@pytest.mark.parametrize(("others", "totals"), [(1, [36482, 33428]), (3, [19165, 54479])])
@pytest.mark.slow
def test_the_shipped_cards_keep_their_play(others, totals):
    """Stored runs replay them, so a better card needs a new name."""
    games = cfsim.simulate(f"pocket-card,points-card*{others}", 120, seed=1).games
    assert games.groupby("strategy", observed=True)["score"].sum().tolist() == totals
