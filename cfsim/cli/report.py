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
    """Write a stored result as one web page.

    \b
    For example: cfsim report my-run
    """
    finding = stored_finding(path)
    folder = Path(path).expanduser()
    page = out or f"{folder if folder.name not in ('', '..') else folder.resolve()}.html"
    cfsim.report(finding, page, overwrite=overwrite)
    emit(as_json, {"report": page}, f"Wrote {page}")
