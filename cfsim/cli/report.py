from pathlib import Path
from typing import Annotated

import cfsim
from cfsim.cli.options import Json, Overwrite, Stored, shared
from cfsim.cli.output import emit
from cfsim.cli.show import stored_finding


def report(
    path: Stored,
    out: Annotated[str | None, shared("--out", "It is an HTML file.", "PATH.html")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Write a stored result as a web page. A contest also gets one for each entrant.

    \b
    For example: cfsim report my-run
    """
    finding = stored_finding(path)
    folder = Path(path).expanduser()
    page = out or f"{folder if folder.name not in ('', '..') else folder.resolve()}.html"
    cfsim.report(finding, page, overwrite=overwrite)
    written = {"report": page}
    text = f"Wrote {page}"
    is_contest = (
        isinstance(finding, cfsim.Tournament | cfsim.Ranking) and "withdrawn" in finding.to_dict()
    )
    if is_contest and Path(page).is_file():
        from cfsim.reports.writing import entrants_folder

        written["entrants"] = str(entrants_folder(Path(page)))
        text += f", and a page for each entrant in {written['entrants']}"
    emit(as_json, written, text)
