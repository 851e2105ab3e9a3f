"""Finding a contest's entrants, and refusing bad input, neither of which starts a worker."""

from pathlib import Path

import pytest

import cfsim
from cfsim.experiments.contests.folder import entries_in, folders_among
from cfsim.reports.contest import _file_stems

BOT = "def bot(view, move):\n    return move.cost\n"


def folder_of(top, files):
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text, encoding="utf-8")
    return top


def test_entrants_are_found_and_the_rest_is_named(tmp_path):
    files = {
        "amy.py": "import scoring\n" + BOT,
        "amy.toml": "cost = 1",
        "copycat.py": "import ben\n" + BOT,
        "ben.py": BOT,
        "broken.py": "def (",
        "misspelt.toml": "cots = 1",
        "scoring.py": "def pips(tile): ...",
        "utils.py": BOT,
        "test_ben.py": "def test_it(): ...",
        "rules.toml": "toes = 2",
        "pyproject.toml": "[project]",
        "gus.toml": 'command = ["python", "gus_main.py"]',
        "gus_main.py": "while True: input()",
        "lost.js": "",
        "cho/cho.py": "import parts\n" + BOT,
        "cho/parts.py": BOT,
        "zipped/inner/mine.py": BOT,
        "two/a.py": BOT,
        "two/b.py": BOT,
        "pictures/a.png": "",
        "old/_experiment.json": "",
        ".git/hook.py": BOT,
    }
    entries, skipped = entries_in(folder_of(tmp_path, files), None)
    found = {each.name: Path(each.address).relative_to(tmp_path).as_posix() for each in entries}
    assert found == {
        "amy.py": "amy.py",
        "amy.toml": "amy.toml",
        "ben": "ben.py",
        "broken": "broken.py",
        "copycat": "copycat.py",
        "gus": "gus.toml",
        "misspelt": "misspelt.toml",
        "cho": "cho/cho.py",
        "two": "two/a.py",
        "zipped": "zipped/inner/mine.py",
    }
    assert [each.name for each in entries if each.problem] == ["two"]
    expected = "gus_main.py lost.js old pictures pyproject.toml rules.toml scoring.py test_ben.py"
    assert [each.name for each in skipped] == [*expected.split(), "utils.py"]


def test_a_built_ins_name_is_not_taken_for_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(folder_of(tmp_path, {"greedy/a.py": BOT, "a, b/a.py": BOT}))
    assert folders_among("greedy,random") == []
    assert folders_among("./greedy,random") == [Path("greedy"), "random"]
    assert folders_among(["a, b"]) == [Path("a, b")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time_limit": 0}, "The time limit is the seconds for one choice"),
        ({"time_limit": "nan"}, "The time limit is the seconds for one choice"),
        ({"memory_limit": "lots"}, "The memory limit"),
        ({"anchor": "amyy"}, "Did you mean 'amy'"),
    ],
)
def test_bad_options_are_refused(tmp_path, options, message):
    with pytest.raises(cfsim.CfsimError, match=message):
        cfsim.tournament(folder_of(tmp_path, {"amy.py": BOT, "ben.py": BOT}), **options)


def test_a_contest_needs_two_entrants_and_a_limit_needs_a_contest(tmp_path):
    with pytest.raises(cfsim.CfsimError, match="not 1.*notes.txt was skipped"):
        cfsim.tournament(folder_of(tmp_path, {"amy.py": BOT, "notes.txt": ""}))
    with pytest.raises(cfsim.CfsimError, match="Only a contest has limits"):
        cfsim.tournament("greedy,random", time_limit=1)


def test_pages_get_safe_and_distinct_file_names():
    assert _file_stems(["../a", "A", "<b>", "con", "?"]) == ["a", "A-1", "b", "con-", "entrant"]
