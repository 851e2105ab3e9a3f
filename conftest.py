"""Settings for the examples in docstrings, which pytest runs too."""

import pytest

import cfsim


@pytest.fixture(autouse=True)
def _example_setting(request, doctest_namespace):
    """An example has `cfsim` imported, and may write files."""
    if isinstance(request.node, pytest.DoctestItem):
        doctest_namespace["cfsim"] = cfsim
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
