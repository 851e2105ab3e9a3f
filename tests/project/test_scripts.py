import shutil

import study
import study_text
import train_expert
from claims import CLAIMS
from helpers import ROOT

from cfsim.features import FEATURES
from cfsim.runs.workers import Workers


def test_the_study_runs_in_quick_mode(folder):
    study.main(["--quick", "--out", str(folder)])
    text = (folder / "README.md").read_text(encoding="utf-8")
    assert all(claim.words in text for claim in CLAIMS)
    assert "nan" not in text.split()
    assert {path.name for path in folder.iterdir()} <= {
        p.name for p in (ROOT / "results").iterdir()
    }


def test_the_published_text_comes_from_the_published_tables(folder):
    for table in (ROOT / "results").glob("*.csv"):
        shutil.copy(table, folder)
    assert study_text.Study(folder).text() == (ROOT / "results" / "README.md").read_text("utf-8")


def test_training_is_reproducible():
    with Workers() as workers:
        first, second = (train_expert.train(2, 1, workers).params for _ in range(2))
    assert first == second
    assert list(first) == list(FEATURES)
    assert any(first.values())
