"""Results as CSV."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from cfsim.files.writing import replacing
from cfsim.results.finding import Finding
from cfsim.results.result import Result


def write_csv(finding: Finding, path: Path) -> None:
    """Write a run's games, or an experiment's summary."""
    with replacing(path) as file:
        for index, frame in enumerate(_frames(finding)):
            file.write(frame.to_csv(index=False, header=index == 0, lineterminator="\n").encode())


def _frames(finding: Finding) -> Iterator[pd.DataFrame]:
    if isinstance(finding, Result):
        for frame in finding.game_chunks():
            yield frame.assign(strategy=frame["strategy"].map(_as_text))
    else:
        yield finding.summary().reset_index().map(_as_text).rename(columns=_as_text)


def _as_text(cell: Any) -> Any:
    """Keep a spreadsheet from running a name that starts like a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
