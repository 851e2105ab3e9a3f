"""What all figures share."""

import io
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from cfsim.errors import CfsimError, printable
from cfsim.files.text import FilePath
from cfsim.files.writing import writable, write_whole
from cfsim.stats.intervals import Estimate

# Okabe and Ito's colour-blind safe palette, without its yellow. Lines and flags differ too.
COLOURS = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"
_LINES = ("-", "--", ":", "-.")
_MARKS = "osD^vP"
WIDTH = 6.6  # inches: panels are stacked, so that a figure reads on a phone
_LONGEST_LABEL = 36


class NotebookFigure(Figure):
    """Shows itself in a notebook, although it was made without pyplot."""

    def _repr_png_(self) -> bytes:
        return rendered(self, "png", dpi=100)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        # TrueType, because journals refuse the Type 3 fonts that are matplotlib's default.
        with rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
            super().savefig(*arguments, **options)


def stacked(*heights: float, caption: str = "", on: Any = None) -> tuple[Figure, list[Axes]]:
    """A figure with a panel of each height. Axes given as `on` take the first panels' places."""
    figure = NotebookFigure((WIDTH, sum(heights) + 0.3), layout="constrained")
    panels = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    axes = [panel.subplots() for panel in panels]
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(color="#e4e4e4")
        ax.set_axisbelow(True)
    if caption:
        figure.supxlabel(text(caption, 200), fontsize=8.5, color="#555555", wrap=True)
    if on is None:
        return figure, axes
    given = list(np.ravel(on))
    if not (1 <= len(given) <= len(axes) and all(isinstance(ax, Axes) for ax in given)):
        raise CfsimError(f"ax must be a matplotlib Axes, or a list of up to {len(axes)}.")
    return given[0].figure.figure, given + axes[len(given) :]


def text(label: object, longest: int = _LONGEST_LABEL) -> str:
    """Users' text stays text: matplotlib would read $…$ as mathematics, and hide _names."""
    plain = printable(str(label))
    plain = plain if len(plain) <= longest else f"{plain[: longest - 1]}…"
    return (" " if plain.startswith("_") else "") + plain.replace("$", r"\$")


def series(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": _LINES[index % len(_LINES)]}


def title(ax: Axes, words: str) -> None:
    ax.set_title(words, loc="left", fontweight="bold", fontsize=11)


def as_percent(axis: Any) -> None:
    axis.set_major_formatter(PercentFormatter(1))


def errors(estimates: Sequence[Estimate]) -> list[list[float]]:
    below = [max(each.value - each.low, 0) for each in estimates]
    return [below, [max(each.high - each.value, 0) for each in estimates]]


def bars(ax: Axes, estimates: Mapping[str, Estimate], colours: Any) -> Any:
    """A bar and its interval for each name, the first on top."""
    places = range(len(estimates))
    values = [each.value for each in estimates.values()]
    spread = errors(list(estimates.values()))
    drawn = ax.barh(places, values, 0.62, xerr=spread, color=colours, capsize=3)
    ax.set_yticks(places, list(map(text, estimates)))
    ax.invert_yaxis()
    ax.grid(visible=False, axis="y")
    return drawn


def line(ax: Axes, index: int, name: str, by_x: Mapping[Any, Estimate]) -> None:
    values = [each.value for each in by_x.values()]
    spread = errors(list(by_x.values()))
    marker = _MARKS[index % len(_MARKS)]
    ax.errorbar(list(by_x), values, spread, label=text(name), marker=marker, ms=4, **series(index))


def rendered(figure: Figure, kind: str, dpi: int = 150) -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # a label may use a letter that the font lacks
        figure.savefig(buffer, format=kind, dpi=dpi)
    return buffer.getvalue()


def plot_path(path: FilePath, *, overwrite: bool) -> Path:
    if Path(path).suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes().keys() - {
        "pgf"
    }:
        raise CfsimError(
            f"Cannot tell what kind of picture {path} is. End it in .png, .svg or .pdf."
        )
    return writable(path, overwrite=overwrite)


def save(figure: Figure, path: Path) -> None:
    write_whole(path, rendered(figure, path.suffix[1:].lower()))
