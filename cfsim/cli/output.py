"""Printing results, as text or as JSON."""

import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

import typer

from cfsim.errors import notice, printable

INTERRUPTED = 130


def emit(as_json: bool, data: Any, text: str) -> None:
    print(json.dumps(data) if as_json else printable(text), flush=True)


def quietly(work: Callable[[], Any], as_json: bool) -> Any:
    """Keep what strategies print out of the JSON."""
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        return work()


def present(
    work: Callable[[], Any], as_json: bool, plot: str | None, overwrite: bool, why: bool = False
) -> None:
    """Check the plot's path, do the work, and show its finding."""
    if plot is not None:
        from cfsim.plots import style

        path = style.plot_path(plot, overwrite=overwrite)
    finding = quietly(work, as_json)
    try:
        emit(as_json, finding.to_dict(), finding._text(details=why))
    finally:  # a closed or full standard output must not cost the files
        if plot is not None:
            style.save(finding.plot_breakdown() if why else finding.plot(), path)
            notice(f"Wrote {path}")
    if finding.interrupted:
        raise typer.Exit(INTERRUPTED)
