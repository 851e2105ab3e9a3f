"""Settings for the examples in docstrings, which pytest runs too."""

import os
import sys

import pytest

import cfsim

os.environ["MPLBACKEND"] = "agg"  # so that no test opens a window

SLOW_EXAMPLES = (
    "cfsim.experiments.explain.explanation.Explanation.tips",
    "cfsim.experiments.study.",
    "cfsim.reports.writing.report",
    "cfsim.training.train.",
)


def pytest_itemcollected(item):
    """Examples that take seconds run with the slow tests."""
    if isinstance(item, pytest.DoctestItem) and item.name.startswith(SLOW_EXAMPLES):
        item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def _no_figure_left_open():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture(autouse=True)
def _reviews_cached_apart(monkeypatch, tmp_path_factory):
    """Tests neither read nor fill the user's own cache of reviews."""
    folder = tmp_path_factory.getbasetemp() / "reviews"
    monkeypatch.setattr("cfsim.advice.review_cache.folder", lambda: folder)


@pytest.fixture(autouse=True)
def _example_setting(request, doctest_namespace):
    """An example has `cfsim` imported, and may write files."""
    if isinstance(request.node, pytest.DoctestItem):
        doctest_namespace["cfsim"] = cfsim
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
