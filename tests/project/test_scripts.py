import shutil

import pytest
import study
import study_tables
import train_expert
from helpers import ROOT

from cfsim.features import FEATURES
from cfsim.runs.workers import Workers


@pytest.mark.slow
def test_the_study_runs_in_quick_mode(folder):
    copy = shutil.copytree(ROOT / "results", folder / "results")
    study.main(["--quick", "--out", str(copy), "--only", "cards", "lengths", "hurrying", "luck"])
    text = (copy / "README.md").read_text(encoding="utf-8")
    assert "nan" not in text.split()
    assert text != (ROOT / "results" / "README.md").read_text(encoding="utf-8")


def test_the_published_tables_come_from_the_published_figures():
    text = (ROOT / "results" / "README.md").read_text("utf-8")
    assert all(table in text for table in study_tables.tables(ROOT / "results").values())


@pytest.mark.slow
def test_training_is_reproducible():
    with Workers() as workers:
        first, second = (train_expert.train(2, 1, workers).params for _ in range(2))
    assert first == second
    assert list(first) == list(FEATURES)
    assert any(first.values())
