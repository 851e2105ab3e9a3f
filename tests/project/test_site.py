"""The docs site's own extensions. `.ci/run` builds the whole site."""

import re

import pytest
import site_contents
import site_links
import site_reference
from helpers import ROOT

import cfsim
from cfsim.cli.main import COMMANDS


def test_the_readme_lists_every_page_once():
    groups = site_contents.groups_in((ROOT / "README.md").read_text("utf-8"))
    listed = [ROOT / page for pages in groups.values() for page in pages]
    patterns = "C*.md", "docs/*.md", "notebooks/*.ipynb", "results/*.md"
    assert sorted(listed) == sorted(page for pattern in patterns for page in ROOT.glob(pattern))


def test_the_reference_has_every_public_name():
    pages = dict(site_reference.python_pages())
    assert len({name.lower() for name in pages}) == len(pages)  # for macOS and Windows
    documented = re.findall(
        r"^\.\. (?:auto\w+|data):: (?:cfsim\.)?(\w+)", "".join(pages.values()), re.M
    )
    names = [*cfsim.__all__, *cfsim.envs.__all__, *cfsim.features.__all__]
    assert sorted(documented) == sorted(names)
    assert "summary" in pages["classes/Result.rst"]


def test_the_reference_has_every_command_with_its_options():
    pages = dict(site_reference.command_pages())
    assert all(f"commands/{name}.md" in pages for name in " ".join(COMMANDS.values()).split())
    assert "`--games N`" in pages["commands/run.md"]
    assert r"greedy\*3" in pages["commands/run.md"]


@pytest.mark.parametrize(
    ("html", "problem"),
    [
        ('<a href="other.html#there"><a href="#"><a href="https://example.org">', None),
        ('<img src="data:image/png;base64,AA"><script src="other.html?v=1"></script>', None),
        ('<a href="missing.html">', "does not exist"),
        ('<img src="missing.png">', "does not exist"),
        ('<a href="other.html#missing">', "no such anchor"),
        ('<a href="#there">', "no such anchor"),
        ('<script src="https://example.org/a.js"></script>', "from the internet"),
        ('<link href="//example.org/a.css">', "from the internet"),
    ],
)
def test_broken_links_and_remote_files_are_found(folder, html, problem):
    (folder / "other.html").write_text('<p id="there">')
    (folder / "page.html").write_text(html)
    found = list(site_links.problems_in([folder / "page.html"]))
    assert [problem in each for each in found] == ([True] if problem else [])
