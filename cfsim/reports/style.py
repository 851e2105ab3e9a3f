"""What all figures share. matplotlib is slow to load, so it waits until something is drawn."""

from __future__ import annotations

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cfsim.errors import CfsimError, printable
from cfsim.files.text import FilePath
from cfsim.files.writing import writable, write_whole
from cfsim.results.finding import Panels
from cfsim.stats.intervals import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.container import BarContainer
    from matplotlib.figure import Figure

# Okabe and Ito's colour-blind safe palette, without its yellow. Lines and marks differ too.
COLOURS = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"
BLUE = COLOURS[0]
RED = COLOURS[1]
PALE_BLUE = COLOURS[5]
GREY = "#555555"
BAR_WIDTH = 0.62
_LINES = ("-", "--", ":", "-.")
_MARKS = "osD^vP"
_INCHES_WIDE = 6.6  # panels are stacked, so that a figure reads on a phone
_LONGEST_LABEL = 36


def stacked(*heights: float, caption: str = "", on: Panels = None) -> tuple[Figure, list[Axes]]:
    """Make a figure with a panel of each height. Axes given as `on` replace the first panels."""
    from matplotlib.axes import Axes

    from cfsim.reports.canvas import NotebookFigure

    figure = NotebookFigure((_INCHES_WIDE, sum(heights) + 0.3), layout="constrained")
    panels = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    axes = [panel.subplots() for panel in panels]
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(color="#e4e4e4")
        ax.set_axisbelow(True)
    if caption:
        figure.supxlabel(text(caption, 200), fontsize=8.5, color=GREY, wrap=True)
    if on is None:
        return figure, axes
    given = list(np.array(on, object).ravel())
    if not (1 <= len(given) <= len(axes) and all(isinstance(ax, Axes) for ax in given)):
        raise CfsimError(f"ax must be a matplotlib Axes, or a list of up to {len(axes)}.")
    return given[0].figure.figure, given + axes[len(given) :]


def text(label: object, longest: int = _LONGEST_LABEL) -> str:
    """Keep users' text as text: matplotlib would read $…$ as mathematics, and hide _names."""
    plain = printable(str(label))
    if len(plain) > longest:
        plain = f"{plain[: longest - 1]}…"
    if plain.startswith("_"):
        plain = f" {plain}"
    return plain.replace("$", r"\$")


def series(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": _LINES[index % len(_LINES)]}


def title(ax: Axes, words: str) -> None:
    ax.set_title(words, loc="left", fontweight="bold", fontsize=11)


def as_percent(axis: Axis) -> None:
    from matplotlib.ticker import PercentFormatter

    axis.set_major_formatter(PercentFormatter(1))


def whole_ticks(axis: Axis) -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(integer=True))


def errors(estimates: Sequence[Estimate]) -> list[list[float]]:
    below = [max(each.value - each.low, 0) for each in estimates]
    above = [max(each.high - each.value, 0) for each in estimates]
    return [below, above]


def bars(
    ax: Axes, estimates: Mapping[str, Estimate], colours: str | Sequence[str] | None
) -> BarContainer:
    """Draw a bar and its interval for each name, with the first on top."""
    places = range(len(estimates))
    values = [each.value for each in estimates.values()]
    spread = errors(list(estimates.values()))
    drawn = ax.barh(places, values, BAR_WIDTH, xerr=spread, color=colours, capsize=3)
    ax.set_yticks(places, list(map(text, estimates)))
    ax.invert_yaxis()
    ax.grid(visible=False, axis="y")
    return drawn


def line(ax: Axes, index: int, name: str, by_x: Mapping[Any, Estimate]) -> None:
    values = [each.value for each in by_x.values()]
    spread = errors(list(by_x.values()))
    marker = _MARKS[index % len(_MARKS)]
    ax.errorbar(list(by_x), values, spread, label=text(name), marker=marker, ms=4, **series(index))


def plot_path(path: FilePath, *, overwrite: bool) -> Path:
    """Check that a figure can be saved there."""
    from matplotlib.backend_bases import FigureCanvasBase

    kinds = FigureCanvasBase.get_supported_filetypes().keys() - {"pgf"}  # that one needs LaTeX
    if Path(path).suffix[1:].lower() not in kinds:
        raise CfsimError(
            f"Cannot tell what kind of picture {path} is. End it in .png, .svg or .pdf."
        )
    return writable(path, overwrite=overwrite)


def save(figure: Figure, path: Path) -> None:
    from cfsim.reports.canvas import rendered

    write_whole(path, rendered(figure, path.suffix[1:].lower()))


def embedded(figure: Figure) -> str:
    """Encode a figure as a PNG that can stand inside a page."""
    from cfsim.reports.canvas import rendered

    return base64.b64encode(rendered(figure, "png")).decode()
