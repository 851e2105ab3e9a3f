from pathlib import Path
from typing import Annotated

import cfsim
from cfsim.cli.options import Json, Overwrite, Stored, option
from cfsim.cli.output import emit
from cfsim.cli.show import stored_finding


def report(
    path: Stored,
    out: Annotated[str | None, option("--out", "FILE", "[default: PATH.html]")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Write a stored result as one HTML page."""
    finding = stored_finding(path)
    folder = Path(path).expanduser()
    page = out or f"{folder if folder.name not in ('', '..') else folder.resolve()}.html"
    cfsim.report(finding, page, overwrite=overwrite)
    emit(as_json, {"report": page}, f"Wrote {page}")
