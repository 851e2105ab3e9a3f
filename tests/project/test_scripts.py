import shutil

import pytest
import speed_pages
import study
import study_tables
import train_expert
from helpers import ROOT

from cfsim.features import FEATURES
from cfsim.runs.workers import Workers


@pytest.mark.slow
def test_the_study_runs_in_quick_mode(folder):
    copy = shutil.copytree(ROOT / "results", folder / "results")
    tables = "lines", "cards", "lengths", "judged", "hurrying", "luck"
    study.main(["--quick", "--out", str(copy), "--only", *tables])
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


def test_the_browsers_timings_have_a_table():
    figures = {"a tap: median": 12.2, "a tap: 95th percentile": 31.0}
    sections = speed_pages.stored()
    sections["web"] = sections["engine"] | {"figures": figures}
    assert "| a tap | 12 ms | 31 ms |" in speed_pages.blocks(sections)[ROOT / "docs/performance.md"]


def test_measuring_one_section_rewrites_both_pages_and_keeps_the_other_sections(
    folder, monkeypatch
):
    before = speed_pages.stored()
    (folder / "docs").mkdir()
    pages = [
        shutil.copy(ROOT / name, folder / name) for name in ("README.md", "docs/performance.md")
    ]
    monkeypatch.setattr(speed_pages, "ROOT", folder)
    monkeypatch.setattr(
        speed_pages, "STORED", shutil.copy(speed_pages.STORED, folder / "speed.json")
    )
    figures = before["engine"]["figures"] | {"main job, two players": 77.7}
    engine = {"machine": "a faster machine", "yardstick": 100_000, "figures": figures}
    speed_pages.store({"engine": engine})
    assert speed_pages.stored() == before | {"engine": engine}
    for page in pages:
        assert "77.7×" in page.read_text("utf-8")
        assert "7,800,000" in page.read_text("utf-8")
