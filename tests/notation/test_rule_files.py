import inspect
import json
import pickle

import pytest
from helpers import DATA, tables
from hypothesis import given
from numpydoc.docscrape import NumpyDocString

import cfsim
from cfsim.game.presets import PRESETS
from cfsim.game.rules import SETTINGS
from cfsim.notation.rule_files import as_overrides, as_toml, override
from cfsim.reports.rule_words import in_words

OURS = cfsim.Rules(toes=2, hand_size=9, draw="until-fits")
CLEAN = 'toes = 2\nhand_size = 9\ndraw = "until-fits"\n'


@given(tables())
def test_rules_survive_a_file_the_command_line_and_pickle(tmp_path_factory, table):
    rules = table[1]
    path = tmp_path_factory.mktemp("rules") / "ours.toml"
    path.write_text(as_toml(rules))
    assert cfsim.find_rules(path) == override(cfsim.Rules(), as_overrides(rules)) == rules
    assert hash(pickle.loads(pickle.dumps(rules))) == hash(rules)
    assert str(rules.double_blank) in in_words(rules)["Scoring"]


@pytest.mark.parametrize("name", PRESETS)
def test_presets_survive_too(name, folder):
    (folder / "p.toml").write_text(as_toml(PRESETS[name]))
    assert cfsim.find_rules("p.toml") == cfsim.find_rules(name.upper())
    assert override(cfsim.Rules(), as_overrides(PRESETS[name])) == PRESETS[name]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        f"```toml\n{CLEAN}```\n".encode(),
        CLEAN.replace("until", "ｕｎｔｉｌ").encode(),
        f"\ufeff{CLEAN}".encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        f"# caf\xe9\n{CLEAN}".encode("cp1252"),
        b'TOES = "2"\nHand-Size = 9.0\nDraw = "Until_Fits"',
        b'[Rules]\ntoes = 2 # ours\n"hand size" = "09"\ndraw = "until fits"',
    ],
)
def test_files_as_people_save_them(content, folder):
    (folder / "ours.toml").write_bytes(content)
    assert cfsim.find_rules("ours.toml") == OURS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "sets no rule"),
        ("toez = 2", "Did you mean 'toes'"),
        ("toes = 9", "toes must be from 1 to 8"),
        ("toes = 2.5", "whole number"),
        ("toes = true", "whole number"),
        ("toes = 2\nTOES = 3", "twice"),
        ("set = 10", "6, 9, 12, 15 or 18"),
        ('draw = "two"', "one, until-fits"),
        ("double_blank = -1", "from 0"),
        ("version = 2", "newer cfsim"),
        ("toes", "not TOML"),
        ("\0\0\0", "not a text file"),
    ],
)
def test_bad_files_name_the_cause(content, message, folder):
    (folder / "ours.toml").write_text(content)
    with pytest.raises(cfsim.CfsimError, match=message):
        cfsim.find_rules("ours.toml")


@pytest.mark.parametrize(
    ("rules", "players", "message"),
    [
        ({"set": 6}, 4, "at most 3 players"),
        ({}, 7, "hand_size"),
        ({"hand_size": 14}, 4, "need 56 tiles"),
        ({"hand_size": 11, "opening": "set-aside"}, 5, "has 54"),
        ({"hand_size": {2: 21}}, 3, "no entry for 3"),
    ],
)
def test_rules_that_cannot_be_dealt(rules, players, message):
    with pytest.raises(cfsim.CfsimError, match=message):
        cfsim.Game(players, rules=cfsim.Rules(**rules))


def test_a_rules_file_of_format_1_opens():
    assert cfsim.find_rules(DATA / "rules-1.toml") == PRESETS["family"]


@pytest.mark.parametrize("words", ["--rule teams=2", "--rules partners", "--rule target-score=100"])
def test_a_game_that_we_do_not_play_is_said_to_be_so(words, cli):
    assert "cfsim does not play" in cli(f"rules {words}").err


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("key.toml", "a" + ".a" * 20_000 + " = 1"),
        ("table.toml", "[a" + '."a"' * 20_000 + "]"),
        ("list.toml", "hand = " + "[" * 200 + "]" * 200),
        ("list.json", '{"hand": ' + "[" * 900 + "]" * 900 + "}"),
        ("deeper.json", '{"hand": ' + "[" * 90_000 + "]" * 90_000 + "}"),
    ],
    ids=range(5),
)
def test_deep_nesting_is_refused(name, text, cli, folder):
    (folder / name).write_text(text)
    assert "nested past the limit" in cli(f"advise {name}").err


@pytest.mark.parametrize("name", SETTINGS)
def test_help_gives_the_choices_and_the_default_of_each_rule(name):
    entries = NumpyDocString(inspect.getdoc(cfsim.Rules))["Parameters"]
    (entry,) = [each for each in entries if each.name == name]
    default = getattr(cfsim.Rules(), name)
    assert entry.type.endswith("optional" if default is None else f"default {json.dumps(default)}")
    assert all(
        f'"{each}"' in " ".join([entry.type, *entry.desc]) for each in SETTINGS[name].choices
    )
