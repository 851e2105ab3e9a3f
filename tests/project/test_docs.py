"""The docs' examples run, and their links lead somewhere."""

import re
import shlex

import pytest
import speed_pages
from helpers import ROOT, typed

import cfsim
from cfsim.game.presets import PRESETS
from cfsim.game.rules import SETTINGS

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
CONTRIBUTING = ROOT / "CONTRIBUTING.md"
STUDY = ROOT / "results" / "README.md"
BLOCK = re.compile(r"^```(python|sh|toml|text|output)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


WITH_EXAMPLES = [
    pytest.param(page, id=page.name, marks=[] if page.parent == ROOT else pytest.mark.slow)
    for page in PAGES
    if BLOCK.search(text_of(page))
]


@pytest.mark.parametrize("path", WITH_EXAMPLES)
def test_examples_run(path, cli, folder, capsys, monkeypatch):
    """A block that starts with a comment naming a file is that file.

    An `output` block is what the block before it prints, with ... for lines that are left out.
    """
    names = {"__name__": "example"}
    printed = ""
    for language, code in BLOCK.findall(text_of(path)):
        named = re.match(r"# (\w+\.\w+)\n", code)
        if named:
            (folder / named[1]).write_text(code, encoding="utf-8")
        elif language == "output":
            for part in re.split(r"^\.\.\.\n", code, flags=re.MULTILINE):
                assert part in re.sub(" +\n", "\n", printed)
        elif language == "python":
            file = folder / f"example_{len(code)}.py"
            file.write_text(code, encoding="utf-8")
            exec(compile(code, file, "exec"), names)
            printed = capsys.readouterr().out
        elif language == "sh":
            printed = ""
            for given, line in re.findall(r"^(?:echo '(.*)' \| )?cfsim (.*)", code, re.MULTILINE):
                typed(monkeypatch, given)
                ran = cli("", *shlex.split(line))
                assert ran.status == 0, (line, ran.err)
                printed += ran.out


@pytest.mark.parametrize("path", [*PAGES, CONTRIBUTING, STUDY], ids=lambda p: p.name)
def test_links_lead_somewhere(path):
    for target, heading in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", BLOCK.sub("", text_of(path))):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", text_of(linked), re.MULTILINE)
            assert heading in [re.sub(r"[^\w\- ]", "", t.lower()).replace(" ", "-") for t in titles]


def test_every_rule_and_preset_is_documented():
    rules = text_of(ROOT / "docs" / "house-rules.md")
    assert [name for name in [*SETTINGS, *PRESETS] if f"`{name}`" not in rules] == []


def test_the_files_that_contributors_are_sent_to_exist():
    paths = re.findall(r"`([\w./]+(?:/|\.pyi?))`", text_of(CONTRIBUTING))
    assert paths
    assert [p for p in paths if not (ROOT / p).exists() and not (ROOT / "cfsim" / p).exists()] == []


def test_the_readme_and_the_performance_page_show_the_stored_speeds():
    for page, text in speed_pages.blocks(speed_pages.stored()).items():
        assert f"<!-- benchmark -->\n{text}\n<!-- /benchmark -->" in text_of(page)


def test_the_readme_shows_real_output():
    shown = str(cfsim.simulate("greedy,doubles-first", 1_000_000, seed=1))
    assert shown in text_of(ROOT / "README.md")
    assert shown in text_of(ROOT / "results" / "main-job.txt")


def test_the_readme_shows_the_published_pocket_card():
    lines = cfsim.find_strategy(ROOT / "results" / "pocket-2.toml").description.splitlines()
    numbered = "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))
    assert numbered in text_of(ROOT / "README.md")
