"""Printing results, as text or as JSON."""

import json
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, redirect_stdout
from typing import Any

import typer

from cfsim.cli.options import Output
from cfsim.errors import notice, printable

INTERRUPTED = 130


def emit(as_json: bool, data: Any, text: str) -> None:
    print(json.dumps(data) if as_json else printable(text), flush=True)


def quietly(as_json: bool) -> AbstractContextManager[Any]:
    """Keep what strategies print out of the JSON."""
    return redirect_stdout(sys.stderr if as_json else sys.stdout)


def show_finding(work: Callable[[], Any], output: Output, why: bool = False) -> Any:
    """Check the plot's path, do the work, and show what it found."""
    from cfsim.results.finding import as_text

    if output.plot is not None:
        from cfsim.plots import style

        path = style.plot_path(output.plot, overwrite=output.overwrite)
    with quietly(output.as_json):
        finding = work()
    try:
        emit(output.as_json, finding.to_dict(), as_text(finding, details=why))
    finally:  # a closed or full standard output must not cost the plot
        if output.plot is not None:
            style.save(
                getattr(finding, "plot_breakdown", finding.plot)() if why else finding.plot(), path
            )
            notice(f"Wrote {path}")
    return finding


def present(work: Callable[[], Any], output: Output, why: bool = False) -> None:
    """For work that Ctrl-C may cut short."""
    if show_finding(work, output, why).interrupted:
        raise typer.Exit(INTERRUPTED)
