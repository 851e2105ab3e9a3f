"""Results as CSV."""

from pathlib import Path
from typing import Any

from cfsim.files.writing import replacing
from cfsim.results.finding import Finding
from cfsim.results.result import Result


def write_csv(finding: Finding, path: Path) -> None:
    """A run's games, or an experiment's summary."""
    is_run = isinstance(finding, Result)
    frames = (
        finding.game_chunks() if isinstance(finding, Result) else [finding.summary().reset_index()]
    )
    with replacing(path) as file:
        for index, frame in enumerate(frames):
            if is_run:
                frame["strategy"] = frame["strategy"].map(_as_text)
            safe = frame if is_run else frame.map(_as_text).rename(columns=_as_text)
            file.write(safe.to_csv(index=False, header=index == 0, lineterminator="\n").encode())


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a name that starts like a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
